//! One weighted count within a plan, by either method, as units and as the shards within them.

use super::clock::Clock;
use super::halves::Halves;
use super::random::Random;
use super::residue::Residue;
use super::search::{Path, Search};
use super::{Pace, Solver, Stopped};
use crate::board::{Matrix, Square};

pub struct Term {
    pub weight: i128,
    pub rough_seconds: f64,
    pub method: Method,
}

pub enum Method {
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
}

impl Subtrees {
    pub fn new(matrix: Matrix, residue: Residue, search: Search, rough_seconds: f64) -> Self {
        let paths = search.subtrees(super::cost::subtrees_for(rough_seconds));
        Self { matrix, residue, search, paths }
    }

    fn matrix_with(&self, queens: &[Square]) -> Matrix {
        let mut matrix = self.matrix.clone();
        queens.iter().for_each(|&queen| matrix.place(self.residue.locate(queen)));
        matrix
    }
}

impl Term {
    pub fn units(&self) -> usize {
        match &self.method {
            Method::Join(halves) => halves.shards().tile_count(),
            Method::Search(subtrees) => subtrees.paths.len(),
        }
    }

    pub fn shards(&self) -> u64 {
        match &self.method {
            Method::Join(halves) => halves.shards().count(),
            Method::Search(subtrees) => subtrees.paths.len() as u64,
        }
    }

    /// The count of each shard of `unit`, before this term's weight.
    pub fn count_unit(
        &self,
        solver: &Solver,
        unit: usize,
        pace: &dyn Pace,
        clock: &Clock,
    ) -> Result<Vec<u128>, Stopped> {
        match &self.method {
            Method::Join(halves) => {
                halves.count(solver, &halves.shards().in_tile(unit), pace, clock)
            }
            Method::Search(_) => Ok(vec![self.count_shard(solver, unit as u64, pace, clock)?]),
        }
    }

    /// The count of one shard, before this term's weight.
    pub fn count_shard(
        &self,
        solver: &Solver,
        shard: u64,
        pace: &dyn Pace,
        clock: &Clock,
    ) -> Result<u128, Stopped> {
        match &self.method {
            Method::Join(halves) => {
                Ok(halves.count(solver, &[halves.shards().get(shard)], pace, clock)?[0])
            }
            Method::Search(subtrees) => {
                pace.tick()?;
                subtrees.search.count(solver.kernel, &subtrees.paths[shard as usize], pace)
            }
        }
    }

    /// A cheap figure that goes with the weighted count of a shard.
    pub fn prospect(&self, shard: u64) -> f64 {
        match &self.method {
            Method::Join(halves) => {
                self.weight as f64 * halves.prospect(halves.shards().get(shard))
            }
            Method::Search(_) => 0.0,
        }
    }

    /// The board whose solutions are those of a random shard of `unit`.
    pub fn random_piece(&self, unit: usize, random: &mut Random) -> Matrix {
        match &self.method {
            Method::Join(halves) => {
                let shards = halves.shards().in_tile(unit);
                halves.matrix_of(shards[random.below(shards.len())])
            }
            Method::Search(subtrees) => subtrees.matrix_with(&subtrees.paths[unit]),
        }
    }

    /// A uniform one of the `count` solutions that shard `at` of `unit` stands for.
    pub fn draw(
        &self,
        solver: &Solver,
        (unit, at): (usize, usize),
        count: u128,
        random: &mut Random,
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Stopped> {
        match &self.method {
            Method::Join(halves) => halves.draw(halves.shards().in_tile(unit)[at], random, pace),
            Method::Search(subtrees) => {
                let queens = subtrees.search.nth(
                    solver.kernel,
                    &subtrees.paths[unit],
                    random.below_wide(count),
                    pace,
                )?;
                Ok(subtrees
                    .matrix_with(&queens.expect("a solution that was counted"))
                    .first_columns())
            }
        }
    }
}
