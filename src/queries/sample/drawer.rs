//! Goes through the endless sample that a seed names, a round of draws at a time.

use std::sync::Arc;
use std::time::Duration;

use super::SampleQuery;
use crate::pool::{Load, Share};
use crate::queries::limits::CallLimits;
use crate::queries::sending::Chunk;
use crate::runs::{Compute, Sweep, load_of};
use crate::solver::{Block, Draws, Solver, Weights};
use crate::values::{Caller, Error};

/// The first round is small, so that it comes soon.
const FIRST_ROUND: u64 = 16;
const MAX_ROUND: u64 = 1 << 20;

pub struct Drawer {
    pub share: Share,
    pub weights: Arc<Weights>,
    pub n: usize,
    /// How many draws it has made, and the CPU time that they took.
    pub drawn: u64,
    pub cpu: Duration,
    solver: Solver,
    limits: CallLimits,
    seed: u64,
}

/// The bytes that the rounds of a sample need.
pub fn memory_for_draws(n: usize, size: u64) -> usize {
    size.min(MAX_ROUND) as usize * Draws::memory_for_one(n)
}

impl Drawer {
    pub fn new(
        compute: &Compute,
        limits: &CallLimits,
        caller: &Caller,
        query: &SampleQuery,
        weights: Arc<Weights>,
    ) -> Self {
        Self {
            share: compute.pool.share(caller),
            weights,
            n: query.matrix.n(),
            drawn: 0,
            cpu: Duration::ZERO,
            solver: compute.solver,
            limits: limits.clone(),
            seed: query.key.seed,
        }
    }

    /// The next round: at least one of the `wanted` draws.
    pub async fn draw(&mut self, wanted: u64) -> Result<Vec<Chunk>, Error> {
        // A round opens each shard once. Where draws share shards, it pays to make them all at once.
        // Otherwise each round is as large as all before it, so that boards keep coming.
        let shares_shards = self.drawn > 0 && wanted >= self.weights.shards() as u64;
        let most = if shares_shards { MAX_ROUND } else { self.drawn.clamp(FIRST_ROUND, MAX_ROUND) };
        let end = self.drawn + wanted.min(most);
        let (chunks, cpu) = self.limits.in_time(self.draw_until(end)).await?;
        (self.drawn, self.cpu) = (end, self.cpu + cpu);
        Ok(chunks)
    }

    async fn draw_until(&self, end: u64) -> Result<(Vec<Chunk>, Duration), Error> {
        let Self { ref share, n, drawn: start, solver, seed, .. } = *self;
        let (weights, blocks) = (self.weights.clone(), 0..(end - start).div_ceil(Block::SIZE));
        let blocks = Sweep::new(share, Load::Small, blocks, move |block, pace| {
            let first = start + block * Block::SIZE;
            Block::new(&weights, seed, first..end.min(first + Block::SIZE), pace)
        });
        let (blocks, cpu) = blocks.collect().await?;
        let draws =
            share.spawn(Load::Small, move |_| Arc::new(Draws::new(n, seed, blocks))).await?;

        let (weights, filled, groups) =
            (self.weights.clone(), draws.clone(), 0..draws.groups() as u64);
        let groups = Sweep::new(share, load_of(weights.plan()), groups, move |group, pace| {
            solver.draw(&weights, &filled, group as usize, pace)
        });
        let cpu = cpu + groups.collect().await?.1;
        let chunk = |(count, packed): (usize, Vec<u8>)| Chunk { packed: packed.into(), count };
        Ok((draws.take_boards().map(chunk).collect(), cpu))
    }
}
