//! The table that one colour's placements are counted into.

use std::array::from_fn;

use crate::solver::kernel::{Counters, LANES};

/// The placements of one colour on one row set, for each column set.
#[derive(Default)]
pub struct Counts {
    /// The rows of 16-bit counters, half after half.
    pub(super) counters: Vec<Counters>,
    /// What has been moved out of the counters. It is empty until one of them fills up.
    pub(super) spilled: Vec<[u32; LANES]>,
    /// The number of programmed cells, which is that of the rows in each half.
    cells: usize,
}

impl Counts {
    /// Makes this a table of zeros, for so many programmed `cells` and `halves` of a listed block.
    pub fn reset(&mut self, cells: usize, halves: usize) {
        self.cells = cells;
        self.counters.clear();
        self.counters.resize(cells * halves, Counters([0; LANES]));
        self.spilled.clear();
    }

    pub fn cells(&self) -> usize {
        self.cells
    }

    /// The count for the programmed cell `row` and the listed cell `lane`.
    #[inline(always)]
    pub fn get(&self, row: usize, lane: usize) -> u64 {
        let at = lane / LANES * self.cells + row;
        let lane = lane % LANES;
        u64::from(self.counters[at].0[lane])
            + self.spilled.get(at).map_or(0, |row| row[lane].into())
    }

    /// The rows for the first or the second 64 listed cells.
    pub fn half(&mut self, half: usize) -> &mut [Counters] {
        &mut self.counters[half * self.cells..][..self.cells]
    }

    /// Whether a counter has reached `limit`, and so may have missed something.
    #[inline(always)]
    pub fn has_reached(&self, limit: u16) -> bool {
        let mut most = [0; LANES];
        for row in &self.counters {
            most = from_fn(|lane| row.0[lane].max(most[lane]));
        }
        most.iter().any(|&count| count >= limit)
    }

    /// Empties the counters into wider ones.
    pub fn spill(&mut self) {
        self.spilled.resize(self.counters.len(), [0; LANES]);
        for (spilled, counters) in self.spilled.iter_mut().zip(&mut self.counters) {
            for (wide, count) in spilled.iter_mut().zip(&mut counters.0) {
                *wide = wide.saturating_add(std::mem::take(count).into());
            }
        }
    }
}
