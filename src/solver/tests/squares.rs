//! Heat maps have the oracle's count for every square, by each method and on every kernel.

use std::cell::Cell;

use proptest::prelude::*;

use super::{matrices, nearly_solved, seeded, solvers, sparse, sparse_matrices};
use crate::board::{Matrix, Square};
use crate::solver::plan::term::Choice;
use crate::solver::residue::{Residue, settle};
use crate::solver::runtime::random::Random;
use crate::solver::{
    Pace, Plan, PlanVersion, Solver, SquareCounts, SquarePlan, Stopped, Tally, oracle,
};

const CHOICES: [Choice; 4] = [Choice::Cheapest, Choice::Search, Choice::Halves, Choice::Colours];

fn oracles_map(matrix: &Matrix) -> SquareCounts {
    let mut map = SquareCounts::new(matrix.n());
    for board in oracle::solutions(matrix, Tally::All) {
        map.total += 1;
        for (row, column) in (0..).zip(board) {
            map.add(Square::new(row, column.into()), 1);
        }
    }
    map
}

fn sum_of_units(solver: &Solver, plan: &SquarePlan, n: usize) -> SquareCounts {
    let mut sum = SquareCounts::new(n);
    for unit in 0..plan.plan().units() {
        sum.add_all(&solver.count_by_square(plan, unit, &()).unwrap());
    }
    sum
}

/// Checks the heat map of `matrix` by each of `choices` on every kernel, with so much `memory`.
fn check_within(memory: usize, choices: &[Choice], matrix: &Matrix) {
    let expected = oracles_map(matrix);
    for &choice in choices {
        let plan = SquarePlan::by(choice, matrix);
        for solver in solvers() {
            let solver = Solver { memory, ..solver };
            let map = plan.heat_map(&sum_of_units(&solver, &plan, matrix.n()));
            assert_eq!(map.as_ref(), Some(&expected), "{choice:?} with {solver:?}");
        }
    }
}

fn check(matrix: &Matrix) {
    check_within(1 << 30, &CHOICES, matrix);
}

fn with_queens(n: usize, queens: &[(u32, u32)]) -> Matrix {
    let mut matrix = Matrix::full(n);
    for &(row, column) in queens {
        matrix.place(Square::new(row, column));
    }
    matrix
}

/// Boards without some random diagonals of both directions.
fn without_diagonals() -> impl Strategy<Value = Matrix> {
    (4..=11usize, 1..6usize, any::<u64>()).prop_map(|(n, diagonals, seed)| {
        let mut random = Random::new(seed, 0);
        let mut matrix = Matrix::full(n);
        for _ in 0..diagonals {
            let is_sum = random.below(2) == 0;
            let diagonal = random.below(2 * n - 1) as u32;
            for square in Matrix::full(n).squares() {
                let across = if is_sum { square.column } else { n as u32 - 1 - square.column };
                if square.row + across == diagonal {
                    matrix.block(square);
                }
            }
        }
        matrix
    })
}

#[test]
fn squares_of_empty_boards_have_the_oracles_counts() {
    (0..=13).for_each(|n| check(&Matrix::full(n)));
}

#[test]
fn squares_of_boards_without_a_solution_or_a_choice_have_the_oracles_counts() {
    check(&Matrix::closed(5));
    check(&with_queens(8, &[(0, 0), (3, 3)]));
    check(&with_queens(6, &[(0, 0)]));
    check(&with_queens(4, &[(0, 1)]));
    check(&nearly_solved(64, 0, 1));
}

#[test]
fn each_choice_is_counted_by_its_own_method() {
    let matrix = with_queens(11, &[(2, 5)]);
    let methods = CHOICES.map(|choice| SquarePlan::by(choice, &matrix).plan().method());
    assert_eq!(methods[1..], ["search", "join", "colours"]);
}

#[test]
fn a_join_with_little_memory_splits_its_tables_and_its_lists() {
    // A table may then have 37 placements, and a list 102.
    for matrix in [Matrix::full(12), with_queens(13, &[(4, 1)])] {
        check_within(16 << 10, &[Choice::Halves], &matrix);
    }
}

#[test]
fn the_search_maps_boards_with_more_free_rows_than_a_join_takes() {
    for (seed, n) in (0..).zip([36, 39, 40]) {
        // Each row has the squares of two solutions open, and some others.
        let boards = [sparse(n, 1, seed), nearly_solved(n, 0, seed), nearly_solved(n, 0, seed + 9)];
        let open = |row: usize| boards.iter().fold(0, |open, board| open | board.rows()[row]);
        let matrix = Matrix::from_rows((0..n).map(open).collect()).unwrap();
        assert!(Residue::of(&settle(&matrix).unwrap()).size() > 32);
        check_within(1 << 30, &[Choice::Cheapest, Choice::Search, Choice::Halves], &matrix);
    }
}

#[test]
fn the_squares_of_a_board_too_large_for_the_oracle_have_their_own_counts() {
    let matrix = with_queens(20, &[(4, 8), (3, 10), (18, 5), (11, 19), (15, 0)]);
    let solver = solvers()[0];
    let plan = SquarePlan::by(Choice::Halves, &matrix);
    let map = plan.heat_map(&sum_of_units(&solver, &plan, 20)).unwrap();
    for square in matrix.squares().step_by(7) {
        let plan = Plan::new(&matrix.with_queen(square), Tally::All, PlanVersion::NEWEST);
        assert_eq!(solver.count(&plan, &()), Ok(Some(map.get(square))), "{square:?}");
    }
}

#[test]
fn a_sum_with_a_wrong_square_or_a_wrong_total_is_no_heat_map() {
    let matrix = with_queens(9, &[(1, 2)]);
    let plan = SquarePlan::new(&matrix);
    let sum = sum_of_units(&solvers()[0], &plan, 9);
    assert!(plan.heat_map(&sum).is_some());
    let mut wrong_square = sum.clone();
    wrong_square.add(Square::new(8, 8), 1);
    assert_eq!(plan.heat_map(&wrong_square), None);
    let mut wrong_total = sum;
    wrong_total.total += 1;
    assert_eq!(plan.heat_map(&wrong_total), None);
}

#[test]
fn a_pass_stops_in_the_middle_of_a_unit() {
    /// Stops the work once it has ticked so often.
    struct Ticks(Cell<u32>);

    impl Pace for Ticks {
        fn tick(&self) -> Result<(), Stopped> {
            self.0.set(self.0.get().checked_sub(1).ok_or(Stopped)?);
            Ok(())
        }
    }

    for choice in [Choice::Halves, Choice::Search] {
        let plan = SquarePlan::by(choice, &with_queens(23, &[(3, 7)]));
        let pace = Ticks(Cell::new(20));
        let unit = plan.plan().units() / 2;
        assert_eq!(solvers()[0].count_by_square(&plan, unit, &pace), Err(Stopped), "{choice:?}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn squares_of_constrained_boards_have_the_oracles_counts(matrix in matrices(11)) {
        check(&matrix);
    }

    #[test]
    fn squares_of_boards_without_some_diagonals_have_the_oracles_counts(
        matrix in without_diagonals(),
    ) {
        check(&matrix);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn squares_have_the_oracles_counts_with_little_memory(matrix in matrices(9)) {
        check_within(4 << 10, &[Choice::Halves], &matrix);
        check_within(Solver::MIN_MEMORY, &[Choice::Colours], &matrix);
    }

    #[test]
    fn squares_of_sparse_boards_have_the_oracles_counts(matrix in sparse_matrices(12..18, 4..8)) {
        check_within(1 << 30, &[Choice::Cheapest, Choice::Search, Choice::Halves], &matrix);
    }

    /// Their halves share more diagonals than a word of the join has bits for.
    #[test]
    fn squares_of_large_boards_with_few_free_rows_have_the_oracles_counts(
        n in 20..=64usize,
        free in 6..=14usize,
        seed: u64,
    ) {
        let matrix = nearly_solved(n, free, seed);
        check_within(1 << 30, &[Choice::Cheapest, Choice::Search, Choice::Halves], &matrix);
    }
}
