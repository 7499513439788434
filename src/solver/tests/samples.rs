use proptest::prelude::*;

use super::{matrices, seeded, solvers};
use crate::board::{Matrix, Square};
use crate::solver::term::Choice;
use crate::solver::{Sampler, Solver, Tally, Weights, oracle};

fn weights(solver: &Solver, choice: Choice, matrix: &Matrix) -> Weights {
    let sampler = Sampler::by(choice, matrix);
    let weights = (0..sampler.plan().units())
        .map(|unit| solver.weigh(&sampler, unit, &()).unwrap())
        .collect();
    sampler.into_weights(weights)
}

#[test]
fn both_methods_draw_uniformly() {
    let solver = solvers()[0];
    for matrix in [Matrix::full(8), Matrix::full(7), Matrix::full(9).with_queen(Square::new(4, 4))]
    {
        let boards = oracle::solutions(&matrix, Tally::All);
        for choice in [Choice::Join, Choice::Search] {
            let (weights, mut seen) = (weights(&solver, choice, &matrix), vec![0.0; boards.len()]);
            for index in 0..100 * boards.len() as u64 {
                seen[boards
                    .binary_search(&solver.draw(&weights, 1, index, &()).unwrap())
                    .unwrap()] += 1.0;
            }
            let chi_squared: f64 =
                seen.iter().map(|seen: &f64| (seen - 100.0).powi(2) / 100.0).sum();
            let freedom = (boards.len() - 1) as f64;
            assert!(
                (chi_squared - freedom).abs() < 3.5 * (2.0 * freedom).sqrt(),
                "{chi_squared} by {choice:?}"
            );
        }
    }
}

#[test]
fn draws_are_the_same_when_their_lists_do_not_fit_in_memory() {
    let roomy = solvers()[0];
    let weights = weights(&roomy, Choice::Join, &Matrix::full(12));
    // Room for five placements of each half.
    let tight = Solver { memory: 1000, ..roomy };
    for index in 0..50 {
        assert_eq!(tight.draw(&weights, 3, index, &()), roomy.draw(&weights, 3, index, &()));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_kernel_draws_the_same_solutions(matrix in matrices(10), seed: u64, joins: bool) {
        let boards = oracle::solutions(&matrix, Tally::All);
        let draws = |solver: &Solver| {
            let weights = weights(solver, if joins { Choice::Join } else { Choice::Search }, &matrix);
            assert_eq!(weights.total(), boards.len() as u128);
            (0..boards.len().min(8) as u64).map(|index| solver.draw(&weights, seed, index, &()).unwrap()).collect()
        };
        let all: Vec<Vec<_>> = solvers().iter().map(draws).collect();
        prop_assert!(all[0].iter().all(|board| boards.contains(board)));
        prop_assert!(all.iter().all(|draws| *draws == all[0]));
    }
}
