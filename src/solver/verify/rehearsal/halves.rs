//! The join's side of a rehearsal of the weights. A shard's hash is the product of its quarters'.

use std::num::Wrapping;

use crate::solver::count::halves::Halves;
use crate::solver::count::halves::quarter::subsets;
use crate::solver::plan::work::halves::layout::{BOTTOM, LEFT, RIGHT, TOP};

type Hash = Wrapping<u64>;

impl Halves {
    /// The weighted hashes of the shards of `unit`.
    pub fn rehearse(&self, unit: usize, hash: fn(u32) -> Hash) -> Hash {
        let weighted = |shard: crate::solver::count::halves::Shard| {
            let quarters = shard.columns(&self.layout).into_iter().flatten().map(hash);
            quarters.product::<Hash>() * Wrapping(self.shards.weight(shard, &self.layout) as u64)
        };
        self.shards.in_tile(unit).into_iter().map(weighted).sum()
    }

    /// The hashes of every set of columns that the top half could have.
    pub fn rehearsal_total(&self, hash: fn(u32) -> Hash) -> Hash {
        let layout = &self.layout;
        let queens = self.layout.rows[TOP].len();
        let of_side = |side: usize, size: usize| {
            let sets = subsets(layout.columns[side].len(), size)
                .map(|top| (top, layout.others(side, top)));
            let is_usable = |&(top, bottom): &(u32, u32)| {
                top & !layout.usable(TOP, side) == 0 && bottom & !layout.usable(BOTTOM, side) == 0
            };
            sets.filter(is_usable).map(|(top, bottom)| hash(top) * hash(bottom)).sum::<Hash>()
        };
        let sizes = queens.saturating_sub(layout.columns[RIGHT].len())
            ..=queens.min(layout.columns[LEFT].len());
        sizes.map(|left| of_side(LEFT, left) * of_side(RIGHT, queens - left)).sum()
    }
}
