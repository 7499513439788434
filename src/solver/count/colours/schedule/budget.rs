//! How a unit's memory is shared out.

use super::bundles::MAX_MEMBERS;
use crate::solver::count::colours::tables::weights::{TABLE_BYTES_PER_CELL, WEIGHT_BYTES_PER_CELL};

/// Sieved lists and listers take what these shares leave.
#[derive(Clone, Copy)]
pub struct Budget {
    /// In bytes, by colour.
    pub programs: [usize; 2],
    pub lists: [usize; 2],
    /// The bytes of light tables and weights.
    tables: usize,
}

impl Budget {
    pub fn new(memory: usize) -> Self {
        let share = |sixty_fourths: usize| memory / 64 * sixty_fourths;
        Self { programs: [share(26), share(10)], lists: [share(6), share(2)], tables: share(12) }
    }

    /// How many of the programs' cells can be counted at a time.
    pub fn cells(&self) -> usize {
        (self.tables / (WEIGHT_BYTES_PER_CELL + MAX_MEMBERS * TABLE_BYTES_PER_CELL)).max(16)
    }

    /// How many light tables of so many `cells` can be kept.
    pub fn tables(&self, cells: usize) -> usize {
        let left = (self.tables / cells.max(1)).saturating_sub(WEIGHT_BYTES_PER_CELL);
        (left / TABLE_BYTES_PER_CELL).max(MAX_MEMBERS)
    }
}
