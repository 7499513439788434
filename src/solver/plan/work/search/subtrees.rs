//! A search cut into subtrees, each of them a unit.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use crate::board::{Matrix, Square};
use crate::solver::count::search::{Path, Search};
use crate::solver::matching::{self, WORTH_A_MATCHING_TEST};
use crate::solver::residue::Residue;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::setup::Solver;

pub struct Subtrees {
    /// Its rows outside the residue have one open square.
    matrix: Matrix,
    residue: Residue,
    search: Search,
    pub paths: Vec<Path>,
    /// Whether a subtree is so long that it gets a matching test first.
    are_long: bool,
    /// For second opinions.
    transposed: OnceLock<Search>,
}

impl Subtrees {
    pub fn new(
        matrix: Matrix,
        residue: Residue,
        search: Search,
        subtrees: usize,
        rough_seconds: f64,
    ) -> Self {
        let paths = search.subtrees(subtrees);
        let are_long = rough_seconds > WORTH_A_MATCHING_TEST * paths.len() as f64;
        Self { matrix, residue, search, paths, are_long, transposed: OnceLock::new() }
    }

    pub fn count(&self, solver: &Solver, subtree: usize, pace: &dyn Pace) -> Result<u128, Stopped> {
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
    pub fn boards_at(
        &self,
        solver: &Solver,
        subtree: usize,
        ranks: impl Iterator<Item = u128>,
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Stopped> {
        let mut wanted = Vec::from_iter(ranks.zip(0..));
        let n = self.matrix.n();
        wanted.sort_unstable_by(|a, b| b.cmp(a));
        let mut boards = self.matrix.first_columns().repeat(wanted.len());
        let mut rank = 0;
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

    pub fn matrix_with(&self, queens: &[Square]) -> Matrix {
        let mut matrix = self.matrix.clone();
        queens.iter().for_each(|&queen| matrix.place(self.residue.locate(queen)));
        matrix
    }
}
