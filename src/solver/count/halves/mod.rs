//! Counting by joining halves. `docs/algorithm.md` has the whole story.
//!
//! A shard fixes the columns that the top half uses, so a top and a bottom placement can clash only
//! on a diagonal. Each placement shrinks to a signature with a bit for each such diagonal, and the
//! shard's count is the number of pairs whose signatures share no bit.

mod counter;
mod join;
pub mod quarter;
mod sieve;
mod ties;
mod workspace;

#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub use crate::solver::plan::work::halves::shards::Shard;

use self::counter::Counter;
use self::workspace::{Limits, Workspaces};
use crate::board::{Matrix, Symmetry, lines};
use crate::solver::kernel::dispatch;
use crate::solver::plan::work::halves::layout::{BOTTOM, Layout, TOP};
use crate::solver::plan::work::halves::shards::Shards;
use crate::solver::residue::Residue;
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::setup::Solver;

pub struct Halves {
    matrix: Matrix,
    pub layout: Layout,
    /// For second opinions.
    half_turned: OnceLock<Layout>,
    pub shards: Shards,
    transposes: bool,
    workspaces: Arc<Workspaces>,
}

impl Halves {
    /// Plans the count of a settled matrix, and spends those of the group `symmetries` that
    /// survive its cuts. None if its signatures do not fit.
    pub fn new(matrix: Matrix, symmetries: &[Symmetry]) -> Option<Self> {
        let residue = Residue::of(&matrix);
        let size = residue.size();
        let near = residue.size().div_ceil(2);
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
        let survives = |symmetry: &Symmetry| size % 2 == 0 || !(symmetry.flip || symmetry.mirror);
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

    pub fn shards(&self) -> &Shards {
        &self.shards
    }

    /// For each of `shards`, the solutions that it stands for.
    pub fn count(
        &self,
        solver: &Solver,
        shards: &[Shard],
        pace: &dyn Pace,
        clock: &Clock,
    ) -> Result<Vec<u128>, Stopped> {
        let mut order: Vec<_> = shards.iter().copied().enumerate().collect();
        let mut layout = &self.layout;
        if solver.is_second_route {
            layout = self.half_turned.get_or_init(|| layout.half_turned(self.matrix.n() as u32));
            order.iter_mut().for_each(|(_, shard)| *shard = shard.half_turned());
            order.sort_by_key(|(_, shard)| shard.top_left);
        }
        let ordered: Vec<_> = order.iter().map(|&(_, shard)| shard).collect();
        let transposes = self.transposes;
        let limits = Limits::within(solver.memory);
        let counts = self.workspaces.lend(solver.memory, |room| {
            dispatch!(solver.kernel, |kernel| {
                Counter { kernel, layout, transposes, limits, pace, clock }.count(&ordered, room)
            })
        });
        clock.leave();
        let mut weighted = vec![0; shards.len()];
        for ((at, _), count) in order.into_iter().zip(counts?) {
            weighted[at] = count * self.shards.weight(shards[at], &self.layout);
        }
        Ok(weighted)
    }

    /// A cheap figure that goes with the shard's count: its weight, times the share of its pairs
    /// that the transposition leaves.
    pub fn prospect(&self, shard: Shard) -> f64 {
        let columns = shard.columns(&self.layout);
        let [left, right] = self.layout.column_ranks(columns);
        let least = if self.transposes { left.min(right) } else { 0 };
        let patterns =
            |half, least| self.layout.patterns(half, columns, &(least..=u32::MAX)).len() as f64;
        let share = |half| patterns(half, least) / patterns(half, 0);
        self.shards.weight(shard, &self.layout) as f64 * share(TOP) * share(BOTTOM)
    }

    /// The board whose solutions are the shard's own.
    pub fn matrix_of(&self, shard: Shard) -> Matrix {
        let Layout { residue, rows, .. } = &self.layout;
        let mut matrix = self.matrix.clone();
        for half in [TOP, BOTTOM] {
            let columns = self.layout.residue_columns(shard.columns(&self.layout)[half]);
            let columns = lines(columns).map(|column| 1 << residue.columns[column]).sum();
            rows[half].iter().for_each(|&row| matrix.restrict(residue.rows[row] as usize, columns));
        }
        matrix
    }
}
