//! The rehearsal of a join of halves. A shard's hash is the product of those of its quarters'
//! columns.

use std::num::Wrapping;

use super::hash::{Hash, hash};
use crate::solver::plan::work::halves::{BOTTOM, Halves, LEFT, Layout, RIGHT, Shard, TOP, subsets};

/// The sum of the weighted hashes of the shards of `tile`.
pub fn of_tile(halves: &Halves, tile: usize) -> Hash {
    let weighted = |shard: Shard| {
        let quarters = shard.columns(&halves.layout).into_iter().flatten().map(hash);
        quarters.product::<Hash>() * Wrapping(halves.weight(shard) as u64)
    };
    halves.shards.in_tile(tile).into_iter().map(weighted).sum()
}

/// The sum of the hashes of every set of columns that the top half could have.
pub fn of_layout(layout: &Layout) -> Hash {
    let queens = layout.rows[TOP].len();
    let fewest_on_left = queens.saturating_sub(layout.columns[RIGHT].len());
    let most_on_left = queens.min(layout.columns[LEFT].len());
    (fewest_on_left..=most_on_left)
        .map(|on_left| of_side(layout, LEFT, on_left) * of_side(layout, RIGHT, queens - on_left))
        .sum()
}

/// The sum over the ways to give `size` columns of `side` to the top half, and the rest to the
/// bottom.
fn of_side(layout: &Layout, side: usize, size: usize) -> Hash {
    let usable_on_top = layout.usable(TOP, side);
    let usable_at_bottom = layout.usable(BOTTOM, side);
    let mut sum = Wrapping(0);
    for top in subsets(layout.columns[side].len(), size) {
        let bottom = layout.others(side, top);
        if top & !usable_on_top == 0 && bottom & !usable_at_bottom == 0 {
            sum += hash(top) * hash(bottom);
        }
    }
    sum
}
