//! The work of a join of halves: a board cut into quarters, its shards, and their tiles.
//!
//! A shard fixes the columns that the top half uses. A tile is a group of shards, and is one unit.

mod layout;
mod quarter;
mod shards;
mod workspaces;

use std::sync::{Arc, OnceLock};

pub use layout::{BOTTOM, ByQuarter, LEFT, Layout, Pattern, RIGHT, TIE_BITS, TOP};
pub use quarter::{MAX_SIDE, Quarter, subsets};
pub use shards::Shard;

use self::shards::Shards;
use self::workspaces::Workspaces;
use crate::board::{Matrix, Symmetry, lines};
use crate::solver::residue::Residue;

/// A board that is to be counted by joining its halves.
pub struct Halves {
    /// The whole board, which is settled.
    matrix: Matrix,
    pub layout: Layout,
    /// The layout of the second route, which is made when that first needs it.
    half_turned: OnceLock<Layout>,
    pub shards: Shards,
    /// Whether a solution is counted twice in place of its transpose.
    pub transposes: bool,
    /// The memory that the method keeps between units. It is freed with the plan.
    pub workspaces: Arc<Workspaces>,
}

impl Halves {
    /// Plans the count of a settled matrix, and spends those of the group `symmetries` that
    /// survive its cuts. Returns None if its signatures do not fit in 64 bits.
    pub fn new(matrix: Matrix, symmetries: &[Symmetry]) -> Option<Self> {
        let residue = Residue::of(&matrix);
        let size = residue.size();
        let near = size.div_ceil(2);
        let (layout, symmetries) = match Layout::new(residue.clone(), near, near) {
            Some(layout) => (layout, symmetries),
            None => {
                // Cuts through the centre share the fewest diagonals: at most 62 up to n = 32.
                let middle = matrix.n().div_ceil(2) as u32;
                let before = |lines: &[u32]| lines.partition_point(|&line| line < middle);
                let top = before(&residue.rows);
                let left = before(&residue.columns);
                (Layout::new(residue, top, left)?, &[Symmetry::IDENTITY][..])
            }
        };
        // The cuts of an odd board lie beside its middle lines, so a flip or a mirror moves them.
        let survives =
            |symmetry: &Symmetry| size.is_multiple_of(2) || !(symmetry.flip || symmetry.mirror);
        let (transposing, others): (Vec<_>, Vec<_>) =
            symmetries.iter().copied().filter(survives).partition(|symmetry| symmetry.transpose);
        Some(Self {
            matrix,
            shards: Shards::new(&layout, others),
            layout,
            half_turned: OnceLock::new(),
            transposes: !transposing.is_empty(),
            workspaces: Workspaces::for_size(size),
        })
    }

    pub fn free_rows(&self) -> usize {
        self.layout.residue.size()
    }

    /// The same cuts on the half-turned board, which the second route counts.
    pub fn half_turned_layout(&self) -> &Layout {
        self.half_turned.get_or_init(|| self.layout.half_turned(self.matrix.n() as u32))
    }

    /// How many shards `shard` stands for, which is the size of its orbit.
    pub fn weight(&self, shard: Shard) -> u128 {
        self.shards.weight(shard, &self.layout)
    }

    /// A cheap figure that rises and falls with the shard's count: its weight, times the share of
    /// its pairs that the transposition leaves.
    pub fn prospect(&self, shard: Shard) -> f64 {
        let columns = shard.columns(&self.layout);
        let [left, right] = self.layout.column_ranks(columns);
        let least = if self.transposes { left.min(right) } else { 0 };
        let share = |half| {
            let kept = self.layout.patterns(half, columns, &(least..=u32::MAX));
            let all = self.layout.patterns(half, columns, &(0..=u32::MAX));
            kept.len() as f64 / all.len() as f64
        };
        self.weight(shard) as f64 * share(TOP) * share(BOTTOM)
    }

    /// The board whose solutions are the shard's own.
    pub fn matrix_of(&self, shard: Shard) -> Matrix {
        let Layout { residue, rows, .. } = &self.layout;
        let mut matrix = self.matrix.clone();
        for half in [TOP, BOTTOM] {
            let in_residue = self.layout.residue_columns(shard.columns(&self.layout)[half]);
            let on_board = lines(in_residue).map(|column| 1 << residue.columns[column]).sum();
            for &row in &rows[half] {
                matrix.restrict(residue.rows[row] as usize, on_board);
            }
        }
        matrix
    }
}
