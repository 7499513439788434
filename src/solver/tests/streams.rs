//! Streams have the oracle's boards, in order, from any start.

use proptest::prelude::*;

use super::{matrices, nearly_solved, seeded, solvers};
use crate::board::Matrix;
use crate::solver::stream::list_by_rows;
use crate::solver::{Cursor, Listed, Solver, Tally, oracle};

/// The first `limit` boards from `cursor`.
fn list(solver: &Solver, mut cursor: Cursor, n: usize, limit: usize) -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    let mut parts = Vec::new();
    while let Some(piece) = parts.pop().or_else(|| cursor.next()).filter(|_| all.len() < limit) {
        match solver.list(&piece, &()).unwrap() {
            Listed::Boards(boards) => {
                all.extend((0..boards.count).map(|at| boards.packed[at * n..][..n].to_vec()))
            }
            Listed::Split(smaller) => parts.extend(smaller.into_iter().rev()),
        }
    }
    all.truncate(limit);
    all
}

fn list_all(solver: &Solver, matrix: &Matrix, tally: Tally) -> Vec<Vec<u8>> {
    list(solver, Cursor::new(matrix, tally), matrix.n(), usize::MAX)
}

#[test]
fn empty_boards_equal_the_oracle_on_every_kernel() {
    for n in 0..=11 {
        let matrix = Matrix::full(n);
        for tally in [Tally::All, Tally::Unique] {
            let expected = oracle::solutions(&matrix, tally);
            for solver in solvers() {
                assert_eq!(list_all(&solver, &matrix, tally), expected, "n = {n}");
            }
        }
    }
}

#[test]
fn boards_with_more_rows_than_a_key_holds_are_the_same_on_every_kernel() {
    let matrix = Matrix::full(20);
    let lists: Vec<_> = solvers()
        .iter()
        .map(|solver| list(solver, Cursor::new(&matrix, Tally::All), 20, 20_000))
        .collect();
    // This is the first board in OEIS A141843, with columns from 0.
    assert_eq!(lists[0][0], [0, 2, 4, 1, 3, 12, 14, 11, 17, 19, 16, 8, 15, 18, 7, 9, 6, 13, 5, 10]);
    assert!(lists[0].is_sorted_by(|a, b| a < b));
    assert!(lists.iter().all(|list| *list == lists[0]));
}

#[test]
fn a_piece_with_too_many_boards_is_split_in_order() {
    let solver = solvers()[0];
    let matrix = Matrix::full(14);
    let mut cursor = Cursor::new(&matrix, Tally::All);
    cursor.ask_for_rows(14);
    let Ok(Listed::Split(_)) = solver.list(&cursor.next().unwrap(), &()) else {
        panic!("5 MB in one piece")
    };

    let cursor = Cursor::new(&matrix, Tally::All);
    cursor.ask_for_rows(14);
    let boards = list(&solver, cursor, 14, usize::MAX);
    assert_eq!(boards.len(), 365_596);
    assert!(boards.is_sorted_by(|a, b| a < b));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn constrained_boards_equal_the_oracle_from_any_start(
        matrix in matrices(10),
        unique: bool,
        start: prop::sample::Index,
        len in 0..4usize
    ) {
        let n = matrix.n();
        let tally = if unique { Tally::Unique } else { Tally::All };
        let expected = oracle::solutions(&matrix, tally);
        for solver in solvers() {
            prop_assert_eq!(&list_all(&solver, &matrix, tally), &expected);
        }
        if !expected.is_empty() {
            let at = start.index(expected.len());
            let after = Cursor::after(&matrix, tally, &expected[at]);
            prop_assert_eq!(&list(&solvers()[0], after, n, usize::MAX), &expected[at + 1..]);
        }
        let prefix = vec![start.index(n) as u8; len.min(n)];
        let rest: Vec<_> = expected.into_iter().filter(|board| *board >= prefix).collect();
        let from_prefix = Cursor::at(&matrix, tally, &prefix);
        prop_assert_eq!(list(&solvers()[0], from_prefix, n, usize::MAX), rest);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn large_boards_with_few_free_rows_equal_the_oracle(
        n in 17..=64usize,
        free in 0..=13usize,
        seed: u64
    ) {
        let matrix = nearly_solved(n, free, seed);
        let expected = oracle::solutions(&matrix, Tally::All);
        for solver in solvers() {
            prop_assert_eq!(&list_all(&solver, &matrix, Tally::All), &expected);
            if n <= 32 {
                let by_rows = list_by_rows(solver.kernel(), &matrix, &());
                prop_assert_eq!(by_rows.ok(), Some(expected.concat()));
            }
        }
    }
}
