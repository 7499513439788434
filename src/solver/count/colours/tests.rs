//! Tests the count by colours against the plain count and the oracle, and reaches the parts of it
//! that small boards would not reach on their own.

use std::cmp::Ordering;
use std::convert::Infallible;

use proptest::prelude::*;

use super::classes::{Placement, class_rows, for_each_placement};
use super::plain::{self, Class};
use super::sliding::Sliding;
use super::{Tuning, measure, shards_per_unit};
use crate::board::{Matrix, Square};
use crate::solver::kernel::Kernel;
use crate::solver::plan::term::Choice;
use crate::solver::plan::v2::Tiles;
use crate::solver::plan::work::{
    Cell, Columns, EVEN, Grid, HEAVY, LIGHT, ODD, Rows, Segment, Tiling, Work, least_moment,
};
use crate::solver::residue::settle;
use crate::solver::runtime::clock::Clock;
use crate::solver::tests::{matrices, nearly_solved, seeded};
use crate::solver::{Plan, PlanVersion, Solver, Tally, oracle};

fn count_unit(tiles: &Tiles, unit: usize, kernel: Kernel, tuning: Tuning) -> u128 {
    super::count(kernel, tuning, tiles.grid(), &tiles.work(unit), &(), &Clock::default())
        .unwrap()
        .iter()
        .sum()
}

fn count(matrix: &Matrix, kernel: Kernel, tuning: Tuning) -> u128 {
    let Some(tiles) = settle(matrix).map(Grid::new).map(Tiles::new) else { return 0 };
    (0..tiles.units()).map(|unit| count_unit(&tiles, unit, kernel, tuning)).sum()
}

/// The solutions that `segment` stands for, as the plain count gives them: the product of the two
/// colours' placements, summed over its row sets and over the column sets of `work`.
fn plain_count_of_segment(grid: &Grid, work: &Work, segment: &Segment) -> u128 {
    let placements = |rows: Rows, columns: [Columns; 2]| {
        let classes = [EVEN, ODD].map(|parity| Class {
            rows: rows[parity],
            columns: grid.columns[parity].on_board(columns[parity]),
        });
        plain::placements(&grid.matrix, classes)
    };
    let mut solutions = 0;
    for &light_rows in &segment.lights {
        let heavy_rows = segment.heavy_beside(light_rows, grid.free_rows());
        for even in &work.cells[EVEN] {
            for odd in &work.cells[ODD] {
                let heavy_columns = [even.heavy, odd.heavy];
                let light_columns =
                    [EVEN, ODD].map(|parity| heavy_columns[parity] ^ grid.columns[parity].all());
                let heavy = placements(heavy_rows, heavy_columns);
                let light = placements(light_rows, light_columns);
                let mirrored = u128::from(even.mirrored * odd.mirrored);
                let transposed = match segment.rank.cmp(&even.rank.min(odd.rank)) {
                    Ordering::Less => 2,
                    Ordering::Equal => 1,
                    Ordering::Greater => 0,
                };
                solutions += heavy * light * mirrored * transposed;
            }
        }
    }
    solutions * u128::from(segment.weight)
}

/// Checks each segment of each unit, on every kernel and by both routes.
fn assert_units_have_their_plain_counts(matrix: &Matrix) {
    let Some(tiles) = settle(matrix).map(Grid::new).map(Tiles::new) else { return };
    let grid = tiles.grid();
    for unit in 0..tiles.units() {
        let work = tiles.work(unit);
        let plain_count = |segment| plain_count_of_segment(grid, &work, segment);
        let expected = Vec::from_iter(work.segments.iter().map(plain_count));
        for kernel in Kernel::available() {
            for listed in [EVEN, ODD] {
                // Short endings leave rows for the sieve, even on a small board.
                let tuning = Tuning { listed, ending_rows: Some(2), ..Tuning::USUAL };
                let counts = super::count(kernel, tuning, grid, &work, &(), &Clock::default());
                assert_eq!(counts.unwrap(), expected, "unit {unit} of {matrix:?} on {kernel}");
            }
        }
    }
}

#[test]
fn the_plain_count_of_an_empty_board_is_the_oracles() {
    for n in 1..=9 {
        let matrix = Matrix::full(n);
        let expected = oracle::solutions(&matrix, Tally::All).len() as u128;
        assert_eq!(plain::count(&matrix), expected, "n = {n}");
    }
}

#[test]
fn each_unit_of_an_empty_board_has_its_plain_count() {
    for n in 1..=12 {
        assert_units_have_their_plain_counts(&Matrix::full(n));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_plain_count_of_a_constrained_board_is_the_oracles(matrix in matrices(8)) {
        let expected = oracle::solutions(&matrix, Tally::All).len() as u128;
        prop_assert_eq!(plain::count(&matrix), expected);
    }

    #[test]
    fn each_unit_of_a_constrained_board_has_its_plain_count(matrix in matrices(10)) {
        assert_units_have_their_plain_counts(&matrix);
    }
}

fn tunings() -> impl Strategy<Value = Tuning> {
    let memory = prop_oneof![0..20_000usize, Just(1 << 30)];
    let limit = prop_oneof![1..4u16, Just(u16::MAX)];
    (0..2usize, memory, prop::option::of(0..=4usize), limit).prop_map(
        |(listed, memory, ending_rows, counter_limit)| Tuning {
            listed,
            memory,
            ending_rows,
            counter_limit,
            ..Tuning::USUAL
        },
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_tuning_gives_the_oracles_count(matrix in matrices(11), tuning in tunings()) {
        let expected = oracle::solutions(&matrix, Tally::All).len() as u128;
        for kernel in Kernel::available() {
            prop_assert_eq!(count(&matrix, kernel, tuning), expected, "on {}", kernel);
        }
    }

    #[test]
    fn the_widest_signatures_give_the_oracles_count(n in 29..=32usize, seed: u64, tuning in tunings()) {
        let matrix = nearly_solved(n, 12, seed);
        let expected = oracle::solutions(&matrix, Tally::All).len() as u128;
        for kernel in Kernel::available() {
            prop_assert_eq!(count(&matrix, kernel, tuning), expected, "on {}", kernel);
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn columns_that_slide_give_the_oracles_count(half in 1..=6usize, tuning in tunings()) {
        let matrix = Matrix::full(2 * half);
        let expected = oracle::solutions(&matrix, Tally::All).len() as u128;
        for kernel in Kernel::available() {
            prop_assert_eq!(count(&matrix, kernel, tuning), expected, "on {}", kernel);
        }
    }
}

#[test]
fn every_pair_of_cells_leads_to_a_kept_pair_of_the_same_families() {
    let sliding = Sliding::of(&Grid::new(Matrix::full(14))).unwrap();
    let moves = sliding.moves();
    let cell = |heavy| Cell { heavy, moment: 0, mirrored: 1, rank: 0 };
    for (pair, colour) in (0..1 << 14).flat_map(|pair| [(pair, HEAVY), (pair, LIGHT)]) {
        let cells = [pair & 127, pair >> 7];
        for (parity, kept) in moves.kept(colour, cells).into_iter().enumerate() {
            assert!(sliding.keeps(colour, parity, &cell(kept)), "{cells:?}");
            assert_eq!(sliding.family(kept), sliding.family(cells[parity]), "{cells:?}");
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
        let by_halves = Plan::by(Choice::Halves, &matrix, Tally::All, PlanVersion::V1);
        let expected = Solver::new(None, 1 << 30).unwrap().count(&by_halves, &()).unwrap().unwrap();
        assert!(expected > 0);
        for kernel in Kernel::available() {
            let usual = Tuning::USUAL;
            for tuning in
                [usual, Tuning { listed: ODD, ending_rows: Some(3), counter_limit: 20, ..usual }]
            {
                assert_eq!(count(&matrix, kernel, tuning), expected, "n = {n} on {kernel}");
            }
        }
    }
}

#[test]
fn a_counter_that_fills_up_is_counted_again_wider() {
    // Eleven queens of one class on n = 32, with their columns given, have well over 2^16
    // placements. The blocked square is of the other class, and keeps the columns from sliding.
    let mut matrix = Matrix::full(32);
    matrix.block(Square::new(1, 1));
    let mut grid = Grid::new(matrix);
    grid.columns[EVEN].positions.retain(|column| column % 6 != 2);
    grid.columns[ODD].positions.clear();
    let light = [0x5145_1451, 0];
    // A heavy colour with no queens has one placement, so the count is that of the light colour.
    let cell = Cell { heavy: 0, moment: 0, mirrored: 1, rank: 0 };
    let segments = vec![Segment { heavy: [0; 2], lights: vec![light], weight: 1, rank: 0 }];
    let work = Work { cells: [vec![cell], vec![cell]], segments };

    let mut expected = 0;
    let Ok(()) = for_each_placement(
        &class_rows(&grid, light[EVEN], EVEN),
        Placement::default(),
        &mut |_| {
            expected += 1;
            Ok::<_, Infallible>(())
        },
    );
    assert!(expected > u16::MAX.into(), "{expected}");
    for kernel in Kernel::available() {
        let count = super::count(kernel, Tuning::USUAL, &grid, &work, &(), &Clock::default());
        assert_eq!(count, Ok(vec![expected]), "on {kernel}");
    }
}

#[test]
fn the_shards_of_a_unit_add_up_to_it() {
    // One row set with seven queens of a colour on odd columns, so that their program is split.
    let mut one_row_set = Matrix::full(26);
    (0..26).for_each(|row| one_row_set.restrict(row, 0x5555_5555 << (0x2b4_a9d2 >> row & 1)));
    for (matrix, unit) in [(Matrix::full(20), 100), (one_row_set, 0)] {
        let tiles = Tiles::new(Grid::new(matrix));
        let solver = Solver::new(None, 1 << 30).unwrap();
        let shards = shards_per_unit(&tiles);
        let share =
            |shard| measure(&solver, &tiles, unit * shards + shard, shards, &()).unwrap()[0];
        let count = count_unit(&tiles, unit as usize, solver.kernel, Tuning::USUAL);
        assert!(shards > 20 && count != 0, "{shards} shards");
        assert_eq!((0..shards).map(share).sum::<f64>().round() as u128, count);
    }
}
