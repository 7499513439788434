//! Draws solutions uniformly and independently.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::mpsc;

use super::provenance::computed_now;
use super::sweep::{Sweep, load_of};
use super::{Batch, Client, CountQuery, Engine, Error, MAX_STORED_BOARD_BYTES};
use crate::board::Matrix;
use crate::pool::{Load, Share, Turn};
use crate::solver::{Sampler, Tally, Urn};
use crate::store::{Entry, Key, Kind};

/// The first batch is small, so that it comes soon. Each later one is as large as all before it.
const FIRST_BATCH: u64 = 16;

pub struct SampleQuery {
    pub matrix: Matrix,
    /// At least 1.
    pub size: u64,
    pub seed: u64,
    /// The most boards in a batch.
    pub batch_size: usize,
}

impl Engine {
    /// Sends at least one batch.
    pub async fn sample(
        self: &Arc<Self>,
        client: Client,
        query: SampleQuery,
        batches: &mpsc::Sender<Batch>,
    ) -> Result<(), Error> {
        let SampleQuery { matrix, size, seed, batch_size } = query;
        let (n, key) = (matrix.n(), Key { kind: Kind::Sample, problem: matrix.to_bytes(), seed });
        // A smaller sample is the start of a larger one.
        let stored = self.look_up(&key).filter(|entry| entry.count >= size.into());
        if let Some(entry) = self.noted(stored) {
            let boards = Bytes::from(entry.boards);
            for first in (0..size as usize).step_by(batch_size) {
                let count = batch_size.min(size as usize - first);
                let (packed, first_index) =
                    (boards.slice(first * n..(first + count) * n), first as u64);
                batches
                    .send(Batch { packed, count, first_index, cached: true, ..Batch::default() })
                    .await?;
            }
            return Ok(());
        }
        if self.known_count(&CountQuery::new(&matrix, Tally::All)) == Some(0) {
            return Ok(batches.send(Batch { cached: true, ..Batch::default() }).await?);
        }

        let (share, solver) = (self.pool.share(client), self.solver);
        let (urn, load, mut cpu) = self.in_time(self.fill_urn(&share, matrix)).await?;
        if urn.total() == 0 {
            return Ok(batches.send(Batch::default()).await?);
        }
        let is_small = size.saturating_mul(n.max(1) as u64) <= MAX_STORED_BOARD_BYTES as u64;
        let (mut first_index, mut kept) = (0, is_small.then(Vec::new));
        while first_index < size {
            let count = first_index.max(FIRST_BATCH).min(batch_size as u64).min(size - first_index);
            let (urn, range) = (urn.clone(), first_index..first_index + count);
            let draws = Sweep::new(&share, load, range, move |index, pace| {
                solver.draw(&urn, seed, index, pace)
            });
            let (boards, time) = self.in_time(draws.collect()).await?;
            cpu += time;
            let packed = Bytes::from(boards.concat());
            if let Some(kept) = &mut kept {
                kept.extend_from_slice(&packed);
            }
            batches
                .send(Batch { packed, count: boards.len(), first_index, ..Batch::default() })
                .await?;
            first_index += count;
        }
        if let Some(boards) = kept {
            let provenance = computed_now("sample", solver.kernel(), cpu);
            self.store_boards(key, Entry::of_boards(size.into(), boards, provenance)).await;
        }
        Ok(())
    }

    /// Counts every shard. That is a count of the problem too, so it goes into the cache.
    async fn fill_urn(
        &self,
        share: &Share,
        matrix: Matrix,
    ) -> Result<(Arc<Urn>, Load, Duration), Error> {
        self.admit_size(&matrix)?;
        let (solver, key) = (self.solver, CountQuery::new(&matrix, Tally::All).key);
        let sampler = share.spawn(Load::Light, move |_: &Turn| Sampler::new(&matrix)).await?;
        self.admit(sampler.plan().rough_seconds())?;
        let sampler = Arc::new(sampler);
        let (plan, weighed) = (sampler.plan(), sampler.clone());
        let (load, method) = (load_of(plan), plan.method());
        let weights = Sweep::new(share, load, 0..plan.units().into(), move |unit, pace| {
            solver.weigh(&weighed, unit as u32, pace)
        });
        self.counters.computations.add(1);
        let (weights, cpu) = weights.collect().await?;
        self.counters.units.add(weights.len() as u64);
        let sampler = Arc::into_inner(sampler).expect("the sweep has ended");
        let urn = sampler.into_urn(weights);
        let count = Entry::of_count(urn.total(), computed_now(method, solver.kernel(), cpu));
        self.record_count(key, count, None).await?;
        Ok((Arc::new(urn), load, cpu))
    }
}
