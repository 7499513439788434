//! One weighted count within a plan, by any method, as units and as the shards within them.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::clock::{Clock, Phase};
use super::colours::Colours;
use super::halves::Halves;
use super::matching::{self, WORTH_A_MATCHING_TEST};
use super::random::Random;
use super::residue::Residue;
use super::search::{Path, Search};
use super::{Pace, Solver, Stopped, thread_cpu_time};
use crate::board::{Matrix, Square};

/// The method that a plan is to use, where the board allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    Cheapest,
    Search,
    Join,
    /// From version 2.
    Colours,
}

pub struct Term {
    pub weight: i128,
    pub rough_seconds: f64,
    pub method: Method,
}

pub enum Method {
    Colours(Box<Colours>),
    Join(Box<Halves>),
    /// Each subtree is a shard and a unit.
    Search(Box<Subtrees>),
}

pub struct Subtrees {
    /// Its rows outside the residue have one open square.
    matrix: Matrix,
    residue: Residue,
    search: Search,
    paths: Vec<Path>,
    /// Whether a subtree is so long that it gets a matching test first.
    are_long: bool,
    /// For second opinions.
    transposed: OnceLock<Search>,
}

impl Subtrees {
    pub fn new(matrix: Matrix, residue: Residue, search: Search, rough_seconds: f64) -> Self {
        let paths = search.subtrees(super::v1::cost::subtrees_for(rough_seconds));
        let are_long = rough_seconds > WORTH_A_MATCHING_TEST * paths.len() as f64;
        Self { matrix, residue, search, paths, are_long, transposed: OnceLock::new() }
    }

    fn count(&self, solver: &Solver, subtree: usize, pace: &dyn Pace) -> Result<u128, Stopped> {
        pace.tick()?;
        let path = &self.paths[subtree];
        if self.are_long && matching::refutes(&self.matrix_with(path)) {
            return Ok(0);
        }
        if !solver.is_second_route {
            return self.search.count(solver.kernel, path, pace);
        }
        let path = Vec::from_iter(path.iter().map(|queen| Square::new(queen.column, queen.row)));
        let search = self.transposed.get_or_init(|| self.search.transposed(&self.residue));
        search.count(solver.kernel, &path, pace)
    }

    /// The solutions with these `ranks` in the subtree, from one walk.
    fn boards_at(
        &self,
        solver: &Solver,
        subtree: usize,
        ranks: impl Iterator<Item = u128>,
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Stopped> {
        let (mut wanted, n) = (Vec::from_iter(ranks.zip(0..)), self.matrix.n());
        wanted.sort_unstable_by(|a, b| b.cmp(a));
        let (mut boards, mut rank) = (self.matrix.first_columns().repeat(wanted.len()), 0);
        self.search.solutions(solver.kernel, &self.paths[subtree], pace, |queens| {
            while let Some((_, at)) = wanted.pop_if(|(next, _)| *next == rank) {
                for Square { row, column } in queens.iter().map(|&queen| self.residue.locate(queen))
                {
                    boards[at * n + row as usize] = column as u8;
                }
            }
            rank += 1;
            if wanted.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        assert!(wanted.is_empty(), "the subtree has fewer solutions than were counted");
        Ok(boards)
    }

    fn matrix_with(&self, queens: &[Square]) -> Matrix {
        let mut matrix = self.matrix.clone();
        queens.iter().for_each(|&queen| matrix.place(self.residue.locate(queen)));
        matrix
    }
}

impl Term {
    pub fn choice(&self) -> Choice {
        match &self.method {
            Method::Colours(_) => Choice::Colours,
            Method::Join(_) => Choice::Join,
            Method::Search(_) => Choice::Search,
        }
    }

    pub fn memory_wanted(&self) -> usize {
        let free_rows = match &self.method {
            Method::Colours(colours) => colours.free_rows(),
            Method::Join(halves) => halves.free_rows(),
            Method::Search(_) => return 0,
        };
        // More than this gained nothing on the empty boards of n = 18 to 24.
        usize::try_from(16u64 << 20 << free_rows.saturating_sub(20)).unwrap_or(usize::MAX)
    }

    pub fn units(&self) -> usize {
        match &self.method {
            Method::Colours(colours) => colours.units(),
            Method::Join(halves) => halves.shards().tile_count(),
            Method::Search(subtrees) => subtrees.paths.len(),
        }
    }

    pub fn shards(&self) -> u64 {
        match &self.method {
            Method::Colours(colours) => colours.shards(),
            Method::Join(halves) => halves.shards().count(),
            Method::Search(subtrees) => subtrees.paths.len() as u64,
        }
    }

    /// The count of each shard of `unit`, before this term's weight. Colours give only the sum.
    pub fn count_unit(
        &self,
        solver: &Solver,
        unit: usize,
        pace: &dyn Pace,
        clock: &Clock,
    ) -> Result<Vec<u128>, Stopped> {
        let solver = &solver.within(pace);
        let count = match &self.method {
            Method::Colours(colours) => {
                colours.count(solver.kernel, colours.route(solver), unit, pace, clock)
            }
            Method::Join(halves) => {
                return halves.count(solver, &halves.shards().in_tile(unit), pace, clock);
            }
            Method::Search(subtrees) => subtrees.count(solver, unit, pace),
        };
        Ok(vec![count?])
    }

    /// A shard's weighted count, and its share of the CPU seconds of a whole count.
    pub fn measure(
        &self,
        solver: &Solver,
        shard: u64,
        pace: &dyn Pace,
    ) -> Result<[f64; 2], Stopped> {
        let (solver, start) = (&solver.within(pace), thread_cpu_time());
        let spent = || (thread_cpu_time() - start).as_secs_f64();
        let [count, seconds] = match &self.method {
            Method::Colours(colours) => colours.measure(solver, shard, pace)?,
            Method::Join(halves) => {
                let clock = Clock::coarse();
                let count = halves.count(solver, &[halves.shards().get(shard)], pace, &clock)?[0];
                // In a whole count, the shards of a tile share the tables that this one listed alone.
                let shared = 1.0 - 1.0 / halves.shards().sharing();
                [count as f64, spent() - shared * clock.spent(Phase::Quarters).as_secs_f64()]
            }
            Method::Search(subtrees) => {
                [subtrees.count(solver, shard as usize, pace)? as f64, spent()]
            }
        };
        Ok([self.weight as f64 * count, seconds])
    }

    /// Cheap figures that go with the two that `measure` gives.
    pub fn prospects(&self, shard: u64) -> [f64; 2] {
        let weight = self.weight as f64;
        match &self.method {
            Method::Colours(colours) => {
                let [count, seconds] = colours.prospects(shard);
                [weight * count, seconds]
            }
            Method::Join(halves) => [weight * halves.prospect(halves.shards().get(shard)); 2],
            Method::Search(_) => [0.0; 2],
        }
    }

    /// A board whose solutions are like some of those of `unit`.
    pub fn random_piece(&self, unit: usize, random: &mut Random) -> Matrix {
        match &self.method {
            Method::Colours(colours) => {
                colours.random_board(unit, super::spot_check::FREE_ROWS, random)
            }
            Method::Join(halves) => {
                let shards = halves.shards().in_tile(unit);
                halves.matrix_of(shards[random.below(shards.len())])
            }
            Method::Search(subtrees) => subtrees.matrix_with(&subtrees.paths[unit]),
        }
    }

    /// For each of `randoms`, a uniform one of the `count` solutions that shard `at` of `unit` stands for.
    pub fn draw(
        &self,
        solver: &Solver,
        (unit, at): (usize, usize),
        count: u128,
        randoms: &mut [Random],
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Stopped> {
        match &self.method {
            Method::Colours(_) => unreachable!("plans for drawing are of version 1"),
            Method::Join(halves) => halves.draw(
                &solver.within(pace),
                halves.shards().in_tile(unit)[at],
                count,
                randoms,
                pace,
            ),
            Method::Search(subtrees) => {
                let ranks = randoms.iter_mut().map(|random| random.below_wide(count));
                subtrees.boards_at(solver, unit, ranks, pace)
            }
        }
    }
}
