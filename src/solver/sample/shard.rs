//! Draws from one shard, by its term's method.

use super::{halves, search};
use crate::solver::count::colours::{self, Tuning};
use crate::solver::plan::term::{Method, Term};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;

/// A shard of a plan, with its count.
pub struct CountedShard<'a> {
    pub term: &'a Term,
    /// The number of its unit within the term.
    pub unit: usize,
    /// Its position among the shards of that unit.
    pub position: usize,
    /// The number of solutions that it stands for.
    pub count: u128,
}

impl CountedShard<'_> {
    /// For each of `randoms`, a uniform one of the solutions that the shard stands for. The boards
    /// are packed, with a byte for each row.
    pub fn draw(
        &self,
        solver: &Solver,
        randoms: &mut [Random],
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Stopped> {
        let Self { term, unit, position, count } = *self;
        match &term.method {
            Method::Colours(tiling) => {
                let grid = tiling.grid();
                let mut work = tiling.work(unit);
                work.segments = vec![work.segments.swap_remove(position)];
                let tuning = Tuning::of(&solver.within(pace), grid);
                colours::draw(solver.kernel, tuning, grid, &work, count, randoms, pace)
            }
            Method::Halves(halves) => {
                let shard = halves.shards.in_tile(unit)[position];
                halves::draw(&solver.within(pace), halves, shard, count, randoms, pace)
            }
            Method::Search(subtrees) => search::draw(solver, subtrees, unit, count, randoms, pace),
        }
    }
}
