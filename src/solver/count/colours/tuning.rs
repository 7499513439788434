//! How to count by colours.

use super::gpu::Limits;
use super::sliding::Sliding;
use crate::solver::plan::work::{EVEN, Grid, ODD};
use crate::solver::setup::Solver;

/// A board with no more free rows needs no sieve. Spot checks are this small, and should test it.
const SMALL_SIZE: u32 = 14;

/// Larger stages would gain little, and their pieces would take too long to lose.
const FULL_SPEED_MEMORY: usize = 1 << 30;

/// The result is the same whatever this says.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The parity of the columns whose classes are listed. The others' are programs.
    pub listed: usize,
    pub memory: usize,
    /// Overrides the memory that stages are made for.
    pub stage_memory: Option<usize>,
    /// Overrides the depth of the sieve.
    pub ending_rows: Option<usize>,
    /// The value at which a counter is taken to be full.
    pub counter_limit: u16,
    /// Whether the heavy colour must be counted on its own squares, and not on others with the same count.
    pub keeps_places: bool,
    pub batch_limits: Limits,
    /// A GPU saves its progress after about so many entries of the heavy colour's tables.
    pub span_entries: usize,
}

impl Tuning {
    pub const USUAL: Self = Self {
        listed: EVEN,
        memory: FULL_SPEED_MEMORY,
        stage_memory: None,
        ending_rows: None,
        counter_limit: u16::MAX,
        keeps_places: false,
        batch_limits: Limits::USUAL,
        // That is some seconds at n = 30.
        span_entries: 1 << 31,
    };

    pub fn stage_memory(&self) -> usize {
        self.stage_memory.unwrap_or(self.memory).min(FULL_SPEED_MEMORY)
    }

    pub fn sliding(&self, grid: &Grid) -> Option<Sliding> {
        Sliding::of(grid).filter(|_| !self.keeps_places)
    }

    /// A second opinion swaps the roles of the classes.
    pub fn of(solver: &Solver, grid: &Grid) -> Self {
        Self {
            listed: if solver.is_second_route { ODD } else { EVEN },
            memory: solver.memory,
            ending_rows: (grid.free_rows().count_ones() <= SMALL_SIZE).then_some(2),
            ..Self::USUAL
        }
    }
}
