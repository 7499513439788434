//! Draws are uniform, and depend on the seed and their number alone.

use std::ops::Range;

use proptest::prelude::*;

use super::{matrices, seeded, solvers};
use crate::board::{Matrix, Square};
use crate::solver::plan::term::Choice;
use crate::solver::runtime::random::Random;
use crate::solver::{Block, Draws, Plan, PlanVersion, Sampler, Solver, Tally, Weights, oracle};

const METHODS: [Choice; 3] = [Choice::Colours, Choice::Halves, Choice::Search];

/// Counts every shard of `matrix` by the method of `choice`.
fn weights(solver: &Solver, choice: Choice, matrix: &Matrix) -> Weights {
    let sampler = Sampler::by(choice, matrix);
    let weights = (0..sampler.plan().units())
        .map(|unit| solver.weigh(&sampler, unit, &()).unwrap())
        .collect();
    sampler.into_weights(weights)
}

/// The draws with these `numbers`, made together.
fn draws(
    solver: &Solver,
    weights: &Weights,
    n: usize,
    seed: u64,
    numbers: Range<u64>,
) -> Vec<Vec<u8>> {
    let block = |first: u64| Block::new(weights, seed, first..numbers.end.min(first + 1000), &());
    let blocks = numbers.clone().step_by(1000).flat_map(block).collect();
    let draws = Draws::new(weights, n, seed, blocks);
    (0..draws.groups()).for_each(|group| solver.draw(weights, &draws, group, &()).unwrap());
    let mut boards = Vec::new();
    for (count, packed) in draws.take_boards() {
        boards.extend((0..count).map(|at| packed[at * n..][..n].to_vec()));
    }
    boards
}

#[test]
fn all_methods_draw_uniformly() {
    let solver = solvers()[0];
    let centred = Matrix::full(9).with_queen(Square::new(4, 4));
    for matrix in [Matrix::full(8), Matrix::full(7), Matrix::full(10), centred] {
        let boards = oracle::solutions(&matrix, Tally::All);
        for choice in METHODS {
            let drawn =
                draws(&solver, &weights(&solver, choice, &matrix), matrix.n(), 1, 0..100_000);
            let drawn =
                Vec::from_iter(drawn.iter().map(|board| boards.binary_search(board).unwrap()));
            oracle::assert_uniform(&drawn, boards.len());
        }
    }
}

#[test]
fn a_draw_is_the_same_alone_and_among_others() {
    let solver = solvers()[0];
    for choice in METHODS {
        let weights = weights(&solver, choice, &Matrix::full(9));
        let together = draws(&solver, &weights, 9, 5, 0..40_000);
        for number in (0..40_000).step_by(397) {
            assert_eq!(
                draws(&solver, &weights, 9, 5, number..number + 1)[0],
                together[number as usize]
            );
        }
    }
}

#[test]
fn colours_draw_uniformly_under_every_kind_of_constraint() {
    let solver = solvers()[0];
    let blocked = |n: usize, is_blocked: fn(u32, u32) -> bool| {
        let mut matrix = Matrix::full(n);
        let squares = Vec::from_iter(matrix.squares().filter(|it| is_blocked(it.row, it.column)));
        squares.into_iter().for_each(|square| matrix.block(square));
        matrix
    };
    let matrices = [
        Matrix::full(12).with_queen(Square::new(1, 4)),
        blocked(11, |row, column| (3 * row + column * column) % 7 == 0),
        blocked(10, |row, column| row == column || row + column == 9),
        blocked(11, |row, column| row < 3 && column.abs_diff(5) == 2),
        blocked(12, |row, column| row + column == 7).with_queen(Square::new(9, 9)),
    ];
    for matrix in matrices {
        let boards = oracle::solutions(&matrix, Tally::All);
        let weights = weights(&solver, Choice::Colours, &matrix);
        assert_eq!(weights.plan().method(), "colours");
        let drawn = draws(&solver, &weights, matrix.n(), 1, 0..200_000);
        let drawn = Vec::from_iter(drawn.iter().map(|board| boards.binary_search(board).unwrap()));
        oracle::assert_uniform(&drawn, boards.len());
    }
}

/// The weights of the empty board `n`, as if only its `unit` had solutions.
fn weights_of_one_unit(solver: &Solver, n: usize, unit: usize) -> Weights {
    let sampler = Sampler::new(&Matrix::full(n));
    let mut units = vec![Vec::new(); sampler.plan().units() as usize];
    units[unit] = solver.weigh(&sampler, unit as u32, &()).unwrap();
    sampler.into_weights(units)
}

#[test]
fn segments_that_are_opened_together_draw_as_they_do_alone_on_any_kernel_and_memory() {
    // The cells of n = 20 take several blocks.
    for n in [17, 20] {
        let solver = solvers()[0];
        let weights = weights_of_one_unit(&solver, n, 0);
        let together = draws(&solver, &weights, n, 5, 0..1000);
        for number in (0..1000).step_by(37) {
            let alone = draws(&solver, &weights, n, 5, number..number + 1);
            assert_eq!(alone[0], together[number as usize]);
        }
        let cramped = Solver { memory: Solver::MIN_MEMORY, ..solver };
        for other in solvers().into_iter().chain([cramped]) {
            assert_eq!(draws(&other, &weights, n, 5, 0..100), together[..100]);
        }
    }
}

/// Caches hold samples that were drawn so. If this fails, they must no longer be served.
#[test]
fn a_seed_keeps_the_boards_that_it_draws_by_colours() {
    let solver = solvers()[0];
    let drawn = |n| draws(&solver, &weights_of_one_unit(&solver, n, 0), n, 7, 0..1).remove(0);
    assert_eq!(drawn(17), [9, 7, 13, 2, 14, 1, 10, 15, 6, 3, 0, 16, 12, 4, 11, 8, 5]);
    assert_eq!(drawn(20), [7, 0, 2, 15, 10, 16, 3, 12, 4, 13, 5, 19, 1, 14, 6, 18, 9, 11, 8, 17]);
}

#[test]
fn a_board_is_drawn_by_colours_if_it_is_counted_by_them() {
    let with_a_queen = Matrix::full(19).with_queen(Square::new(2, 5));
    for matrix in (15..=20).map(Matrix::full).chain([with_a_queen]) {
        let counted = Plan::new(&matrix, Tally::All, PlanVersion::V2);
        assert_eq!(Sampler::new(&matrix).plan().method(), counted.method());
    }
}

#[test]
fn a_board_too_wide_to_list_by_rows_is_drawn_by_pairs() {
    let solver = solvers()[0];
    let mut matrix = Matrix::full(33);
    // These are all but the top ten rows of a solution.
    let columns =
        [8, 22, 31, 27, 30, 12, 7, 19, 1, 13, 26, 9, 2, 15, 17, 14, 25, 32, 28, 0, 20, 18, 10];
    (10..).zip(columns).for_each(|(row, column)| matrix.place(Square::new(row, column)));
    let boards = oracle::solutions(&matrix, Tally::All);
    let weights = weights(&solver, Choice::Halves, &matrix);
    assert_eq!(weights.plan().method(), "join");
    let drawn = draws(&solver, &weights, 33, 1, 0..2000);
    let drawn = Vec::from_iter(drawn.iter().map(|board| boards.binary_search(board).unwrap()));
    oracle::assert_uniform(&drawn, boards.len());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_kernel_draws_the_same_solutions(
        matrix in matrices(10),
        seed: u64,
        method in 0..METHODS.len()
    ) {
        let boards = oracle::solutions(&matrix, Tally::All);
        let drawn = |solver: &Solver| {
            let weights = weights(solver, METHODS[method], &matrix);
            assert_eq!(weights.total(), boards.len() as u128);
            draws(solver, &weights, matrix.n(), seed, 0..boards.len().min(8) as u64)
        };
        let all: Vec<Vec<_>> = solvers().iter().map(drawn).collect();
        prop_assert!(all[0].iter().all(|board| boards.contains(board)));
        prop_assert!(all.iter().all(|draws| *draws == all[0]));
    }
}

#[test]
fn the_first_and_last_solution_of_each_shard_lead_to_it() {
    let mut random = Random::new(1, 0);
    for bound in [2, 10, 5000, 1 << 100] {
        // Half of the shards are empty.
        let counts =
            Vec::from_iter((0..3000).map(|_| random.below_wide(2) * random.below_wide(bound)));
        let weights = Sampler::new(&Matrix::full(4)).into_weights(vec![counts.clone()]);
        let mut before = 0;
        for (shard, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            assert_eq!([before, before + count - 1].map(|it| weights.shard_of(it)), [shard; 2]);
            before += count;
        }
    }
}

#[test]
fn large_boards_are_drawn_by_colours_with_each_square_as_often_as_it_is_used() {
    let solver = solvers()[0];
    let matrix = Matrix::full(14);
    let size = 20_000;
    assert_eq!(Sampler::new(&Matrix::full(20)).plan().method(), "colours");
    let weights = weights(&solver, Choice::Colours, &matrix);
    let mut seen = vec![0.0; 14 * 14];
    let mut used = vec![0.0; 14 * 14];
    let boards = oracle::solutions(&matrix, Tally::All);
    for (counts, boards) in
        [(&mut seen, &draws(&solver, &weights, 14, 3, 0..size)), (&mut used, &boards)]
    {
        for (row, &column) in boards.iter().flat_map(|board| board.iter().enumerate()) {
            counts[row * 14 + usize::from(column)] += size as f64 / boards.len() as f64;
        }
    }
    assert!(seen.iter().zip(used).all(|(seen, mean)| (seen - mean).abs() < 4.5 * f64::sqrt(mean)));
}
