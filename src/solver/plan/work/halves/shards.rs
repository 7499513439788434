//! Numbers the shards, one for each orbit, and groups them into tiles.
//!
//! A shard is a set of left columns for the top half and a set of right columns for the bottom; the
//! other half gets the rest. Sets of one size make a grid, with a left set to each of its rows. The
//! least member of each orbit lies in one stretch of such a row. A tile is a square of the grid,
//! whose shards share their quarters' tables.

use std::ops::Range;

use super::layout::{BOTTOM, ByQuarter, LEFT, Layout, RIGHT, TOP};
use super::quarter::subsets;
use crate::board::Symmetry;

/// Tiles are made larger until there are no more than this.
const MAX_TILES: usize = 900_000;

/// A choice of columns for the top half, given as the columns of two opposite quarters.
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

    /// The same shard in the half-turned layout.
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

/// The shards that have one left set.
struct GridRow {
    top_left: u32,
    /// Their right sets, as positions in `Shards::right_sets`.
    rights: Range<usize>,
    first_shard: u64,
}

/// One row of tiles.
struct TileRow {
    /// The rows of the grid that it covers, as positions in `Shards::rows`.
    rows: Range<usize>,
    /// The right sets that it covers, as positions in `Shards::right_sets`.
    rights: Range<usize>,
    first_tile: usize,
}

/// The numbered shards of a layout, and their numbered tiles.
pub struct Shards {
    /// The symmetries that map shards to shards, the identity among them.
    symmetries: Vec<Symmetry>,
    right_sets: Vec<u32>,
    rows: Vec<GridRow>,
    count: u64,
    tile_side: usize,
    tile_rows: Vec<TileRow>,
    tile_count: usize,
}

impl Shards {
    /// `symmetries` are those of the board that map shards to shards.
    pub fn new(layout: &Layout, symmetries: Vec<Symmetry>) -> Self {
        // Small boards need wide tiles to pay for the tables, and large ones many short units.
        let tile_side = match layout.residue.size() {
            ..=19 => 16,
            20..=21 => 8,
            _ => 4,
        };
        let mut shards = Self {
            symmetries,
            right_sets: Vec::new(),
            rows: Vec::new(),
            count: 0,
            tile_side,
            tile_rows: Vec::new(),
            tile_count: 0,
        };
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
        let no_rows = first_row..first_row;
        // The top half's other queens are on the right, and the bottom half has the rest there.
        let Some(right_size) = (right + size).checked_sub(layout.rows[TOP].len()) else {
            return no_rows;
        };
        // A reflection maps this grid to the one with the other left columns on top.
        let is_reflected = (flip || mirror) && 2 * size > left;
        if right_size > right || is_reflected {
            return no_rows;
        }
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
            // Keep only the shards that none of the symmetries maps to a lesser one.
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

    /// Cuts `grids`, each a range of rows, into tiles of the present size.
    fn tile(&mut self, grids: &[Range<usize>]) {
        self.tile_rows = Vec::new();
        self.tile_count = 0;
        for grid in grids {
            for first in grid.clone().step_by(self.tile_side) {
                // Later rows start no sooner and end no later.
                let rights = self.rows[first].rights.clone();
                let rows = first..grid.end.min(first + self.tile_side);
                let tiles = rights.len().div_ceil(self.tile_side);
                self.tile_rows.push(TileRow { rows, rights, first_tile: self.tile_count });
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

    /// The shard with this `number`, which is less than `count`.
    pub fn get(&self, number: u64) -> Shard {
        let row = &self.rows[self.rows.partition_point(|row| row.first_shard <= number) - 1];
        let right = row.rights.start + (number - row.first_shard) as usize;
        Shard { top_left: row.top_left, bottom_right: self.right_sets[right] }
    }

    /// The shards of `tile`, row by row.
    pub fn in_tile(&self, tile: usize) -> Vec<Shard> {
        let at = self.tile_rows.partition_point(|row| row.first_tile <= tile) - 1;
        let tile_row = &self.tile_rows[at];
        let start = tile_row.rights.start + (tile - tile_row.first_tile) * self.tile_side;
        let end = start + self.tile_side;
        let mut shards = Vec::new();
        for row in &self.rows[tile_row.rows.clone()] {
            for right in row.rights.start.max(start)..row.rights.end.min(end) {
                shards.push(Shard { top_left: row.top_left, bottom_right: self.right_sets[right] });
            }
        }
        shards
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
