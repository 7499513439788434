//! Heat maps have the oracle's count for every square.

use proptest::prelude::*;

use super::{matrices, seeded, solvers};
use crate::board::Matrix;
use crate::solver::plan::term::Choice;
use crate::solver::{SquarePlan, Tally, oracle};

/// Checks the heat map of `matrix` on every kernel.
fn check(matrix: &Matrix) {
    let n = matrix.n();
    let boards = oracle::solutions(matrix, Tally::All);
    let Some(plan) = SquarePlan::by(Choice::Colours, matrix) else {
        return assert!(boards.len() <= 1, "only a board with nothing to choose has no plan");
    };
    let mut expected = vec![0; n * n];
    for (row, &column) in boards.iter().flat_map(|board| board.iter().enumerate()) {
        expected[row * n + usize::from(column)] += 1;
    }
    for solver in solvers() {
        let mut sums = vec![0; n * n];
        for unit in 0..plan.plan().units() {
            let more = solver.count_by_square(&plan, unit, &()).unwrap();
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
        assert_eq!(
            plan.counts(&sums, boards.len() as u128).as_ref(),
            Some(&expected),
            "{solver:?}"
        );
    }
}

#[test]
fn squares_of_empty_boards_have_the_oracles_counts() {
    (2..=13).for_each(|n| check(&Matrix::full(n)));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn squares_of_constrained_boards_have_the_oracles_counts(matrix in matrices(11)) {
        check(&matrix);
    }
}
