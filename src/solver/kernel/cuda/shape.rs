//! How many warps share a block of `fill_tables`, and how much shared memory they need.

use super::batch::Colour;
use super::error::GpuError;

pub const LANES: u32 = 32;
const MAX_WARPS: u32 = 32;
/// A warp with fewer placements of a list than this spends much of its time draining its levels.
const PLACEMENTS_PER_WARP: usize = 16;

// These are as in `device/tables.cuh`.
const ENDING_ROWS: usize = 7;
const BLOCK_STATE_BYTES: u32 = 80;
const LEVELS_BYTES: u32 = 4608;
const NODE_BYTES: u32 = 16;

#[derive(Clone, Copy)]
pub struct BlockShape {
    pub warps: u32,
    pub counter_bytes: u32,
    pub warp_bytes: u32,
}

impl BlockShape {
    /// The shape that keeps the most warps at work. A block may have `most_bytes`, and `blocks_at_once`
    /// says how many of a shape one multiprocessor runs.
    pub fn best_for(
        colour: &Colour,
        most_bytes: u32,
        blocks_at_once: impl Fn(Self) -> Result<u32, GpuError>,
    ) -> Result<Self, GpuError> {
        let smallest = Self::of_one_warp(colour);
        let useful_warps = (colour.list_length / PLACEMENTS_PER_WARP).clamp(1, MAX_WARPS as usize);
        let shapes = (1..=useful_warps as u32).map(|warps| Self { warps, ..smallest });

        let mut best = None;
        let mut most_warps = 0;
        for shape in shapes.take_while(|shape| shape.bytes() <= most_bytes) {
            let warps = shape.warps * blocks_at_once(shape)?;
            if warps > most_warps {
                most_warps = warps;
                best = Some(shape);
            }
        }
        best.ok_or(GpuError::TooLittleSharedMemory { needed: smallest.bytes(), most: most_bytes })
    }

    fn of_one_warp(colour: &Colour) -> Self {
        let rows = colour.tables.iter().map(|table| table.searched.0.len()).max().unwrap_or(0);
        let nodes = match rows.saturating_sub(ENDING_ROWS) {
            0 => 0,
            rows_before_ending => LANES * (rows_before_ending as u32 + 1),
        };
        let counters = (1u32 << colour.last_column) + 1;
        Self {
            warps: 1,
            counter_bytes: (4 * counters).next_multiple_of(16),
            warp_bytes: LEVELS_BYTES + nodes * NODE_BYTES,
        }
    }

    pub fn threads(self) -> u32 {
        self.warps * LANES
    }

    pub fn bytes(self) -> u32 {
        BLOCK_STATE_BYTES + self.counter_bytes + self.warps * self.warp_bytes
    }
}
