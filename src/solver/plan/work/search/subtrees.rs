//! Cuts a search into subtrees, each of which is a unit.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::walk::{Path, Search};
use crate::board::{Matrix, Square};
use crate::solver::kernel::portable::Portable;
use crate::solver::matching::WORTH_A_MATCHING_TEST;
use crate::solver::residue::Residue;

/// A board that is to be counted by the search.
pub struct Subtrees {
    /// The whole board. Its rows outside the residue have one open square.
    pub matrix: Matrix,
    pub residue: Residue,
    pub search: Search,
    /// The way to the root of each subtree.
    pub paths: Vec<Path>,
    /// Whether a subtree takes so long that it gets a matching test first.
    pub are_long: bool,
    /// The search of the second route, which is made when that first needs it.
    transposed: OnceLock<Search>,
}

impl Subtrees {
    /// Cuts `search`, which takes `rough_seconds`, into about `target` subtrees or more.
    pub fn new(
        matrix: Matrix,
        residue: Residue,
        search: Search,
        target: usize,
        rough_seconds: f64,
    ) -> Self {
        let paths = search.subtrees(target);
        let are_long = rough_seconds > WORTH_A_MATCHING_TEST * paths.len() as f64;
        Self { matrix, residue, search, paths, are_long, transposed: OnceLock::new() }
    }

    /// The search of the transposed board, which the second route walks.
    pub fn transposed_search(&self) -> &Search {
        self.transposed.get_or_init(|| self.search.transposed(&self.residue))
    }

    /// The board with the queens of the path to `subtree` placed.
    pub fn matrix_of(&self, subtree: usize) -> Matrix {
        let mut matrix = self.matrix.clone();
        for &queen in &self.paths[subtree] {
            matrix.place(self.residue.locate(queen));
        }
        matrix
    }
}

impl Search {
    /// Shares the solutions out among about `target` subtrees or more, in the order of the search.
    /// It goes a level deeper until there are enough, or until the next level has far too many.
    pub fn subtrees(&self, target: usize) -> Vec<Path> {
        let mut paths = vec![Path::new()];
        for depth in 1..=self.tree.size {
            if paths.is_empty() || paths.len() >= target {
                break;
            }
            match self.extend_to(depth, &paths, 4 * target.max(64)) {
                Some(deeper) => paths = deeper,
                None => break,
            }
        }
        paths
    }

    /// The paths to the solutions below `paths`, and to the nodes at `depth` that may still have
    /// one. Returns None if there are more than `most`.
    fn extend_to(&self, depth: usize, paths: &[Path], most: usize) -> Option<Vec<Path>> {
        let mut deeper = Vec::new();
        let mut collect = |path: &[Square]| {
            deeper.push(path.to_vec());
            if deeper.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        for path in paths {
            if self.walk(Portable, path, depth, &(), &mut collect) != Ok(ControlFlow::Continue(()))
            {
                return None;
            }
        }
        Some(deeper)
    }
}
