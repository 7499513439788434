//! Clause learning against the oracle, and against the bit-parallel search on harder boards.

use proptest::prelude::*;

use super::{Learning, luby};
use crate::board::{Constraints, Matrix, Problem};
use crate::solver::count::search::{Path, Search};
use crate::solver::kernel::Kernel;
use crate::solver::matching::Graph;
use crate::solver::residue::Residue;
use crate::solver::runtime::pace::Ticker;
use crate::solver::runtime::random::Random;
use crate::solver::tests::{matrices, seeded, sparse, sparse_matrices};
use crate::solver::{Tally, oracle};

/// Whether it finds a board, which must then be a solution.
fn finds(matrix: &Matrix, seed: u64) -> bool {
    let graph = Graph::of(matrix.n() as u32, &Residue::whole(matrix));
    let found = Learning::solve(&graph, Random::new(seed, 0), &Ticker::new(&())).unwrap();
    let Some(queens) = found else { return false };
    assert!(queens.len() == matrix.n() && queens.iter().all(|&queen| matrix.is_open(queen)));
    let board =
        Problem::new(matrix.n() as i64, Constraints { queens, ..Constraints::default() }).unwrap();
    assert_eq!((board.constraints().queens.len(), board.attacking_pair()), (matrix.n(), None));
    true
}

#[test]
fn episodes_grow_by_lubys_sequence() {
    assert_eq!(Vec::from_iter((1..=15).map(luby)), [1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 1, 1, 2, 4, 8]);
}

/// These boards are on the edge of having a solution, so they take many dead ends and restarts.
#[test]
fn it_agrees_with_backtracking_on_hard_boards() {
    let mut solvable = 0;
    for seed in 0..60 {
        let matrix = sparse(30 + seed as usize % 12, 7, seed);
        let search = Search::new(&Residue::whole(&matrix));
        let has_board =
            |path: &Path| search.nth(Kernel::available()[0], path, 0, &()).unwrap().is_some();
        let is_solvable = search.subtrees(1).iter().any(has_board);
        assert_eq!(finds(&matrix, seed), is_solvable, "seed {seed}");
        solvable += usize::from(is_solvable);
    }
    assert!((10..50).contains(&solvable), "{solvable}");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn it_finds_a_board_just_when_the_oracle_does(
        matrix in prop_oneof![matrices(9), sparse_matrices(8..17, 4..9)],
        seed: u64
    ) {
        prop_assert_eq!(finds(&matrix, seed), !oracle::solutions(&matrix, Tally::All).is_empty());
    }
}
