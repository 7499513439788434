//! Draws solutions uniformly and independently.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use super::limits::CallLimits;
use super::sending::{Batch, BatchSender, Chunk, Listing};
use crate::answers::{Answered, Answers, Cache, Computed, Leader, Question};
use crate::board::Matrix;
use crate::pool::{Grant, Share};
use crate::runs::{Compute, Sweep, load_of};
use crate::solver::{Sampler, Tally, Weights};
use crate::values::provenance::computed_now;
use crate::values::{Caller, CountQuery, Entry, Error, Key, Kind, MAX_STORED_BOARD_BYTES};

/// The first batch is small, so that it comes soon. Each later one is as large as all before it.
const FIRST_BATCH: u64 = 16;

#[derive(Clone)]
pub struct SampleQuery {
    matrix: Matrix,
    key: Key,
    size: u64,
    /// The most boards in a batch.
    batch_size: usize,
}

impl SampleQuery {
    /// `size` is at least 1.
    pub fn new(matrix: Matrix, size: u64, seed: u64, batch_size: usize) -> Self {
        let key = Key { kind: Kind::Sample, problem: matrix.to_bytes(), seed };
        Self { matrix, key, size, batch_size }
    }

    fn storable_size(&self) -> Option<u64> {
        let bytes = self.size.saturating_mul(self.matrix.n().max(1) as u64);
        (bytes <= MAX_STORED_BOARD_BYTES as u64).then_some(self.size)
    }

    /// The numbers of the boards in each batch.
    fn batches(&self) -> impl Iterator<Item = Range<u64>> {
        let from = |first: u64| {
            let count = first.max(FIRST_BATCH).min(self.batch_size as u64).min(self.size - first);
            (count > 0).then(|| first..first + count)
        };
        std::iter::successors(from(0), move |batch| from(batch.end))
    }
}

pub struct Weighed {
    weights: Weights,
    _memory: Option<Grant>,
}

impl Question for SampleQuery {
    type Answer = Listing<Arc<Weighed>>;
    type Update = Vec<Chunk>;
    /// Its `storable_size`. Larger samples share only the weights.
    type Variant = Option<u64>;

    fn key(&self) -> &Key {
        &self.key
    }

    /// A smaller sample is the start of a larger one.
    fn is_served_by(&self, stored: &Entry) -> bool {
        stored.count >= self.size.into()
    }

    fn answer(&self, entry: Entry) -> Result<Self::Answer, Error> {
        Ok(Listing::Whole(Chunk { packed: entry.boards.into(), count: self.size as usize }))
    }
}

#[derive(Clone)]
pub struct Samples {
    answers: Answers<SampleQuery>,
    compute: Compute,
    limits: CallLimits,
}

impl Samples {
    pub fn new(cache: &Cache, compute: &Compute, limits: &CallLimits) -> Self {
        let answers = Answers::new(cache, &limits.shutdown);
        Self { answers, compute: compute.clone(), limits: limits.clone() }
    }

    /// Sends at least one batch.
    pub async fn sample(
        &self,
        caller: &Caller,
        query: SampleQuery,
        batches: &mpsc::Sender<Batch>,
    ) -> Result<(), Error> {
        let mut sender = BatchSender::new(batches, query.matrix.n(), query.batch_size);
        let (cache, share) = (&self.answers.cache, self.compute.pool.share(caller));
        let rest = if let Some(hit) = cache.look_up(&query).await {
            sender.send_answer(hit?).await?
        } else if let Some(Ok(known)) =
            cache.peek(&CountQuery::new(&query.matrix, Tally::All)).await
            && known.answer.count == 0
        {
            let answer = Listing::Whole(Chunk::default());
            sender.send_answer(Answered { answer, cached: true }).await?
        } else {
            let compute = |leader| self.clone().compute(caller.clone(), query.clone(), leader);
            sender.relay(self.answers.join(&query, query.storable_size(), compute)).await?
        };
        if let Some(weighed) = rest {
            for numbers in query.batches() {
                sender.send(self.draw(&share, &weighed, query.key.seed, numbers).await?.0).await?;
            }
        }
        sender.finish().await
    }

    async fn compute(
        self,
        caller: Caller,
        query: SampleQuery,
        leader: Leader<Vec<Chunk>>,
    ) -> Result<Computed<Listing<Arc<Weighed>>>, Error> {
        let (weighed, mut cpu) = self.limits.in_time(self.weigh(&caller, &query.matrix)).await?;
        if weighed.weights.total() == 0 {
            return Ok(Computed::Unstored(Listing::Whole(Chunk::default())));
        } else if query.storable_size().is_none() {
            return Ok(Computed::Unstored(Listing::Begun(weighed)));
        }
        let (share, mut boards) = (self.compute.pool.share(&caller), Vec::new());
        for numbers in query.batches() {
            let (chunk, time) = self.draw(&share, &weighed, query.key.seed, numbers).await?;
            cpu += time;
            boards.extend_from_slice(&chunk.packed);
            leader.updates.send_modify(|chunks| chunks.push(chunk));
        }
        let provenance = computed_now("sample", self.compute.solver.kernel(), cpu);
        Ok(Computed::Entry(Entry::of_boards(query.size.into(), boards, provenance), None))
    }

    /// Counts every shard. That is a count of the problem too, so it goes into the cache.
    async fn weigh(
        &self,
        caller: &Caller,
        matrix: &Matrix,
    ) -> Result<(Arc<Weighed>, Duration), Error> {
        self.limits.admit_size(matrix)?;
        let (solver, posed) = (self.compute.solver, matrix.clone());
        let sampler = self.compute.briefly(caller, move || Arc::new(Sampler::new(&posed))).await?;
        let (plan, weighed, share) =
            (sampler.plan(), sampler.clone(), self.compute.pool.share(caller));
        self.limits.admit(plan.rough_seconds())?;
        self.limits.admit_memory(sampler.memory())?;
        let memory = share.reserve(sampler.memory()).await?;
        self.compute.computations.inc();
        let units = Sweep::new(&share, load_of(plan), 0..plan.units().into(), move |unit, pace| {
            solver.weigh(&weighed, unit as u32, pace)
        });
        let (units, cpu) = units.collect().await?;
        self.compute.units.inc_by(units.len() as u64);
        let provenance = computed_now(plan.method(), solver.kernel(), cpu);
        let weights = Arc::into_inner(sampler).expect("the sweep has ended").into_weights(units);
        let (key, count) = (CountQuery::new(matrix, Tally::All).key, weights.total());
        self.answers.cache.store_count(&key, Entry::of_count(count, provenance)).await?;
        Ok((Arc::new(Weighed { weights, _memory: memory }), cpu))
    }

    async fn draw(
        &self,
        share: &Share,
        weighed: &Arc<Weighed>,
        seed: u64,
        numbers: Range<u64>,
    ) -> Result<(Chunk, Duration), Error> {
        let (solver, load, weighed) =
            (self.compute.solver, load_of(weighed.weights.plan()), weighed.clone());
        let draws = Sweep::new(share, load, numbers, move |number, pace| {
            solver.draw(&weighed.weights, seed, number, pace)
        });
        let (boards, cpu) = self.limits.in_time(draws.collect()).await?;
        Ok((Chunk { packed: boards.concat().into(), count: boards.len() }, cpu))
    }
}
