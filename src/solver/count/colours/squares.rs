//! Counts the solutions with a queen on each square.
//!
//! A join can tell which squares a program's placements use, though not a list's. So a unit is counted four
//! times, each with another class as the heavy colour's program, and with nothing slid out of its place.

use std::cell::Cell as Shared;
use std::cmp::Reverse;

use super::classes::class::square_of;
use super::classes::program::Step;
use super::counter::{Totals, count_into};
use super::tuning::Tuning;
use crate::board::Square;
use crate::solver::kernel::CpuKernel;
use crate::solver::plan::work::{Cell, EVEN, Grid, HEAVY, LIGHT, ODD, Segment, Work};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped};

/// Row by row, and before the board's symmetries: the solutions of `work` with a queen on each square of
/// the free rows.
pub fn count_by_square(
    kernel: CpuKernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    pace: &dyn Pace,
) -> Result<Vec<u128>, Stopped> {
    let counts = vec![Shared::new(0); (grid.n() * grid.n()) as usize];
    for colour in [HEAVY, LIGHT] {
        let work = &with_heavy(grid, work, colour);
        for listed in [EVEN, ODD] {
            let tuning = Tuning { listed, keeps_places: true, ..tuning };
            count_into(
                kernel,
                tuning,
                grid,
                work,
                (pace, &Clock::default()),
                &mut Totals::BySquare(&counts),
            )?;
        }
    }
    Ok(counts.into_iter().map(Shared::into_inner).collect())
}

/// The same work with a run for each row set, in which `colour` plays the heavy part.
fn with_heavy(grid: &Grid, work: &Work, colour: usize) -> Work {
    let row_sets =
        work.segments.iter().flat_map(|run| run.lights.iter().map(move |&light| (run, light)));
    let segments = row_sets.map(|(run, light)| {
        let rows = [run.heavy_beside(light, grid.free_rows()), light];
        Segment { heavy: rows[colour], lights: vec![rows[1 - colour]], ..*run }
    });
    let cells = [EVEN, ODD].map(|parity| {
        let columns = &grid.columns[parity];
        let cell = |cell: &Cell| {
            let heavy = if colour == HEAVY { cell.heavy } else { cell.heavy ^ columns.all() };
            Cell { heavy, moment: columns.moment(grid.n(), heavy), ..*cell }
        };
        let mut cells = Vec::from_iter(work.cells[parity].iter().map(cell));
        cells.sort_by_key(|cell| Reverse(cell.moment));
        cells
    });
    Work { cells, segments: segments.collect() }
}

/// Books the placements of one run's program on the squares of their queens.
pub struct SquareCounts<'a> {
    pub counts: &'a [Shared<u128>],
    pub n: u32,
    /// The parity of the program's columns, and how far down its rows really are.
    pub parity: usize,
    pub offset: u32,
    pub weight: u32,
}

impl SquareCounts<'_> {
    /// `by_slot` has the weight of the endings that name each mask. `prefix` is the signature of each queen.
    pub fn add(&self, step: &Step, by_slot: &mut [u64], prefix: impl Iterator<Item = u64>) {
        // Each ending names two masks.
        let total = by_slot.iter().sum::<u64>() / 2;
        prefix.for_each(|queen| self.add_to([queen.trailing_zeros(), queen.ilog2()], total));
        for (at, pair) in step.ands.iter().enumerate().rev() {
            let count = by_slot[1 + step.squares.len() + at];
            pair.iter().for_each(|slot| by_slot[slot.number()] += count);
        }
        for (bits, &count) in step.squares.iter().zip(&by_slot[1..]) {
            self.add_to(bits.map(u32::from), count);
        }
    }

    fn add_to(&self, bits: [u32; 2], count: u64) {
        let Square { row, column } = square_of(self.n, self.parity, bits);
        let sum = &self.counts[((row + self.offset) * self.n + column) as usize];
        sum.update(|sum| sum + u128::from(count) * u128::from(self.weight));
    }
}
