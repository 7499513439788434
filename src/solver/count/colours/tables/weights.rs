//! Counts by pair of cells, for one block: a row for each cell of the program, and a lane for each
//! cell of the list. The rows for the block's first 64 cells come before those for its others.

use std::array::from_fn;

use crate::solver::count::colours::classes::list::BLOCK;
use crate::solver::count::colours::schedule::bundles::MAX_MEMBERS;
use crate::solver::count::colours::sliding::Fold;
use crate::solver::kernel::{Counters, LANES, Mask};
use crate::solver::plan::work::Cell;

/// What a table takes for each cell of the program, unless it has spilled.
pub const TABLE_BYTES_PER_CELL: usize = BLOCK * size_of::<u16>();
/// The same for a bundle's weights, the two forms of a sum, and the fold.
pub const WEIGHT_BYTES_PER_CELL: usize = BLOCK * (4 * MAX_MEMBERS + 2 * 4 + 2 * 8);

/// A sum below this may stand for eight boards. The light colour has at most 16 queens, with far fewer
/// placements on given lines.
const SUM_LIMIT: u32 = 1 << 29;

/// The placements of one colour.
#[derive(Default)]
pub struct Counts {
    counters: Vec<Counters>,
    /// What has been moved out of the counters. It is empty until one of them fills up.
    spilled: Vec<[u32; LANES]>,
    cells: usize,
}

impl Counts {
    pub fn reset(&mut self, cells: usize, halves: usize) {
        self.cells = cells;
        self.counters.clear();
        self.counters.resize(cells * halves, Counters([0; LANES]));
        self.spilled.clear();
    }

    pub fn cells(&self) -> usize {
        self.cells
    }

    #[inline(always)]
    pub fn get(&self, row: usize, lane: usize) -> u64 {
        let at = lane / LANES * self.cells + row;
        let lane = lane % LANES;
        u64::from(self.counters[at].0[lane])
            + self.spilled.get(at).map_or(0, |row| row[lane].into())
    }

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

/// A sum of tables of the light colour.
#[derive(Default)]
pub struct Sums {
    sums: Vec<[u32; LANES]>,
    /// The sums before they were folded.
    spare: Vec<[u32; LANES]>,
    is_empty: bool,
}

/// What each placement of the heavy colour is worth: a sum, times the number of boards that a pair of
/// cells stands for.
#[derive(Default)]
pub struct Weights {
    /// By row, and then a byte at a time, lowest first.
    pub planes: Vec<[Mask; 2]>,
    /// As many as the greatest weight has: none if all are 0.
    pub bytes: usize,
}

/// How many boards a cell stands for. A pair stands for the product of its `mirrored` and the lesser
/// of its `transposed`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Multiplicity {
    pub mirrored: u8,
    pub transposed: u8,
}

impl Multiplicity {
    /// Transposing a board swaps the rank of its rows with that of its columns, which is the lesser
    /// of its two cells' ranks. A board stands for its transpose too if its rows rank lower, and is left
    /// to its transpose if they rank higher. Without that symmetry all ranks are 0.
    pub fn of(cell: &Cell, rank_of_rows: u16) -> Self {
        let transposed = (1 + cell.rank.cmp(&rank_of_rows) as i8) as u8;
        Self { mirrored: cell.mirrored, transposed }
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> u32 {
        (self.mirrored * other.mirrored * self.transposed.min(other.transposed)).into()
    }
}

impl Sums {
    pub fn clear(&mut self) {
        self.is_empty = true;
    }

    #[inline(always)]
    pub fn add(&mut self, table: &Counts) {
        self.sums.resize(table.counters.len(), [0; LANES]);
        // A run has at most 32 tables, so only what was spilled can fill a sum.
        let kept = if std::mem::take(&mut self.is_empty) { 0 } else { u32::MAX };
        for (sums, counters) in self.sums.iter_mut().zip(&table.counters) {
            *sums = from_fn(|lane| (sums[lane] & kept) + u32::from(counters.0[lane]));
        }
        for (sums, spilled) in self.sums.iter_mut().zip(&table.spilled) {
            for (sum, &spilled) in sums.iter_mut().zip(spilled) {
                *sum = sum.saturating_add(spilled).min(SUM_LIMIT);
            }
        }
    }

    /// Moves the sums from the cells that the light colour counts to those that the heavy one does.
    pub fn fold(&mut self, fold: &Fold) {
        std::mem::swap(&mut self.sums, &mut self.spare);
        self.sums.resize(fold.own.len(), [0; LANES]);
        let sums = self.sums.as_flattened_mut();
        let lights = self.spare.as_flattened();
        // A lane past the block's cells gets some other sum, which its multiplicity of 0 cancels.
        for (sum, &light) in sums.iter_mut().zip(fold.own.as_flattened()) {
            *sum = lights[light as usize];
        }
        for &[heavy, light] in &fold.others {
            let sum = &mut sums[heavy as usize];
            *sum = sum.saturating_add(lights[light as usize]);
        }
    }

    /// Multiplies the sums, and splits them into bytes.
    #[inline(always)]
    pub fn finish(
        &mut self,
        rows: &[Multiplicity],
        lanes: &[Multiplicity; BLOCK],
        weights: &mut Weights,
    ) {
        let mut sum_bits = [0; LANES];
        let mut bits = [0; LANES];
        for (sums, lanes) in self.sums.chunks_mut(rows.len()).zip(lanes.as_chunks::<LANES>().0) {
            // Rows come in few kinds, so look up what each kind makes of the lanes.
            let kinds: [[u32; LANES]; 6] = from_fn(|kind| {
                let row = Multiplicity { mirrored: 1 + kind as u8 / 3, transposed: kind as u8 % 3 };
                from_fn(|at| lanes[at].with(row))
            });
            for (sums, row) in sums.iter_mut().zip(rows) {
                let boards = &kinds[usize::from(3 * (row.mirrored - 1) + row.transposed)];
                sum_bits = from_fn(|lane| sum_bits[lane] | sums[lane]);
                *sums = from_fn(|lane| sums[lane].wrapping_mul(boards[lane]));
                bits = from_fn(|lane| bits[lane] | sums[lane]);
            }
        }
        let [sum_bits, bits] = [sum_bits, bits].map(|it| it.iter().fold(0, |all, bits| all | bits));
        assert!(sum_bits < SUM_LIMIT, "a weight fits in 32 bits");
        let bytes = (u32::BITS - bits.leading_zeros()).div_ceil(8) as usize;
        weights.bytes = bytes;
        weights.planes.resize(rows.len() * bytes, [Mask::ZERO; 2]);
        for (half, sums) in self.sums.chunks(rows.len()).enumerate() {
            for (planes, sums) in weights.planes.chunks_mut(bytes.max(1)).zip(sums) {
                for (byte, masks) in planes.iter_mut().enumerate() {
                    masks[half].0 = from_fn(|lane| (sums[lane] >> (8 * byte)) as u8);
                }
            }
        }
    }
}
