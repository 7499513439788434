//! The parts of a count by colours that small boards would not reach on their own.

use std::convert::Infallible;

use proptest::prelude::*;

use super::class::{Placement, for_each_placement};
use super::counter::Tables;
use super::work::least_moment;
use super::{Cell, Colours, EVEN, Grid, ODD, Opening, Route, Run, Work};
use crate::board::{Matrix, Square};
use crate::solver::clock::Clock;
use crate::solver::kernel::{Kernel, LANES, Mask, Masks, dispatch};
use crate::solver::random::Random;
use crate::solver::residue::settle;
use crate::solver::term::Choice;
use crate::solver::tests::{matrices, nearly_solved, seeded};
use crate::solver::v2::Tiles;
use crate::solver::{Plan, PlanVersion, Solver, Tally, oracle};

const USUAL: Route =
    Route { listed: EVEN, memory: 1 << 30, ending_rows: None, counter_limit: u16::MAX };

fn colours(settled: Matrix) -> Colours {
    let grid = Grid::new(settled);
    Colours::new(Tiles::new(&grid), grid)
}

fn count(matrix: &Matrix, kernel: Kernel, route: Route) -> u128 {
    let Some(colours) = settle(matrix).map(colours) else { return 0 };
    let unit = |unit| colours.count(kernel, route, unit, &(), &Clock::default()).unwrap();
    (0..colours.units()).map(unit).sum()
}

fn routes() -> impl Strategy<Value = Route> {
    let (memory, limit) =
        (prop_oneof![0..20_000usize, Just(1 << 30)], prop_oneof![1..4u16, Just(u16::MAX)]);
    (0..2usize, memory, prop::option::of(0..=4usize), limit).prop_map(
        |(listed, memory, ending_rows, counter_limit)| Route {
            listed,
            memory,
            ending_rows,
            counter_limit,
        },
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_route_gives_the_oracles_count(matrix in matrices(11), route in routes()) {
        let expected = oracle::solutions(&matrix, Tally::All).len() as u128;
        for kernel in Kernel::available() {
            prop_assert_eq!(count(&matrix, kernel, route), expected, "on {}", kernel);
        }
    }

    #[test]
    fn the_widest_signatures_give_the_oracles_count(n in 29..=32usize, seed: u64, route in routes()) {
        let matrix = nearly_solved(n, 12, seed);
        let expected = oracle::solutions(&matrix, Tally::All).len() as u128;
        for kernel in Kernel::available() {
            prop_assert_eq!(count(&matrix, kernel, route), expected, "on {}", kernel);
        }
    }

    #[test]
    fn slicing_transposes_each_lanes_signatures(seed: u64, width in 0..=64u32) {
        let mut random = Random::new(seed, 0);
        let signatures: Vec<u64> = (0..100).map(|_| random.word()).collect();
        let starts: [u32; LANES] = std::array::from_fn(|_| random.below(93) as u32);
        for kernel in Kernel::available() {
            let mut holders = [Mask::ZERO; 64];
            dispatch!(kernel, |kernel| kernel.slice(&signatures, &starts, width, &mut holders));
            for (bit, holders) in holders[..width as usize].iter().enumerate() {
                let lane = |start: u32| (0..8).map(|at| (signatures[start as usize + at] >> bit & 1) << at).sum::<u64>() as u8;
                prop_assert_eq!(holders.0, starts.map(lane), "bit {} on {}", bit, kernel);
            }
        }
    }
}

#[test]
fn no_colour_of_a_solution_is_below_the_least_moment() {
    for n in 4..=10 {
        for columns in oracle::solutions(&Matrix::full(n), Tally::All) {
            let queens = (0..).zip(columns).map(|(row, column)| Square::new(row, column.into()));
            let black = Vec::from_iter(queens.filter(|queen| (queen.row + queen.column) % 2 == 0));
            let rows = black.iter().map(|queen| 1 << queen.row).sum();
            let moment: u32 =
                black.iter().map(|queen| (2 * queen.column).abs_diff(n as u32 - 1).pow(2)).sum();
            assert!(moment >= least_moment([rows, 0]), "{black:?}");
        }
    }
}

/// Boards with one row set and full blocks of long cells, whose weights have several bytes.
#[test]
fn row_sets_of_larger_boards_agree_with_the_join_of_halves() {
    for (n, odd_columns) in [(19, 0b010_1101_0011_0010_0110), (20, 0b1001_0110_1100_0101_1010)] {
        let mut matrix = Matrix::full(n);
        (0..n).for_each(|row| matrix.restrict(row, 0x5555_5555 << (odd_columns >> row & 1)));
        let by_halves = Plan::by(Choice::Join, &matrix, Tally::All, PlanVersion::V1);
        let expected = Solver::new(None, 1 << 30).unwrap().count(&by_halves, &()).unwrap().unwrap();
        assert!(expected > 0);
        for kernel in Kernel::available() {
            for route in
                [USUAL, Route { listed: ODD, ending_rows: Some(3), counter_limit: 20, ..USUAL }]
            {
                assert_eq!(count(&matrix, kernel, route), expected, "n = {n} on {kernel}");
            }
        }
    }
}

#[test]
fn a_counter_that_fills_up_is_counted_again_wider() {
    // Eleven queens of one class on n = 32, with their columns given, have well over 2^16 placements.
    let mut grid = Grid::new(Matrix::full(32));
    grid.columns[EVEN].positions.retain(|column| column % 6 != 2);
    grid.columns[ODD].positions.clear();
    let light = [0x5145_1451, 0];
    // A heavy colour with no queens has one placement, so the count is that of the light colour.
    let cell = Cell { heavy: 0, moment: 0, mirrored: 1, rank: 0 };
    let runs = vec![Run { heavy: [0; 2], lights: vec![light], weight: 1, rank: 0 }];
    let work = Work { cells: [vec![cell], vec![cell]], runs, openings: [Opening::ANY; 2] };

    let mut expected = 0;
    let Ok(()) =
        for_each_placement(&grid.class(light[EVEN], EVEN), Placement::default(), &mut |_| {
            expected += 1;
            Ok::<_, Infallible>(())
        });
    assert!(expected > u16::MAX.into(), "{expected}");
    let colours = Colours { grid, ..colours(Matrix::full(4)) };
    for kernel in Kernel::available() {
        let count = colours.count_work(
            kernel,
            USUAL,
            &work,
            &(),
            [&Clock::default(); 2],
            &mut Tables::default(),
        );
        assert_eq!(count, Ok(expected), "on {kernel}");
    }
}

#[test]
fn the_pieces_of_a_unit_add_up_to_it() {
    // One row set with seven queens of a colour on odd columns, so that their program is split.
    let mut one_row_set = Matrix::full(26);
    (0..26).for_each(|row| one_row_set.restrict(row, 0x5555_5555 << (0x2b4_a9d2 >> row & 1)));
    for (matrix, unit) in [(Matrix::full(20), 100), (one_row_set, 0)] {
        let (colours, solver) = (colours(matrix), Solver::new(None, 1 << 30).unwrap());
        let shards = colours.shards_per_unit;
        let measure = |shard| colours.measure(&solver, unit * shards + shard, &()).unwrap()[0];
        let count = colours.count(solver.kernel, USUAL, unit as usize, &(), &Clock::default());
        assert!(shards > 20 && count != Ok(0), "{shards} shards");
        assert_eq!(Ok((0..shards).map(measure).sum::<f64>().round() as u128), count);
    }
}
