//! The units of version 2 cover each row set once, and stay as they were released.

use sha2::{Digest, Sha256};

use super::Tiles;
use crate::board::Matrix;
use crate::solver::plan::work::{EVEN, Grid, ODD, Tiling, Work};

/// The number of ways to choose `some` out of `all`.
fn choose(all: usize, some: u32) -> u64 {
    (0..u64::from(some)).fold(1, |ways, taken| ways * (all as u64 - taken) / (taken + 1))
}

/// The units of an empty board stand for each row set once, in every balance that has units.
fn assert_row_sets_add_up(n: usize) {
    let tiles = Tiles::new(Grid::new(Matrix::full(n)));
    let grid = tiles.grid();
    let mut sums = std::collections::BTreeMap::new();
    for segment in (0..tiles.units()).flat_map(|unit| tiles.work(unit).segments) {
        let heavy = segment.heavy.map(u32::count_ones);
        *sums.entry(heavy).or_insert(0) += u64::from(segment.weight) * segment.lights.len() as u64;
    }
    assert!(sums.len() >= 2);
    for ([even, odd], sum) in sums {
        // On an odd board, white has as many queens on even columns as on odd ones, and rows swap
        // sides.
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

/// Everything that `work` says, in a form that no refactoring changes.
fn describe(work: &Work) -> Vec<u32> {
    let mut numbers = Vec::new();
    for cells in &work.cells {
        numbers.push(cells.len() as u32);
        numbers.extend(
            cells.iter().flat_map(|it| [it.heavy.into(), it.mirrored.into(), u32::from(it.rank)]),
        );
    }
    for segment in &work.segments {
        numbers.extend([segment.weight, segment.rank.into(), segment.lights.len() as u32]);
        numbers.extend([segment.heavy].iter().chain(&segment.lights).flatten());
    }
    numbers
}

/// Stored units rest on these. If this fails, the change needs a new plan version.
#[test]
fn the_whole_work_of_units_stays_as_released() {
    let hashes = (19..=32).map(|n| {
        let tiles = Tiles::new(Grid::new(Matrix::full(n)));
        let mut hash = Sha256::new();
        // Every unit up to n = 24. Larger boards have up to a million, so take some from all over.
        let step = if n <= 24 { 1 } else { tiles.units() / 400 };
        for unit in (0..tiles.units()).step_by(step) {
            let numbers = describe(&tiles.work(unit));
            hash.update(Vec::from_iter(numbers.into_iter().flat_map(u32::to_le_bytes)));
        }
        format!("{}:{}", tiles.units(), hex::encode(&hash.finalize()[..4]))
    });
    assert_eq!(
        Vec::from_iter(hashes).join(" "),
        "258:a3ecf119 247:0c6cf599 644:faee2810 616:a70b275d 1721:42c002a2 1758:4a07a915 8367:66de0779 \
         7702:999d0fb1 68297:0fd295d7 160800:c9720a70 845890:c6281b68 518600:dfc2b5d3 \
         848343:c0fb3f1e 937452:b1344190"
    );
}
