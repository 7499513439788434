//! Turns the light colour's counts into the weights of the heavy colour's placements.

use std::array::from_fn;

use super::counts::Counts;
use super::fold::Fold;
use super::multiplicity::Multiplicity;
use crate::solver::count::colours::classes::BLOCK;
use crate::solver::kernel::{LANES, Mask};

/// Every sum must stay below this, so that its weight fits in 32 bits even if it stands for eight
/// boards. The light colour has at most 16 queens, with far fewer placements on given lines.
const SUM_LIMIT: u32 = 1 << 29;

/// A number for each kind of row and each lane of a half.
type ByKind = [[u32; LANES]; Multiplicity::KINDS];

/// A sum of tables of the light colour.
#[derive(Default)]
pub struct Sums {
    sums: Vec<[u32; LANES]>,
    /// The sums before they were folded.
    spare: Vec<[u32; LANES]>,
    /// Whether `sums` is left over from before. The next table then replaces it, which spares a
    /// pass to write zeros.
    is_empty: bool,
}

/// What each placement of the heavy colour is worth: a sum, times the number of boards that its
/// pair of cells stands for.
#[derive(Default)]
pub struct Weights {
    /// The weights row by row. A row has a plane for each of their `bytes`, lowest first, and a
    /// plane has a mask for each half.
    pub planes: Vec<[Mask; 2]>,
    /// The number of bytes in the greatest weight.
    pub bytes: usize,
}

impl Weights {
    pub fn are_all_zero(&self) -> bool {
        self.bytes == 0
    }
}

impl Sums {
    pub fn clear(&mut self) {
        self.is_empty = true;
    }

    #[inline(always)]
    pub fn add(&mut self, table: &Counts) {
        self.sums.resize(table.counters.len(), [0; LANES]);
        // A segment has at most 32 tables, so only what was spilled can fill a sum.
        let rows = self.sums.iter_mut().zip(&table.counters);
        if std::mem::take(&mut self.is_empty) {
            for (sums, counters) in rows {
                *sums = from_fn(|lane| counters.0[lane].into());
            }
        } else {
            for (sums, counters) in rows {
                let more: [u32; LANES] = from_fn(|lane| counters.0[lane].into());
                *sums = from_fn(|lane| sums[lane] + more[lane]);
            }
        }
        for (sums, spilled) in self.sums.iter_mut().zip(&table.spilled) {
            for (sum, &spilled) in sums.iter_mut().zip(spilled) {
                *sum = sum.saturating_add(spilled).min(SUM_LIMIT);
            }
        }
    }

    /// Moves the sums from the cells that the light colour keeps to those that the heavy one keeps.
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

    /// Multiplies each sum by the boards that its row and lane stand for, and splits the products
    /// into the bytes of `weights`.
    #[inline(always)]
    pub fn finish(
        &self,
        rows: &[Multiplicity],
        lanes: &[Multiplicity; BLOCK],
        weights: &mut Weights,
    ) {
        // Rows come in few kinds, so look up what each kind makes of the lanes of each half.
        let mut boards = [[[0; LANES]; Multiplicity::KINDS]; 2];
        for (boards, lanes) in boards.iter_mut().zip(lanes.as_chunks::<LANES>().0) {
            for (kind, boards) in boards.iter_mut().enumerate() {
                *boards = from_fn(|lane| lanes[lane].with(Multiplicity::of_kind(kind)));
            }
        }
        let bytes = self.bytes_of_greatest_weight(rows, &boards);
        weights.bytes = bytes;
        weights.planes.resize(rows.len() * bytes, [Mask::ZERO; 2]);
        for (half, (sums, boards)) in self.sums.chunks(rows.len()).zip(&boards).enumerate() {
            let planes = weights.planes.chunks_mut(bytes.max(1));
            for ((planes, sums), row) in planes.zip(sums).zip(rows) {
                let boards = &boards[row.kind()];
                let products: [u32; LANES] = from_fn(|lane| sums[lane].wrapping_mul(boards[lane]));
                for (byte, masks) in planes.iter_mut().enumerate() {
                    masks[half].0 = from_fn(|lane| (products[lane] >> (8 * byte)) as u8);
                }
            }
        }
    }

    /// `boards` has the boards that each lane stands for, by half and by the kind of its row.
    #[inline(always)]
    fn bytes_of_greatest_weight(&self, rows: &[Multiplicity], boards: &[ByKind; 2]) -> usize {
        let mut weight_bits = 0;
        for (sums, boards) in self.sums.chunks(rows.len()).zip(boards) {
            // This gathers every bit that is set in a sum. A number of boards is 0 or a power of
            // two, so multiplying only moves those bits.
            let mut sum_bits: ByKind = [[0; LANES]; _];
            for (sums, row) in sums.iter().zip(rows) {
                let bits = &mut sum_bits[row.kind()];
                *bits = from_fn(|lane| bits[lane] | sums[lane]);
            }
            let sum_bits = sum_bits.as_flattened();
            let all_bits = sum_bits.iter().fold(0, |all, bits| all | bits);
            assert!(all_bits < SUM_LIMIT, "a weight fits in 32 bits");
            for (bits, &boards) in sum_bits.iter().zip(boards.as_flattened()) {
                weight_bits |= bits.wrapping_mul(boards);
            }
        }
        (u32::BITS - weight_bits.leading_zeros()).div_ceil(8) as usize
    }
}
