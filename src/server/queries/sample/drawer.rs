//! Goes through the endless sample that a seed names, a round of draws at a time.

use std::sync::Arc;
use std::time::Duration;

use crate::server::pool::{Load, Reservation, Share};
use crate::server::queries::limits::CallLimits;
use crate::server::queries::sending::Chunk;
use crate::server::runs::{Compute, Sweep, Timed, load_of};
use crate::server::values::{Caller, Error};
use crate::solver::{Block, Draws, Solver, Weights};

/// The first round is small, so that it comes soon.
const FIRST_ROUND: u64 = 16;
const MAX_ROUND: u64 = 1 << 20;

/// A place in the endless sample of one problem and seed.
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
        weights: Arc<Weights>,
        n: usize,
        seed: u64,
    ) -> Self {
        Self {
            share: compute.pool.share(caller),
            weights,
            n,
            drawn: 0,
            cpu: Duration::ZERO,
            solver: compute.solver,
            limits: limits.clone(),
            seed,
        }
    }

    /// How many of the `wanted` draws the next round makes: at least one.
    fn next_round(&self, wanted: u64) -> u64 {
        // A round opens each shard once. Where draws share shards, it pays to make them all at
        // once. Otherwise each round is as large as all before it, so that boards keep coming.
        let shares_shards = self.drawn > 0 && wanted >= self.weights.shards() as u64;
        let most = if shares_shards { MAX_ROUND } else { self.drawn.clamp(FIRST_ROUND, MAX_ROUND) };
        wanted.min(most)
    }

    /// Makes the next round, which has at most `wanted` draws, and returns its boards.
    pub async fn draw(&mut self, wanted: u64) -> Result<Vec<Chunk>, Error> {
        let end = self.drawn + self.next_round(wanted);
        let Timed { value: chunks, cpu } = self.limits.in_time(self.draw_until(end)).await?;
        self.drawn = end;
        self.cpu += cpu;
        Ok(chunks)
    }

    /// Makes the draws before draw `end` in two sweeps: one over blocks of draws, and one over the
    /// groups that they are sorted into, which finds their boards.
    async fn draw_until(&self, end: u64) -> Result<Timed<Vec<Chunk>>, Error> {
        let Self { ref share, n, drawn: start, solver, seed, .. } = *self;
        let weights = self.weights.clone();
        let block_numbers = 0..(end - start).div_ceil(Block::SIZE);
        let sweep = Sweep::new(share, Load::Small, block_numbers, move |block, pace| {
            let first = start + block * Block::SIZE;
            Block::new(&weights, seed, first..end.min(first + Block::SIZE), pace)
        });
        let Timed { value: blocks, cpu: cpu_of_blocks } = sweep.collect().await?;

        let weights = self.weights.clone();
        let grouping = share.spawn(Load::Small, move |_| Draws::new(&weights, n, seed, blocks));
        let draws = Arc::new(grouping.await?);

        let weights = self.weights.clone();
        let filled = draws.clone();
        let groups = 0..draws.groups() as u64;
        let sweep = Sweep::new(share, load_of(weights.plan()), groups, move |group, pace| {
            solver.draw(&weights, &filled, group as usize, pace)
        });
        let cpu_of_groups = sweep.collect().await?.cpu;
        let mut chunks = Vec::new();
        for (count, packed) in draws.take_boards() {
            chunks.push(Chunk { packed: packed.into(), count });
        }
        Ok(Timed { value: chunks, cpu: cpu_of_blocks + cpu_of_groups })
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
    /// Makes the next round once there is memory for it. `kept` gives the bytes that the caller
    /// will hold after a round of so many draws.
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
