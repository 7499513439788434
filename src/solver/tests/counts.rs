use std::cell::Cell;

use proptest::prelude::*;
use sha2::{Digest, Sha256};

use super::finds::known_queens;
use super::{TOTALS, matrices, nearly_solved, seeded, solvers};
use crate::board::{Matrix, Square, Symmetry};
use crate::solver::planner::Choice;
use crate::solver::random::Random;
use crate::solver::{Pace, Plan, Solver, Stopped, Survey, Tally, oracle};

fn values(solver: &Solver, plan: &Plan) -> Vec<i128> {
    (0..plan.units()).map(|unit| solver.run(plan, unit, &()).unwrap()).collect()
}

#[test]
fn empty_boards_give_the_published_totals_on_every_kernel() {
    for solver in solvers() {
        for (n, &total) in TOTALS.iter().enumerate().take(18) {
            let plan = Plan::new(&Matrix::full(n), Tally::All);
            assert_eq!(solver.count(&plan, &()), Ok(Some(total)), "n = {n} on {}", solver.kernel());
        }
    }
}

#[test]
fn empty_boards_give_the_published_numbers_of_classes() {
    // OEIS A002562.
    let classes = [1, 1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233, 45752, 285053, 1846955];
    for (n, classes) in classes.into_iter().enumerate() {
        assert_eq!(
            solvers()[0].count(&Plan::new(&Matrix::full(n), Tally::Unique), &()),
            Ok(Some(classes))
        );
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_method_and_kernel_gives_the_oracles_count(matrix in matrices(10), unique: bool) {
        let tally = if unique { Tally::Unique } else { Tally::All };
        let expected = oracle::solutions(&matrix, tally).len() as u128;
        for choice in [Choice::Cheapest, Choice::Join, Choice::Search] {
            let plan = Plan::by(choice, &matrix, tally);
            for solver in solvers() {
                prop_assert_eq!(solver.count(&plan, &()), Ok(Some(expected)), "{:?} on {}", choice, solver.kernel());
            }
        }
    }

    #[test]
    fn the_eight_images_share_one_plan(matrix in matrices(9)) {
        let first = values(&solvers()[0], &Plan::new(&matrix, Tally::All));
        for symmetry in Symmetry::ALL {
            let plan = Plan::new(&matrix.transformed(symmetry), Tally::All);
            prop_assert_eq!(&values(&solvers()[0], &plan), &first);
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_join_agrees_with_the_search_by_either_route(matrix in matrices(13)) {
        let (solver, plan) = (solvers()[0], Plan::by(Choice::Join, &matrix, Tally::All));
        prop_assert_eq!(solver.count(&plan, &()), solver.count(&Plan::by(Choice::Search, &matrix, Tally::All), &()));
        prop_assert_eq!(values(&solver.second_opinion(), &plan), values(&solver, &plan));
    }

    #[test]
    fn large_boards_with_few_free_rows_give_the_oracles_count(n in 20..=64usize, free in 0..=13usize, seed: u64) {
        let matrix = nearly_solved(n, free, seed);
        let expected = oracle::solutions(&matrix, Tally::All).len() as u128;
        for (solver, choice) in solvers().into_iter().flat_map(|solver| [(solver, Choice::Join), (solver, Choice::Search)]) {
            prop_assert_eq!(solver.count(&Plan::by(choice, &matrix, Tally::All), &()), Ok(Some(expected)));
        }
    }
}

#[test]
fn the_widest_signatures_agree_with_the_search() {
    // One shard with few open squares, which lie on most diagonals of the largest boards.
    for n in [31usize, 32] {
        let mut queens = known_queens(n as u32, n, 1);
        queens.sort_unstable();
        let top: u64 = queens[..16].iter().map(|queen| 1 << queen.column).sum();
        let (mut shard, mut random) = (Matrix::full(n), Random::new(7, 0));
        for (row, queen) in queens.iter().enumerate() {
            let half = if row < 16 { top } else { !top };
            shard.restrict(
                row,
                half & random.word() & (random.word() | random.word()) | 1 << queen.column,
            );
        }
        let [joined, searched] =
            [Choice::Join, Choice::Search].map(|choice| Plan::for_drawing(choice, &shard));
        assert_eq!(joined.method(), "join");
        let expected = solvers()[0].count(&searched, &()).unwrap().unwrap();
        assert!(expected > 0);
        assert_eq!(solvers()[0].count(&joined, &()), Ok(Some(expected)));
    }
}

#[test]
fn a_budget_that_forces_splitting_changes_no_unit() {
    for (n, step) in [(16, 5), (17, 30)] {
        let plan = Plan::new(&Matrix::full(n), Tally::All);
        let (roomy, tight) = (solvers()[0], Solver::new(None, Solver::MIN_MEMORY).unwrap());
        for unit in (0..plan.units()).step_by(step) {
            assert_eq!(
                tight.run(&plan, unit, &()),
                roomy.run(&plan, unit, &()),
                "unit {unit} of n = {n}"
            );
        }
    }
}

#[test]
fn a_second_opinion_uses_another_kernel_where_there_is_one() {
    for solver in solvers() {
        assert_eq!(solver.second_opinion().kernel() != solver.kernel(), solvers().len() > 1);
    }
}

#[test]
fn spot_checks_agree_and_are_not_all_empty() {
    for n in [18, 25, 32] {
        let plan = Plan::new(&Matrix::full(n), Tally::All);
        let check = |seed: u32| {
            solvers()[0].spot_check(&plan, seed * (plan.units() / 40), seed.into(), &()).unwrap()
        };
        let checks: Vec<_> = (0..40).map(check).collect();
        assert!(checks.iter().all(|check| check.solver == check.backtracking));
        assert!(checks.iter().filter(|check| check.backtracking > 0).count() >= 20, "n = {n}");
    }
}

struct StopAfter(Cell<u32>);

impl Pace for StopAfter {
    fn tick(&self) -> Result<(), Stopped> {
        self.0.set(self.0.get().checked_sub(1).ok_or(Stopped)?);
        Ok(())
    }
}

#[test]
fn units_of_the_largest_boards_stop_when_asked() {
    let solver = Solver::new(None, 64 << 20).unwrap();
    for matrix in [Matrix::full(32), Matrix::full(64).with_queen(Square::new(3, 5))] {
        let plan = Plan::new(&matrix, Tally::All);
        assert!(plan.units() <= 1 << 20);
        assert_eq!(solver.run(&plan, plan.units() / 2, &StopAfter(Cell::new(100))), Err(Stopped));
    }
}

#[test]
fn an_impossible_sum_is_no_total() {
    let plan = Plan::new(&Matrix::full(8), Tally::Unique);
    assert_eq!([-8, 95, 96].map(|sum| plan.total(sum)), [None, None, Some(12)]);
}

#[test]
fn intervals_hold_the_total_about_19_times_in_20() {
    let solver = solvers()[0];
    let holds = |&seed: &u64| {
        let survey = Survey::new(Plan::new(&Matrix::full(14), Tally::All), seed);
        let sample: Vec<_> =
            (0..100).map(|index| solver.measure(&survey, index, &()).unwrap()).collect();
        let count = survey.estimate(&sample).count;
        (count.low..=count.high).contains(&(TOTALS[14] as f64))
    };
    assert!((180..=198).contains(&(0..200).filter(holds).count()));
}

#[test]
fn a_sample_of_every_shard_is_exact() {
    for n in [3, 8, 13] {
        let survey = Survey::new(Plan::new(&Matrix::full(n), Tally::All), 5);
        let sample: Vec<_> = (0..survey.shards())
            .map(|index| solvers()[0].measure(&survey, index, &()).unwrap())
            .collect();
        let count = survey.estimate(&sample).count;
        assert_eq!([count.low, count.value, count.high], [TOTALS[n] as f64; 3]);
    }
}

/// Stored checkpoints and parts rest on this. If it fails, the change needs a new plan version.
#[test]
fn plan_version_1_keeps_its_numbering() {
    let mut one_blocked = Matrix::full(14);
    one_blocked.block(Square::new(2, 5));
    let small = (0..=16)
        .map(Matrix::full)
        .chain([one_blocked, Matrix::full(15).with_queen(Square::new(0, 0))]);
    let constrained = [(24, 15), (32, 18), (50, 22)].map(|(n, free)| {
        let mut matrix = Matrix::full(n);
        (0..n - free).for_each(|queen| {
            matrix.place(Square::new(queen as u32, (2 * queen + 1) as u32 % (n as u32 | 1)))
        });
        matrix
    });
    let mut record = String::new();
    for (matrix, tally) in small
        .chain(constrained)
        .flat_map(|matrix| [(matrix.clone(), Tally::All), (matrix, Tally::Unique)])
    {
        record += &format!("{:?}", values(&solvers()[0], &Plan::new(&matrix, tally)));
    }
    for n in 17..=32 {
        let plan = Plan::new(&Matrix::full(n), Tally::All);
        let (term, unit) = plan.unit(plan.units() / 3).unwrap();
        let piece = term.random_piece(unit, &mut Random::new(0, 0));
        record += &format!("{} {} {:?}", plan.units(), plan.shards(), piece.rows());
    }
    assert_eq!(hex::encode(&Sha256::digest(record)[..8]), "f08401cefb4efcda");
}
