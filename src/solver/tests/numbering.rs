//! Stored checkpoints and parts rest on the number and the value of every unit. If a test here
//! fails, the change needs a new plan version.

use sha2::{Digest, Sha256};

use super::{solvers, values};
use crate::board::{Matrix, Square};
use crate::solver::PlanVersion::{V1, V2};
use crate::solver::estimate::shards::shards_of;
use crate::solver::runtime::random::Random;
use crate::solver::{Plan, Solver, Tally};

#[test]
fn plan_version_1_keeps_its_numbering() {
    let mut one_blocked = Matrix::full(14);
    one_blocked.block(Square::new(2, 5));
    let small = (0..=16)
        .map(Matrix::full)
        .chain([one_blocked, Matrix::full(15).with_queen(Square::new(0, 0))]);
    let constrained = [(24, 15), (32, 18), (50, 22)].map(|(n, free)| {
        let mut matrix = Matrix::full(n);
        for row in 0..(n - free) as u32 {
            matrix.place(Square::new(row, (2 * row + 1) % (n as u32 | 1)));
        }
        matrix
    });
    let mut record = String::new();
    for matrix in small.chain(constrained) {
        for tally in [Tally::All, Tally::Unique] {
            record += &format!("{:?}", values(&solvers()[0], &Plan::new(&matrix, tally, V1)));
        }
    }
    // Units of larger boards take too long to count, so pin a shard that one of them has.
    for n in 17..=32 {
        let plan = Plan::new(&Matrix::full(n), Tally::All, V1);
        let (term, unit) = plan.unit(plan.units() / 3).unwrap();
        let board = term.random_board(unit, &mut Random::new(0, 0));
        let shards: u64 = plan.terms().iter().map(shards_of).sum();
        record += &format!("{} {shards} {:?}", plan.units(), board.rows());
    }
    assert_eq!(hex::encode(&Sha256::digest(record)[..8]), "f08401cefb4efcda");
}

#[test]
fn plan_version_2_keeps_its_numbering() {
    let with = |n: usize, queens: &[(u32, u32)], blocked: &[(u32, u32)]| {
        let mut matrix = Matrix::full(n);
        queens.iter().for_each(|&(row, column)| matrix.place(Square::new(row, column)));
        blocked.iter().for_each(|&(row, column)| matrix.block(Square::new(row, column)));
        matrix
    };
    let diagonal: Vec<_> = (0..24).map(|at| (at, at)).collect();
    let constrained = |n: usize| {
        [
            with(n, &[(0, 0)], &[]),
            with(n, &[(n as u32 / 2, n as u32 / 2)], &[]),
            with(n, &[(1, 4), (6, 2)], &[]),
            with(n, &[], &[(2, 5)]),
            with(n, &[], &diagonal[..n]),
        ]
    };
    let mut record = String::new();
    for matrix in (0..=18).map(Matrix::full).chain(constrained(16)).chain(constrained(17)) {
        record += &format!("{:?}", values(&solvers()[0], &Plan::new(&matrix, Tally::All, V2)));
    }
    record +=
        &format!("{:?}", values(&solvers()[0], &Plan::new(&Matrix::full(17), Tally::Unique, V2)));
    // Units of larger boards take too long to count, so pin a row set that each one has.
    for matrix in (19..=32).map(Matrix::full).chain(constrained(23)).chain(constrained(24)) {
        let plan = Plan::new(&matrix, Tally::All, V2);
        for unit in [0, plan.units() / 3, plan.units() - 1] {
            let (term, unit) = plan.unit(unit).unwrap();
            let board = term.random_board(unit, &mut Random::new(0, 0));
            record += &format!("{} {} {unit} {:?}", plan.units(), term.weight, board.rows());
        }
    }
    assert_eq!(hex::encode(&Sha256::digest(record)[..8]), "e41be9834220e9e3");
}

/// Asserts that `unit` of the empty board of size `n` has this `value` in plan version 2.
fn assert_value(n: usize, unit: u32, value: i128) {
    let plan = Plan::new(&Matrix::full(n), Tally::All, V2);
    let solver = Solver::new(None, 1 << 30).unwrap();
    assert_eq!(solver.run(&plan, unit, &()), Ok(value), "unit {unit} of n = {n}");
}

/// These values were counted with release 0.2.0. They are among the shortest units of their boards.
#[test]
fn units_of_large_boards_keep_their_values() {
    assert_value(27, 68_296, 4_528_570_108);
    assert_value(28, 160_799, 3_492_424);
    assert_value(29, 845_889, 990_801_936);
    assert_value(30, 518_599, 600_486_000);
}

/// These values were counted with release 0.2.0.
#[test]
#[ignore = "takes a minute"]
fn longer_units_of_the_largest_boards_keep_their_values() {
    assert_value(29, 845_860, 112_894_939_820);
    assert_value(30, 518_200, 1_154_475_116_688);
}
