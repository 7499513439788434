//! Makes many draws together. Opening a shard costs far more than a draw from it, so each is opened
//! once for all the draws that fall in it, and together with the shards that share its work.
//!
//! A draw depends on its seed and its number alone, and never on which others are made with it.

use std::ops::Range;
use std::sync::Mutex;

use super::shard::ShardDraws;
use super::weights::Weights;
use crate::solver::runtime::lock::lock;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::{Random, Seed};
use crate::solver::setup::Solver;

/// A group that has so many draws takes no more, so that one shard can keep several threads busy.
const FULL_GROUP: usize = 1 << 14;
/// The draws to assign to shards between two ticks.
const TICK_EVERY: usize = 1 << 12;

/// Consecutive draws of a sample.
pub struct Block {
    /// The number of the first draw.
    first: u64,
    /// The draws, in order of shard.
    draws: Vec<Draw>,
    /// The packed boards, in order of number.
    boards: Mutex<Vec<u8>>,
}

/// A draw whose shard is known.
struct Draw {
    shard: u32,
    /// Its position in its block.
    place: u32,
}

/// The draws of one block that fall in one shard.
struct Stretch {
    shard: u32,
    block: u32,
    /// Their positions in `Block::draws`.
    draws: Range<u32>,
}

/// Some blocks of a sample, whose boards are filled in a group at a time.
pub struct Draws {
    n: usize,
    seed: Seed,
    blocks: Vec<Block>,
    /// The stretches of all blocks, in order of shard.
    stretches: Vec<Stretch>,
    /// A group is a range of stretches, whose shards are opened together.
    groups: Vec<Range<usize>>,
}

/// Starts the draw with this `number`. Returns the solution that it falls on, which picks its
/// shard, and the rest of its random numbers, which pick within the shard.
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
            let (solution, _) = begin(weights, seed, number);
            draws.push(Draw { shard: weights.shard_of(solution) as u32, place });
        }
        draws.sort_unstable_by_key(|draw| draw.shard);
        Ok(Self { first, draws, boards: Mutex::default() })
    }

    /// The position in this block of each draw of `stretch`.
    fn places(&self, stretch: &Stretch) -> impl Iterator<Item = usize> {
        stretch.draws.clone().map(|at| self.draws[at as usize].place as usize)
    }
}

impl Draws {
    /// About the bytes that one draw of size `n` takes, until its board has been sent.
    pub fn memory_for_one(n: usize) -> usize {
        n + size_of::<Draw>() + size_of::<Stretch>() + size_of::<Range<usize>>()
    }

    /// Groups the draws of `blocks`, which were made with `weights` and `seed`, for boards of size
    /// `n`.
    pub fn new(weights: &Weights, n: usize, seed: u64, mut blocks: Vec<Block>) -> Self {
        let mut stretches = Vec::new();
        for (Block { draws, boards, .. }, block) in blocks.iter_mut().zip(0..) {
            *boards = Mutex::new(vec![0; draws.len() * n]);
            let mut end = 0;
            for of_shard in draws.chunk_by(|a, b| a.shard == b.shard) {
                let start = end;
                end += of_shard.len() as u32;
                stretches.push(Stretch { shard: of_shard[0].shard, block, draws: start..end });
            }
        }
        stretches.sort_unstable_by_key(|stretch| stretch.shard);
        let groups = group(weights, &stretches);
        Self { n, seed: Seed::new(seed), blocks, stretches, groups }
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

    /// The random numbers with which each draw of `stretches` picks within its shard.
    fn randoms_of(&self, weights: &Weights, stretches: &[Stretch]) -> Vec<Random> {
        let mut randoms = Vec::new();
        for stretch in stretches {
            let block = self.block_of(stretch);
            randoms.extend(block.places(stretch).map(|place| {
                let (_, random) = begin(weights, self.seed, block.first + place as u64);
                random
            }));
        }
        randoms
    }

    fn block_of(&self, stretch: &Stretch) -> &Block {
        &self.blocks[stretch.block as usize]
    }
}

/// Cuts `stretches`, which are in order of shard, wherever the next shard is not opened with those
/// before it, or a group is full.
fn group(weights: &Weights, stretches: &[Stretch]) -> Vec<Range<usize>> {
    let mut groups = Vec::<Range<usize>>::new();
    let mut shards = 0..0;
    let mut size = 0;
    for (at, stretch) in stretches.iter().enumerate() {
        let shard = stretch.shard as usize;
        match groups.last_mut() {
            Some(group) if shards.contains(&shard) && size < FULL_GROUP => group.end += 1,
            _ => {
                groups.push(at..at + 1);
                shards = weights.opened_with(shard);
                size = 0;
            }
        }
        size += stretch.draws.len();
    }
    groups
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
        let stretches = &draws.stretches[draws.groups[group].clone()];
        let n = draws.n;
        let unit = weights.unit_of(stretches[0].shard as usize);
        let mut shards = Vec::new();
        for of_shard in stretches.chunk_by(|a, b| a.shard == b.shard) {
            let shard = of_shard[0].shard as usize;
            shards.push(ShardDraws {
                position: shard - unit.first_shard,
                count: weights.count_of(shard),
                randoms: draws.randoms_of(weights, of_shard),
            });
        }
        let drawn = unit.draw(self, &mut shards, pace)?;
        let mut drawn = drawn.chunks(n.max(1));
        for stretch in stretches {
            let block = draws.block_of(stretch);
            let mut boards = lock(&block.boards);
            for (place, board) in block.places(stretch).zip(&mut drawn) {
                boards[place * n..][..n].copy_from_slice(board);
            }
        }
        Ok(())
    }
}
