//! Draws from a subtree of the search: picks the numbers of some solutions, and walks to them.

use std::ops::ControlFlow;

use crate::solver::plan::work::search::Subtrees;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;

/// A board for each of `randoms`, from the `count` solutions of `subtree`. One walk finds them all.
pub fn draw(
    solver: &Solver,
    subtrees: &Subtrees,
    subtree: usize,
    count: u128,
    randoms: &mut [Random],
    pace: &dyn Pace,
) -> Result<Vec<u8>, Stopped> {
    // The number of each draw's solution with the draw's position, so that the next to come is
    // last.
    let numbers = randoms.iter_mut().map(|random| random.below_wide(count));
    let mut wanted: Vec<(u128, usize)> = numbers.zip(0..).collect();
    wanted.sort_unstable_by(|a, b| b.cmp(a));

    let n = subtrees.matrix.n();
    // A forced queen is the only open square of its row.
    let mut boards = subtrees.matrix.first_columns().repeat(wanted.len());
    let mut number = 0;
    subtrees.search.solutions(solver.kernel, &subtrees.paths[subtree], pace, |queens| {
        while let Some((_, at)) = wanted.pop_if(|(next, _)| *next == number) {
            for &queen in queens {
                let square = subtrees.residue.locate(queen);
                boards[at * n + square.row as usize] = square.column as u8;
            }
        }
        number += 1;
        if wanted.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    assert!(wanted.is_empty(), "the subtree has fewer solutions than were counted");
    Ok(boards)
}
