use proptest::prelude::*;

use super::{matrices, seeded, solvers};
use crate::board::{Constraints, Diagonal, Matrix, Problem, Square};
use crate::solver::random::Random;
use crate::solver::{Finder, Solver, Tally, oracle};

/// The board, if one is found, and whether the search is complete.
fn find(solver: &Solver, problem: &Problem, seed: u64) -> (Option<Vec<u32>>, bool) {
    let finder = Finder::new(problem.clone(), seed);
    let board = (0..finder.units()).find_map(|unit| solver.find(&finder, unit, &()).unwrap());
    assert!(board.as_ref().is_none_or(|board| problem.is_solved_by(board)));
    (board, finder.is_complete())
}

fn with_queens(n: u32, queens: Vec<Square>) -> Problem {
    Problem::new(n.into(), Constraints { queens, ..Constraints::default() }).unwrap()
}

/// `count` random queens of a solution.
pub fn known_queens(n: u32, count: usize, seed: u64) -> Vec<Square> {
    let board = find(&solvers()[0], &with_queens(n, Vec::new()), seed).0.unwrap();
    let mut queens: Vec<_> =
        (0..).zip(board).map(|(row, column)| Square::new(row, column)).collect();
    Random::new(seed, 0).shuffle(&mut queens);
    queens.truncate(count);
    queens
}

#[test]
fn every_empty_board_but_two_has_a_solution() {
    for n in (0..=150).chain([1000, 100_000]) {
        let (board, is_complete) = find(&solvers()[0], &with_queens(n, Vec::new()), n.into());
        assert_eq!((board.is_some(), is_complete), (n != 2 && n != 3, n <= 64), "n = {n}");
    }
}

#[test]
fn seeds_choose_different_boards() {
    for n in [12, 30, 200] {
        let [a, b] = [1, 2].map(|seed| find(&solvers()[0], &with_queens(n, Vec::new()), seed).0);
        assert_ne!(a, b);
    }
}

#[test]
fn half_of_a_large_board_is_completed() {
    let (mut random, mut queens) = (Random::new(1, 0), Vec::new());
    while queens.len() < 500 {
        queens.push(Square::new(random.below(1000) as u32, random.below(1000) as u32));
        if with_queens(1000, queens.clone()).attacking_pair().is_some() {
            queens.pop();
        }
    }
    assert!(find(&solvers()[0], &with_queens(1000, queens), 0).0.is_some());
}

#[test]
fn a_large_board_with_few_free_rows_is_decided_exactly() {
    let queens = known_queens(2500, 2485, 1);
    let mut constraints = Constraints { queens, ..Constraints::default() };
    // Block a free square of each solution, until none is left.
    for solutions in 0.. {
        let (board, is_complete) =
            find(&solvers()[0], &Problem::new(2500, constraints.clone()).unwrap(), 0);
        assert!(is_complete);
        let Some(board) = board else { return assert!(solutions > 0) };
        let mut squares = (0..).zip(board).map(|(row, column)| Square::new(row, column));
        constraints.blocked.extend(squares.find(|square| !constraints.queens.contains(square)));
    }
}

#[test]
fn plain_contradictions_are_impossible_at_any_size() {
    let queen = Square::new(7, 9);
    let contradictions = [
        Constraints { queens: vec![queen, Square::new(107, 109)], ..Constraints::default() },
        Constraints { queens: vec![queen], blocked: vec![queen], ..Constraints::default() },
        Constraints {
            queens: vec![queen],
            excluded_diagonals: vec![Diagonal::Difference(-2)],
            ..Constraints::default()
        },
        Constraints {
            blocked: (0..500).map(|row| Square::new(row, 3)).collect(),
            ..Constraints::default()
        },
    ];
    for constraints in contradictions {
        assert_eq!(find(&solvers()[0], &Problem::new(500, constraints).unwrap(), 0), (None, true));
    }
}

#[test]
fn local_search_that_gives_up_proves_nothing() {
    // Two rows are left one and the same column.
    let blocked =
        (0..2).flat_map(|row| (1..70).map(move |column| Square::new(row, column))).collect();
    let problem = Problem::new(70, Constraints { blocked, ..Constraints::default() }).unwrap();
    assert_eq!(find(&solvers()[0], &problem, 0), (None, false));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_kernel_finds_the_same_board_just_when_there_is_one(matrix in matrices(10), seed: u64) {
        let blocked = Matrix::full(matrix.n()).squares().filter(|&square| !matrix.is_open(square)).collect();
        let problem = Problem::new(matrix.n() as i64, Constraints { blocked, ..Constraints::default() }).unwrap();
        let found = find(&solvers()[0], &problem, seed);
        prop_assert_eq!((found.0.is_none(), found.1), (oracle::solutions(&matrix, Tally::All).is_empty(), true));
        for solver in solvers() {
            prop_assert_eq!(&find(&solver, &problem, seed), &found);
        }
    }
}
