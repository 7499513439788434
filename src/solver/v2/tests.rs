use super::Tiles;
use crate::board::Matrix;
use crate::solver::colours::{EVEN, Grid, ODD};

fn choose(all: usize, some: u32) -> u64 {
    (0..u64::from(some)).fold(1, |ways, taken| ways * (all as u64 - taken) / (taken + 1))
}

/// The units of an empty board stand for each row set once, in every balance that has units.
fn assert_row_sets_add_up(n: usize) {
    let grid = Grid::new(Matrix::full(n));
    let (tiles, mut sums) = (Tiles::new(&grid), std::collections::BTreeMap::new());
    for run in (0..tiles.units()).flat_map(|unit| tiles.work(&grid, unit).runs) {
        let heavy = run.heavy.map(u32::count_ones);
        *sums.entry(heavy).or_insert(0) += u64::from(run.weight) * run.lights.len() as u64;
    }
    assert!(sums.len() >= 2);
    for ([even, odd], sum) in sums {
        // On an odd board, white has as many queens on even columns as on odd ones, and rows swap sides.
        let sides = if even == odd { [ODD, EVEN] } else { [EVEN, ODD] };
        let row_sets =
            choose(grid.rows[sides[0]].len(), even) * choose(grid.rows[sides[1]].len(), odd);
        // On an even board, a mirror gives each of them a twin with the colours swapped.
        let twins = if n.is_multiple_of(2) && 4 * even as usize != n { 2 } else { 1 };
        assert_eq!(sum, twins * row_sets, "n = {n} with {even} and {odd} heavy queens");
    }
}

#[test]
fn units_stand_for_each_row_set_once() {
    (12..=24).for_each(assert_row_sets_add_up);
}

#[test]
#[ignore = "takes some minutes"]
fn units_that_share_a_tile_stand_for_each_row_set_once() {
    (25..=30).for_each(assert_row_sets_add_up);
}
