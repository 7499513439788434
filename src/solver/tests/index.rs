//! The index of all solutions.

use std::sync::LazyLock;

use proptest::prelude::*;

use super::{TOTALS, matrices, nearly_solved, seeded, solvers, sparse, sparse_matrices};
use crate::board::{Constraints, Diagonal, Matrix, Problem, Square, Symmetry};
use crate::solver::runtime::pace::within_ticks;
use crate::solver::stream::list_by_rows;
use crate::solver::{Index, Plan, PlanVersion, Tally, oracle};

/// The first size whose index has several blocks.
const LARGEST_N: usize = 13;

/// For each size up to `LARGEST_N`, its index on each kernel.
static INDEXES: LazyLock<Vec<Vec<Index>>> =
    LazyLock::new(|| (0..=LARGEST_N).map(on_each_kernel).collect());

fn on_each_kernel(n: usize) -> Vec<Index> {
    solvers().iter().map(|solver| solver.index(n, &()).unwrap().unwrap()).collect()
}

#[track_caller]
fn assert_agrees_with_the_oracle(indexes: &[Index], matrix: &Matrix) {
    let n = matrix.n();
    let solutions = oracle::solutions(matrix, Tally::All);
    let unique = oracle::solutions(matrix, Tally::Unique).len() as u128;
    let mut map = vec![0; n * n];
    for (row, &column) in solutions.iter().flat_map(|board| board.iter().enumerate()) {
        map[row * n + usize::from(column)] += 1;
    }
    for index in indexes {
        let all = solutions.len() as u128;
        // Other problems that are counted with it must not change its count.
        let counts = index.count_each(&[&Matrix::full(n), matrix, &Matrix::full(n)], &());
        assert_eq!(counts.unwrap(), [TOTALS[n], all, TOTALS[n]], "{matrix:?}");
        assert_eq!(index.count_unique(matrix, all, &()), Ok(unique), "{matrix:?}");
        let heat_map = index.heat_map(matrix, &()).unwrap();
        assert_eq!((heat_map.total, &heat_map.by_square), (all, &map), "{matrix:?}");
    }
}

/// Problems with queens, blocked squares and excluded diagonals of both directions.
fn problems() -> impl Strategy<Value = Problem> {
    (4..=10i64).prop_flat_map(|n| {
        let square = (0..n as u32, 0..n as u32).prop_map(|(row, column)| Square::new(row, column));
        let diagonal = prop_oneof![
            (0..2 * n - 1).prop_map(Diagonal::Sum),
            (1 - n..n).prop_map(Diagonal::Difference)
        ];
        let queens = prop::collection::vec(square.clone(), 0..3);
        let blocked = prop::collection::vec(square, 0..8);
        let diagonals = prop::collection::vec(diagonal, 0..4);
        (queens, blocked, diagonals).prop_map(move |(queens, blocked, excluded_diagonals)| {
            Problem::new(n, Constraints { queens, blocked, excluded_diagonals }).unwrap()
        })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn it_agrees_with_the_oracle_on_boards_that_often_have_symmetries(matrix in matrices(10)) {
        assert_agrees_with_the_oracle(&INDEXES[matrix.n()], &matrix);
    }

    #[test]
    fn it_agrees_with_the_oracle_under_every_kind_of_constraint(problem in problems()) {
        let matrix = problem.matrix().unwrap();
        assert_agrees_with_the_oracle(&INDEXES[matrix.n()], &matrix);
    }

    #[test]
    fn it_agrees_with_the_oracle_where_most_squares_are_closed(
        matrix in sparse_matrices(4..LARGEST_N + 1, 1..9),
    ) {
        assert_agrees_with_the_oracle(&INDEXES[matrix.n()], &matrix);
    }
}

#[test]
fn it_agrees_with_the_oracle_on_every_board_of_up_to_three_rows() {
    for n in 0..=3 {
        for squares in 0..1u64 << (n * n) {
            let rows = (0..n).map(|row| squares >> (row * n) & ((1 << n) - 1)).collect();
            assert_agrees_with_the_oracle(&INDEXES[n], &Matrix::from_rows(rows).unwrap());
        }
    }
}

#[test]
fn solutions_that_a_turn_fixes_count_once() {
    // Of the sizes from 2 on, only these have solutions that a quarter turn fixes.
    for n in [4, 5, 12, 13] {
        let fixed_by = |symmetry: Symmetry, columns: &[u8]| {
            let mut image = vec![0; n];
            symmetry.board(columns, &mut image);
            image == columns
        };
        let mut turned = Matrix::closed(n).rows().to_vec();
        let listed = list_by_rows(solvers()[0].kernel, &Matrix::full(n), &());
        let listed = listed.unwrap();
        for board in listed.chunks(n).filter(|board| fixed_by(Symmetry::QUARTER_TURN, board)) {
            // A quarter turn keeps this board, and so do reflections once all have been put on it.
            turned.iter_mut().zip(board).for_each(|(row, column)| *row |= 1 << column);
            assert_agrees_with_the_oracle(&INDEXES[n], &Matrix::from_rows(turned.clone()).unwrap());
        }
        assert!(turned[0] != 0);
    }
}

#[test]
fn empty_boards_have_the_published_counts() {
    /// OEIS A002562, from n = 0.
    const UNIQUE: [u128; LARGEST_N + 1] = [1, 1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233];
    for (n, indexes) in INDEXES.iter().enumerate() {
        for index in indexes {
            assert_eq!(index.count_each(&[&Matrix::full(n)], &()).unwrap(), [TOTALS[n]]);
            assert_eq!(index.count_unique(&Matrix::full(n), TOTALS[n], &()), Ok(UNIQUE[n]));
            assert!(index.bytes() <= Index::most_bytes(n), "n = {n}");
        }
    }
}

#[test]
fn the_largest_indexes_agree_with_the_oracle_and_with_plans() {
    let solver = solvers()[0];
    for n in LARGEST_N + 1..=Index::MAX_N {
        let index = [solver.index(n, &()).unwrap().unwrap()];
        assert!(index[0].bytes() <= Index::most_bytes(n), "n = {n}");
        for seed in 0..4 {
            assert_agrees_with_the_oracle(&index, &sparse(n, 6, seed));
            assert_agrees_with_the_oracle(&index, &nearly_solved(n, 10, seed));
        }
        let open = sparse(n, 2 * n, 1);
        let planned = solver.count(&Plan::new(&open, Tally::All, PlanVersion::NEWEST), &());
        assert_eq!(index[0].count_each(&[&open], &()).unwrap(), [planned.unwrap().unwrap()]);
    }
}

#[test]
fn an_index_with_another_total_than_the_plans_is_not_trusted() {
    let index = &INDEXES[8][0];
    assert_eq!(
        [91, 92, 93].map(|total| index.agrees_with(total, &()).unwrap()),
        [false, true, false]
    );
}

#[test]
fn a_build_ticks_all_the_way() {
    let kernel = solvers()[0].kernel;
    // That is a tick for every thousand solutions that it keeps.
    let built =
        within_ticks(TOTALS[15] as u64 / 8000, &(), |pace| Index::unchecked(kernel, 15, pace));
    assert!(built.unwrap().is_none());
}
