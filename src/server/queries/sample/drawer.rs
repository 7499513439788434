//! Goes through the endless sample that a seed names, a round of draws at a time.

use std::sync::Arc;
use std::time::Duration;

use super::SampleQuery;
use crate::server::pool::{Load, Reservation, Share};
use crate::server::queries::limits::CallLimits;
use crate::server::queries::sending::Chunk;
use crate::server::runs::{Compute, Sweep, load_of};
use crate::server::values::{Caller, Error};
use crate::solver::{Block, Draws, Solver, Weights};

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

    /// How many of the `wanted` draws the next round makes: at least one.
    fn next_round(&self, wanted: u64) -> u64 {
        // A round opens each shard once. Where draws share shards, it pays to make them all at once.
        // Otherwise each round is as large as all before it, so that boards keep coming.
        let shares_shards = self.drawn > 0 && wanted >= self.weights.shards() as u64;
        let most = if shares_shards { MAX_ROUND } else { self.drawn.clamp(FIRST_ROUND, MAX_ROUND) };
        wanted.min(most)
    }

    /// The next round.
    pub async fn draw(&mut self, wanted: u64) -> Result<Vec<Chunk>, Error> {
        let end = self.drawn + self.next_round(wanted);
        let (chunks, cpu) = self.limits.in_time(self.draw_until(end)).await?;
        (self.drawn, self.cpu) = (end, self.cpu + cpu);
        Ok(chunks)
    }

    async fn draw_until(&self, end: u64) -> Result<(Vec<Chunk>, Duration), Error> {
        let Self { ref share, n, drawn: start, solver, seed, .. } = *self;
        let weights = self.weights.clone();
        let blocks = 0..(end - start).div_ceil(Block::SIZE);
        let blocks = Sweep::new(share, Load::Small, blocks, move |block, pace| {
            let first = start + block * Block::SIZE;
            Block::new(&weights, seed, first..end.min(first + Block::SIZE), pace)
        });
        let (blocks, cpu) = blocks.collect().await?;
        let draws =
            share.spawn(Load::Small, move |_| Arc::new(Draws::new(n, seed, blocks))).await?;

        let weights = self.weights.clone();
        let filled = draws.clone();
        let groups = 0..draws.groups() as u64;
        let groups = Sweep::new(share, load_of(weights.plan()), groups, move |group, pace| {
            solver.draw(&weights, &filled, group as usize, pace)
        });
        let cpu = cpu + groups.collect().await?.1;
        let chunk = |(count, packed): (usize, Vec<u8>)| Chunk { packed: packed.into(), count };
        Ok((draws.take_boards().map(chunk).collect(), cpu))
    }
}

/// A drawer that holds the memory of a round only while it draws it, and then that of its boards.
pub struct ChargedDrawer {
    pub drawer: Drawer,
    pub memory: Reservation,
    /// The bytes that the weights take all along.
    pub for_weights: usize,
}

impl ChargedDrawer {
    /// The next round. `kept` gives the bytes that the caller will hold after a round of so many draws.
    pub async fn draw(
        &mut self,
        wanted: u64,
        kept: impl Fn(u64) -> usize,
    ) -> Result<Vec<Chunk>, Error> {
        let Self { drawer, memory, for_weights } = self;
        let round = drawer.next_round(wanted);
        let lasting = *for_weights + kept(round);
        drawer.limits.in_time(memory.resize(lasting + memory_for_draws(drawer.n, round))).await?;
        let chunks = drawer.draw(wanted).await?;
        memory.resize(lasting + round as usize * drawer.n).await?;
        Ok(chunks)
    }
}
