//! How a unit's memory is shared out, and how its heavy programs are taken so that they fit.

use super::class::in_turn;
use super::tables::BYTES_PER_CELL;
use crate::solver::work::{Columns, MAX_COLUMNS};

/// All in bytes. Sieved lists take up to an eighth of the memory more.
#[derive(Clone, Copy)]
pub struct Budget {
    /// By colour.
    pub programs: [usize; 2],
    pub lists: [usize; 2],
}

impl Budget {
    /// How many of the programs' cells fit in the tables' eighth of `memory`.
    pub fn cells(memory: usize) -> usize {
        (memory / 8 / BYTES_PER_CELL).max(16)
    }

    /// The light colour's programs get what they all need, within reason, since each is used often.
    pub fn new(memory: usize, light_programs: f64) -> Self {
        let light = (light_programs as usize).clamp(memory / 64, memory / 4);
        Self { programs: [memory / 16 * 9 - light, light], lists: [memory / 8, memory / 32] }
    }

    /// How many heavy programs of `bytes` to work with at a time.
    pub fn programs_at_a_time(&self, bytes: f64) -> usize {
        ((self.programs[0] as f64 / bytes) as usize).max(1)
    }

    /// Splits a heavy program of `bytes` into parts that fit, by the column of its first queen.
    pub fn slices(&self, bytes: f64) -> impl Iterator<Item = Columns> + use<> {
        in_turn(((bytes / self.programs[0] as f64).ceil() as usize).clamp(1, MAX_COLUMNS))
    }
}
