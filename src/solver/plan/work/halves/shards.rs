//! Numbers the shards, one for each orbit, and groups them into tiles.
//!
//! A shard is a set of left columns for the top half and a set of right columns for the bottom; the
//! other half gets the rest. Sets of one size make a grid, with a left set to each of its rows. The
//! least member of each orbit lies in one stretch of such a row. A tile is a square of the grid,
//! whose shards share their quarters' tables.

use std::ops::Range;

use super::layout::{BOTTOM, ByQuarter, LEFT, Layout, RIGHT, TOP};
use crate::board::Symmetry;
use crate::solver::count::halves::quarter::subsets;

const MAX_TILES: usize = 900_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub top_left: u32,
    pub bottom_right: u32,
}

impl Shard {
    /// The columns of each quarter.
    pub fn columns(self, layout: &Layout) -> ByQuarter<u32> {
        let Self { top_left, bottom_right } = self;
        [
            [top_left, layout.others(RIGHT, bottom_right)],
            [layout.others(LEFT, top_left), bottom_right],
        ]
    }

    pub fn half_turned(self) -> Self {
        Self { top_left: self.bottom_right, bottom_right: self.top_left }
    }

    /// The image under a symmetry that does not transpose, on a board cut down the middle.
    fn image(self, symmetry: Symmetry, layout: &Layout) -> Self {
        let columns = self.columns(layout);
        let half = usize::from(symmetry.flip);
        let side = usize::from(symmetry.mirror);
        Self { top_left: columns[half][side], bottom_right: columns[1 - half][1 - side] }
    }
}

struct GridRow {
    top_left: u32,
    /// Positions in `Shards::right_sets`.
    rights: Range<usize>,
    first_shard: u64,
}

/// The rows of one row of tiles.
struct Band {
    rows: Range<usize>,
    rights: Range<usize>,
    first_tile: usize,
}

pub struct Shards {
    /// The symmetries that map shards to shards, the identity among them.
    symmetries: Vec<Symmetry>,
    right_sets: Vec<u32>,
    rows: Vec<GridRow>,
    count: u64,
    tile_side: usize,
    bands: Vec<Band>,
    tile_count: usize,
}

impl Shards {
    pub fn new(layout: &Layout, symmetries: Vec<Symmetry>) -> Self {
        // Small boards need wide tiles to pay for the tables, and large ones many short units.
        let tile_side = match layout.residue.size() {
            ..=19 => 16,
            20..=21 => 8,
            _ => 4,
        };
        let right_sets = Vec::new();
        let rows = Vec::new();
        let bands = Vec::new();
        let mut shards =
            Self { symmetries, right_sets, rows, count: 0, tile_side, bands, tile_count: 0 };
        let grids: Vec<_> =
            (0..=layout.columns[LEFT].len()).map(|size| shards.add_grid(layout, size)).collect();
        shards.tile(&grids);
        while shards.tile_count > MAX_TILES {
            shards.tile_side *= 2;
            shards.tile(&grids);
        }
        shards
    }

    /// Adds the shards with `size` queens in the top left quarter, and returns their rows.
    fn add_grid(&mut self, layout: &Layout, size: usize) -> Range<usize> {
        let first_row = self.rows.len();
        let left = layout.columns[LEFT].len();
        let right = layout.columns[RIGHT].len();
        let has = |symmetry| self.symmetries.contains(&symmetry);
        let flip = has(Symmetry::FLIP);
        let mirror = has(Symmetry::MIRROR);
        let half_turn = has(Symmetry::HALF_TURN);
        let right_size = (right + size).checked_sub(layout.rows[TOP].len());
        let is_reflected = (flip || mirror) && 2 * size > left;
        let Some(right_size) = right_size.filter(|&size| size <= right && !is_reflected) else {
            return first_row..first_row;
        };
        let is_usable = |half: usize, side: usize| {
            let here = layout.usable(half, side);
            let there = layout.usable(1 - half, side);
            move |&set: &u32| set & !here == 0 && layout.others(side, set) & !there == 0
        };

        let first_right = self.right_sets.len();
        self.right_sets.extend(subsets(right, right_size).filter(is_usable(BOTTOM, RIGHT)));
        let sets = &self.right_sets[first_right..];
        let is_balanced = 2 * size == left;
        for top_left in subsets(left, size).filter(is_usable(TOP, LEFT)) {
            let others = layout.others(LEFT, top_left);
            let start = sets.partition_point(|&set| half_turn && set < top_left);
            let end = sets.partition_point(|&set| !(mirror && is_balanced) || set <= others);
            if start < end && !(flip && is_balanced && others < top_left) {
                let rights = first_right + start..first_right + end;
                self.rows.push(GridRow { top_left, rights, first_shard: self.count });
                self.count += (end - start) as u64;
            }
        }
        first_row..self.rows.len()
    }

    fn tile(&mut self, grids: &[Range<usize>]) {
        (self.bands, self.tile_count) = (Vec::new(), 0);
        for grid in grids {
            for first in grid.clone().step_by(self.tile_side) {
                // Later rows start no sooner and end no later.
                let rights = self.rows[first].rights.clone();
                let rows = first..grid.end.min(first + self.tile_side);
                let tiles = rights.len().div_ceil(self.tile_side);
                self.bands.push(Band { rows, rights, first_tile: self.tile_count });
                self.tile_count += tiles;
            }
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn tile_count(&self) -> usize {
        self.tile_count
    }

    pub fn get(&self, number: u64) -> Shard {
        let row = &self.rows[self.rows.partition_point(|row| row.first_shard <= number) - 1];
        let right = row.rights.start + (number - row.first_shard) as usize;
        Shard { top_left: row.top_left, bottom_right: self.right_sets[right] }
    }

    pub fn in_tile(&self, tile: usize) -> Vec<Shard> {
        let band = &self.bands[self.bands.partition_point(|band| band.first_tile <= tile) - 1];
        let start = band.rights.start + (tile - band.first_tile) * self.tile_side;
        let in_row = |row: &GridRow| {
            let rights = row.rights.start.max(start)..row.rights.end.min(start + self.tile_side);
            let top_left = row.top_left;
            rights.map(move |right| Shard { top_left, bottom_right: self.right_sets[right] })
        };
        self.rows[band.rows.clone()].iter().flat_map(in_row).collect()
    }

    /// About how many shards use each table that a tile lists.
    pub fn sharing(&self) -> f64 {
        (self.count as f64 / self.tile_count as f64).sqrt()
    }

    pub fn symmetries(&self) -> &[Symmetry] {
        &self.symmetries
    }

    /// The size of the shard's orbit.
    pub fn weight(&self, shard: Shard, layout: &Layout) -> u128 {
        let fixes = |&&symmetry: &&Symmetry| shard.image(symmetry, layout) == shard;
        (self.symmetries.len() / self.symmetries.iter().filter(fixes).count()) as u128
    }
}
