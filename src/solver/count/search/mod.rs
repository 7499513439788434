//! Counts and visits solutions by backtracking, on the kernel that the solver has chosen.
//!
//! The tree and its walk are in `plan::work::search`, because plans number the subtrees.

use std::ops::ControlFlow;

use super::square_counts::SquareCounts;
use crate::board::Square;
use crate::solver::kernel::{Kernel, dispatch};
use crate::solver::matching;
use crate::solver::plan::work::search::Subtrees;
pub use crate::solver::plan::work::search::{Path, Search};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::setup::Solver;

/// The number of solutions in one of `subtrees`, by the solver's route.
pub fn count(
    solver: &Solver,
    subtrees: &Subtrees,
    subtree: usize,
    pace: &dyn Pace,
) -> Result<u128, Stopped> {
    pace.tick()?;
    let path = &subtrees.paths[subtree];
    if subtrees.are_long && matching::refutes(&subtrees.matrix_of(subtree)) {
        return Ok(0);
    }
    if !solver.is_second_route {
        return subtrees.search.count(solver.kernel, path, pace);
    }
    let transposed: Path = path.iter().map(|queen| Square::new(queen.column, queen.row)).collect();
    subtrees.transposed_search().count(solver.kernel, &transposed, pace)
}

/// The solutions in one of `subtrees`, with a count for each square of the free rows.
pub fn count_by_square(
    solver: &Solver,
    subtrees: &Subtrees,
    subtree: usize,
    pace: &dyn Pace,
) -> Result<SquareCounts, Stopped> {
    pace.tick()?;
    let mut counts = SquareCounts::new(subtrees.matrix.n());
    if subtrees.are_long && matching::refutes(&subtrees.matrix_of(subtree)) {
        return Ok(counts);
    }
    subtrees.search.solutions(solver.kernel, &subtrees.paths[subtree], pace, |queens| {
        counts.total += 1;
        for &queen in queens {
            counts.add(subtrees.residue.locate(queen), 1);
        }
        ControlFlow::Continue(())
    })?;
    Ok(counts)
}

impl Search {
    /// Visits the solutions below `from` in a fixed order. Returns whether `visit` broke off.
    pub fn solutions(
        &self,
        kernel: Kernel,
        from: &[Square],
        pace: &dyn Pace,
        mut visit: impl FnMut(&[Square]) -> ControlFlow<()>,
    ) -> Result<bool, Stopped> {
        let flow =
            dispatch!(kernel, |kernel| self.walk(kernel, from, usize::MAX, pace, &mut visit));
        Ok(flow?.is_break())
    }

    /// The solution below `from` that follows `skip` others.
    pub fn nth(
        &self,
        kernel: Kernel,
        from: &[Square],
        mut skip: u128,
        pace: &dyn Pace,
    ) -> Result<Option<Path>, Stopped> {
        let mut found = None;
        self.solutions(kernel, from, pace, |queens| {
            if skip > 0 {
                skip -= 1;
                return ControlFlow::Continue(());
            }
            found = Some(queens.to_vec());
            ControlFlow::Break(())
        })?;
        Ok(found)
    }

    /// The number of solutions below `from`.
    pub fn count(&self, kernel: Kernel, from: &[Square], pace: &dyn Pace) -> Result<u128, Stopped> {
        let mut count = 0;
        self.solutions(kernel, from, pace, |_| {
            count += 1;
            ControlFlow::Continue(())
        })?;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Matrix;
    use crate::solver::residue::Residue;

    #[test]
    fn the_transposed_search_walks_another_tree_to_as_many_solutions() {
        let residue = Residue::whole(&Matrix::full(9));
        let first = Search::new(&residue);
        let second = first.transposed(&residue);
        // How far from the centre the line lies that a search branches on first. No symmetry
        // changes that.
        let distance = |search: &Search| {
            let roots = search.subtrees(2).concat();
            let of_row = roots.iter().map(|queen| queen.row.abs_diff(4)).max();
            let of_column = roots.iter().map(|queen| queen.column.abs_diff(4)).max();
            of_row.min(of_column)
        };
        assert_ne!(distance(&first), distance(&second));
        let counts = [first, second].map(|search| search.count(Kernel::Portable, &[], &()));
        assert_eq!(counts, [Ok(352), Ok(352)]);
    }
}
