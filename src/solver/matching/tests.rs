//! Narrowing sees each kind of crowd, closes the squares that it should, and loses no solution.

use proptest::prelude::*;

use super::narrowed;
use crate::board::{Matrix, Square};
use crate::solver::tests::{matrices, seeded, sparse, sparse_matrices};
use crate::solver::{Tally, oracle};

fn board(n: usize, is_open: impl Fn(u32, u32) -> bool) -> Matrix {
    let mut matrix = Matrix::full(n);
    Matrix::full(n)
        .squares()
        .filter(|it| !is_open(it.row, it.column))
        .for_each(|it| matrix.block(it));
    matrix
}

/// Whether the rows from `row` on can each have an open square in a column of their own.
fn has_rooks(matrix: &Matrix, row: usize, taken: u64) -> bool {
    let Some(open) = matrix.rows().get(row) else { return true };
    let mut columns = (0..matrix.n()).filter(|column| (open & !taken) >> column & 1 == 1);
    columns.any(|column| has_rooks(matrix, row + 1, taken | 1 << column))
}

#[test]
fn each_kind_of_crowd_is_seen() {
    assert_eq!(narrowed(&board(40, |row, column| row >= 20 || column < 19)), None);
    assert_eq!(narrowed(&board(40, |row, column| (row + column) % 2 == 1)), None);
    assert_eq!(narrowed(&board(40, |row, column| row.abs_diff(column) < 20)), None);
}

#[test]
fn columns_that_some_rows_need_are_closed_to_the_others() {
    let snug = board(40, |row, column| row % 2 == 1 || column < 20);
    assert_eq!(narrowed(&snug), Some(board(40, |row, column| (row % 2 == 0) == (column < 20))));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn narrowing_loses_no_solution(
        matrix in prop_oneof![matrices(8), sparse_matrices(4..13, 3..9)]
    ) {
        let left = narrowed(&matrix).unwrap_or_else(|| Matrix::closed(matrix.n()));
        let expected = oracle::solutions(&matrix, Tally::All);
        prop_assert_eq!(oracle::solutions(&left, Tally::All), expected);
    }

    #[test]
    fn every_square_that_is_left_is_in_a_matching(n in 4..9usize, width in 3..9usize, seed: u64) {
        let Some(left) = narrowed(&sparse(n, width, seed)) else { return Ok(()) };
        for Square { row, column } in left.squares() {
            let mut forced = left.clone();
            forced.restrict(row as usize, 1 << column);
            prop_assert!(has_rooks(&forced, 0, 0));
        }
    }
}
