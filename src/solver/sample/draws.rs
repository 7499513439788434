//! Makes many draws together. Opening a shard costs far more than a draw from it, so each is opened
//! once for all the draws that fall in it.
//!
//! A draw depends on its seed and its number alone, and never on which others are made with it.

use std::ops::Range;
use std::sync::Mutex;

use super::Weights;
use crate::solver::runtime::lock::lock;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::{Random, Seed};
use crate::solver::setup::Solver;

/// A group that has so many draws takes no more, so that one shard can keep several threads busy.
const FULL_GROUP: usize = 1 << 14;
const TICK_EVERY: usize = 1 << 12;

/// Consecutive draws.
pub struct Block {
    first: u64,
    /// Each draw's shard and its place in the block, in order of shard.
    draws: Vec<(u32, u32)>,
    boards: Mutex<Vec<u8>>,
}

/// The draws of one block that fall in one shard.
struct Run {
    shard: u32,
    block: u32,
    draws: Range<u32>,
}

/// Some blocks of a sample, whose boards are filled in a group at a time.
pub struct Draws {
    n: usize,
    seed: Seed,
    blocks: Vec<Block>,
    /// In order of shard.
    runs: Vec<Run>,
    /// Each is some runs of one shard.
    groups: Vec<Range<usize>>,
}

/// The solution that a draw falls on picks its shard. The rest of its numbers pick within that.
fn begin(weights: &Weights, seed: Seed, number: u64) -> (u128, Random) {
    let mut random = seed.stream(number);
    (random.below_wide(weights.total()), random)
}

impl Block {
    /// How many draws a block should have: its boards then stay in the CPU's cache.
    pub const SIZE: u64 = 1 << 15;

    /// Finds the shards of the draws with these `numbers`. There is at least one solution to draw.
    pub fn new(
        weights: &Weights,
        seed: u64,
        numbers: Range<u64>,
        pace: &dyn Pace,
    ) -> Result<Self, Stopped> {
        assert!(weights.total() > 0, "there is no solution to draw");
        let seed = Seed::new(seed);
        let first = numbers.start;
        let mut draws = Vec::new();
        for (number, place) in numbers.zip(0..) {
            if draws.len().is_multiple_of(TICK_EVERY) {
                pace.tick()?;
            }
            draws.push((weights.shard_of(begin(weights, seed, number).0) as u32, place));
        }
        draws.sort_unstable_by_key(|&(shard, _)| shard);
        Ok(Self { first, draws, boards: Mutex::default() })
    }
}

impl Draws {
    /// About the bytes that one draw of size `n` takes, until its board has been sent.
    pub fn memory_for_one(n: usize) -> usize {
        n + size_of::<(u32, u32)>() + size_of::<Run>() + size_of::<Range<usize>>()
    }

    /// `blocks` were made with `seed`, for boards of size `n`.
    pub fn new(n: usize, seed: u64, mut blocks: Vec<Block>) -> Self {
        let mut runs = Vec::new();
        for (Block { draws, boards, .. }, block) in blocks.iter_mut().zip(0..) {
            *boards = Mutex::new(vec![0; draws.len() * n]);
            let mut end = 0;
            for run in draws.chunk_by(|a, b| a.0 == b.0) {
                let start = end;
                end += run.len() as u32;
                runs.push(Run { shard: run[0].0, block, draws: start..end });
            }
        }
        runs.sort_unstable_by_key(|run| run.shard);
        let mut groups = Vec::<Range<usize>>::new();
        let mut size = 0;
        for (at, run) in runs.iter().enumerate() {
            match groups.last_mut() {
                Some(group) if runs[group.start].shard == run.shard && size < FULL_GROUP => {
                    group.end += 1
                }
                _ => {
                    groups.push(at..at + 1);
                    size = 0;
                }
            }
            size += run.draws.len();
        }
        Self { n, seed: Seed::new(seed), blocks, runs, groups }
    }

    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// Each block's number of boards and their bytes, once every group has been drawn.
    pub fn take_boards(&self) -> impl Iterator<Item = (usize, Vec<u8>)> {
        self.blocks
            .iter()
            .map(|block| (block.draws.len(), std::mem::take(&mut *lock(&block.boards))))
    }

    fn places(&self, run: &Run) -> (&Block, impl Iterator<Item = usize>) {
        let block = &self.blocks[run.block as usize];
        (block, run.draws.clone().map(|at| block.draws[at as usize].1 as usize))
    }
}

impl Solver {
    /// Fills in the boards of one group.
    pub fn draw(
        &self,
        weights: &Weights,
        draws: &Draws,
        group: usize,
        pace: &dyn Pace,
    ) -> Result<(), Stopped> {
        let runs = &draws.runs[draws.groups[group].clone()];
        let n = draws.n;
        let mut randoms = Vec::new();
        for (block, places) in runs.iter().map(|run| draws.places(run)) {
            randoms.extend(
                places.map(|place| begin(weights, draws.seed, block.first + place as u64).1),
            );
        }
        let drawn = weights.draw(self, runs[0].shard as usize, &mut randoms, pace)?;
        let mut drawn = drawn.chunks(n.max(1));
        for (block, places) in runs.iter().map(|run| draws.places(run)) {
            let mut boards = lock(&block.boards);
            for (place, board) in places.zip(&mut drawn) {
                boards[place * n..][..n].copy_from_slice(board);
            }
        }
        Ok(())
    }
}
