//! How a unit's memory is shared out.

use super::bundles::MAX_MEMBERS;
use crate::solver::count::colours::classes::BLOCK;

/// The bytes that a light table takes for each programmed cell, unless it has spilled.
const TABLE_BYTES_PER_CELL: usize = BLOCK * size_of::<u16>();
/// The bytes for each programmed cell in a bundle's weights, the two forms of a sum, and the fold.
const WEIGHT_BYTES_PER_CELL: usize = BLOCK * (4 * MAX_MEMBERS + 2 * 4 + 2 * 8);

/// The shares of a unit's memory. Sieved lists and listers take what these leave.
#[derive(Clone, Copy)]
pub struct Budget {
    /// The bytes for each colour's programs.
    pub programs: [usize; 2],
    /// The bytes for each colour's lists.
    pub lists: [usize; 2],
    /// The bytes for light tables and weights.
    tables: usize,
}

impl Budget {
    pub fn new(memory: usize) -> Self {
        let share = |sixty_fourths: usize| memory / 64 * sixty_fourths;
        Self { programs: [share(26), share(10)], lists: [share(6), share(2)], tables: share(12) }
    }

    /// How many programmed cells can be counted at a time.
    pub fn cells(&self) -> usize {
        (self.tables / (WEIGHT_BYTES_PER_CELL + MAX_MEMBERS * TABLE_BYTES_PER_CELL)).max(16)
    }

    /// How many light tables of so many `cells` can be kept.
    pub fn tables(&self, cells: usize) -> usize {
        let left = (self.tables / cells.max(1)).saturating_sub(WEIGHT_BYTES_PER_CELL);
        (left / TABLE_BYTES_PER_CELL).max(MAX_MEMBERS)
    }
}
