//! The public Rust calls, as another crate sees them. The counts are from OEIS A000170 and A002562.

use nqueens::{Outcome, Problem, count, count_unique, find, solutions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Every way to go on from `board` with queens on squares that are `open`, in order.
fn naive(n: u32, open: &dyn Fn(u32, u32) -> bool, board: &[u32]) -> Vec<Vec<u32>> {
    let row = board.len() as u32;
    if row == n {
        return vec![board.to_vec()];
    }
    let is_safe = |at: u32| (0..).zip(board).all(|(r, &c)| c != at && c.abs_diff(at) != row - r);
    let columns = (0..n).filter(|&column| open(row, column) && is_safe(column));
    columns.flat_map(|column| naive(n, open, &[board, &[column]].concat())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn every_call_agrees_with_a_naive_search(n in 1..11u32, picks: [(u8, u8); 4], seed: u64) {
        let [queen, blocked, on_sum, on_difference] =
            picks.map(|(row, column)| (u32::from(row) % n, u32::from(column) % n));
        let sum = on_sum.0 + on_sum.1;
        let difference = on_difference.0 as i32 - on_difference.1 as i32;
        let problem = Problem::new(n)?
            .with_queen(queen.0, queen.1)?
            .with_blocked(blocked.0, blocked.1)?
            .with_excluded_sum(sum)?
            .with_excluded_difference(difference)?;
        let open = |row: u32, column: u32| {
            (row != queen.0 || column == queen.1)
                && (row, column) != blocked
                && row + column != sum
                && row as i32 - column as i32 != difference
        };
        let expected = naive(n, &open, &[]);
        prop_assert_eq!(count(&problem)?, expected.len() as u128);
        prop_assert_eq!(&Vec::from_iter(solutions(&problem)?), &expected);
        match find(&problem, seed)? {
            Outcome::Found(board) => prop_assert!(expected.contains(&board)),
            other => prop_assert!(other == Outcome::Impossible && expected.is_empty()),
        }
    }
}

#[test]
fn empty_boards_have_the_published_counts() {
    for (n, all, unique) in [(0, 1, 1), (1, 1, 1), (3, 0, 0), (16, 14_772_512, 1_846_955)] {
        let problem = Problem::new(n).unwrap();
        assert_eq!((count(&problem), count_unique(&problem)), (Ok(all), Ok(unique)));
    }
    assert_eq!(Vec::from_iter(solutions(&Problem::new(0).unwrap()).unwrap()), [[0u32; 0]]);
}

#[test]
fn many_boards_come_once_each_and_in_order() {
    let problem = Problem::new(14).unwrap();
    let boards = Vec::from_iter(solutions(&problem).unwrap());
    assert_eq!(boards.len(), 365_596);
    assert!(boards.is_sorted_by(|a, b| a < b) && boards.iter().all(|it| problem.is_solved_by(it)));
}

#[test]
fn the_first_boards_come_without_the_rest() {
    let problem = Problem::new(24).unwrap();
    assert_eq!(
        solutions(&problem).unwrap().take(3).filter(|it| problem.is_solved_by(it)).count(),
        3
    );
}

#[test]
fn a_seed_finds_the_same_board_on_any_number_of_threads() {
    let problem = Problem::new(30).unwrap().with_queen(3, 9).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| find(&problem, 5).unwrap())
    };
    assert!(matches!(on(1), Outcome::Found(_)));
    assert_eq!(on(1), on(4));
}

#[test]
fn bad_input_is_named() {
    let board = |n| Problem::new(n).unwrap();
    for (error, cause) in [
        (Problem::new(1_000_001).unwrap_err(), "n is 1000001, but must be from 0 to 1000000"),
        (board(8).with_blocked(0, 8).unwrap_err(), "column is 8, but must be from 0 to 7"),
        (board(8).with_excluded_sum(15).unwrap_err(), "sum is 15, but must be from 0 to 14"),
        (board(8).with_excluded_difference(-8).unwrap_err(), "must be from -7 to 7"),
        (board(0).with_queen(0, 0).unwrap_err(), "has no squares"),
        (count(&board(33)).unwrap_err(), "n is 33, but must be from 0 to 32"),
        (solutions(&board(65).with_queen(0, 0).unwrap()).unwrap_err(), "from 0 to 64"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
