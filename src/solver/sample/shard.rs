//! Draws from some shards of one unit, by its term's method.

use super::{halves, search};
use crate::solver::count::colours::{self, SegmentDraws, Tuning};
use crate::solver::plan::term::{Method, Term};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;

/// A unit of a plan that holds a solution.
pub struct DrawnUnit<'a> {
    pub term: &'a Term,
    /// Its number within the term.
    pub number: usize,
    /// The number of its first shard, among those of the whole plan.
    pub first_shard: usize,
}

/// The draws that fall in one shard.
pub struct ShardDraws {
    /// The shard's position among those of its unit.
    pub position: usize,
    /// The number of solutions that the shard stands for.
    pub count: u128,
    /// The random numbers of each draw.
    pub randoms: Vec<Random>,
}

impl DrawnUnit<'_> {
    /// Makes the draws of `shards`, which are uniform among the solutions that their shard stands
    /// for. The boards are packed shard after shard, with a byte for each row.
    pub fn draw(
        &self,
        solver: &Solver,
        shards: &mut [ShardDraws],
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Stopped> {
        let solver = &solver.within(pace);
        let mut boards = Vec::new();
        match &self.term.method {
            Method::Colours(tiling) => {
                let grid = tiling.grid();
                let mut work = tiling.work(self.number);
                let mut segments = Vec::new();
                let mut draws = Vec::new();
                for ShardDraws { position, count, randoms } in shards {
                    segments.push(work.segments[*position].clone());
                    draws.push(SegmentDraws { count: *count, randoms });
                }
                work.segments = segments;
                let tuning = Tuning::of(solver, grid);
                boards = colours::draw(solver.kernel, tuning, grid, &work, &mut draws, pace)?;
            }
            Method::Halves(halves) => {
                let tile = halves.shards.in_tile(self.number);
                for ShardDraws { position, count, randoms } in shards {
                    let shard = tile[*position];
                    boards.extend(halves::draw(solver, halves, shard, *count, randoms, pace)?);
                }
            }
            Method::Search(subtrees) => {
                for ShardDraws { count, randoms, .. } in shards {
                    let subtree = self.number;
                    boards.extend(search::draw(solver, subtrees, subtree, *count, randoms, pace)?);
                }
            }
        }
        Ok(boards)
    }
}
