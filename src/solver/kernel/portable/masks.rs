//! Masks for any CPU that has none of its own: plain loops over arrays, which the compiler turns
//! into vector code.

use std::array::from_fn;

use super::Portable;
use crate::solver::kernel::masks::{Counters, LANES, Mask, Masks};

/// A 1 in each byte.
const EACH: u64 = 0x0101_0101_0101_0101;

impl Masks for Portable {
    type Bytes = [u64; 8];
    /// Lanes are not packed, so a position only says which of the two masks of weights to use.
    type Positions = usize;
    type Sums = [u32; 8];

    const PACKS_LANES: bool = false;
    const PARTS: usize = 1;
    const SIDE_BY_SIDE: usize = 1;

    #[inline(always)]
    fn read(self, mask: &Mask, _: usize) -> Self::Bytes {
        from_fn(|at| u64::from_le_bytes(mask.0.as_chunks().0[at]))
    }

    #[inline(always)]
    fn write(self, bytes: Self::Bytes, mask: &mut Mask, _: usize) {
        for (to, word) in mask.0.as_chunks_mut().0.iter_mut().zip(bytes) {
            *to = word.to_le_bytes();
        }
    }

    #[inline(always)]
    fn both(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes {
        from_fn(|at| a[at] & b[at])
    }

    #[inline(always)]
    fn neither(self, all: Self::Bytes, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes {
        from_fn(|at| all[at] & !(a[at] | b[at]))
    }

    #[inline(always)]
    fn ones(self, bytes: Self::Bytes) -> Self::Bytes {
        from_fn(|at| {
            let pairs = bytes[at] - (bytes[at] >> 1 & (0x55 * EACH));
            let nibbles = (pairs & (0x33 * EACH)) + (pairs >> 2 & (0x33 * EACH));
            (nibbles + (nibbles >> 4)) & (0x0f * EACH)
        })
    }

    #[inline(always)]
    fn add_lanes(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes {
        from_fn(|at| a[at].wrapping_add(b[at]))
    }

    #[inline(always)]
    fn add_to_counters(self, bytes: Self::Bytes, counters: &mut Counters, _: usize) {
        let mut mask = Mask::ZERO;
        self.write(bytes, &mut mask, 0);
        add_to_counters(&mask, counters);
    }

    #[inline(always)]
    fn positions(self, positions: &Mask, _: usize) -> usize {
        usize::from(positions.0[0]) / LANES
    }

    #[inline(always)]
    fn no_sums(self) -> Self::Sums {
        [0; 8]
    }

    #[inline(always)]
    fn weigh<const V: usize, const SIZE: usize, const NARROW: bool>(
        self,
        mut sums: Self::Sums,
        counts: &[Self::Bytes; V],
        weights: &[Mask; 2],
        halves: &[usize; V],
    ) -> Self::Sums {
        for (&counts, half) in counts.iter().zip(halves) {
            let mut mask = Mask::ZERO;
            self.write(counts, &mut mask, 0);
            add_products(&mask, &weights[half % 2], &mut sums);
        }
        sums
    }

    #[inline(always)]
    fn total(self, sums: Self::Sums) -> u64 {
        sums.into_iter().map(u64::from).sum()
    }

    #[inline(always)]
    fn slice(self, signatures: &[u64], starts: &[u32; LANES], _: u32, holders: &mut [Mask; 64]) {
        // These are eight squares of 64 × 64 bits side by side, each with the signatures of eight
        // lanes.
        let mut rows = [[0u64; 8]; 64];
        for (lane, &start) in starts.iter().enumerate() {
            for (at, &signature) in signatures[start as usize..][..8].iter().enumerate() {
                rows[lane % 8 * 8 + at][lane / 8] = signature;
            }
        }
        swap_corners::<32>(&mut rows);
        swap_corners::<16>(&mut rows);
        swap_corners::<8>(&mut rows);
        swap_corners::<4>(&mut rows);
        swap_corners::<2>(&mut rows);
        swap_corners::<1>(&mut rows);
        for (holders, row) in holders.iter_mut().zip(&rows) {
            self.write(*row, holders, 0);
        }
    }
}

// Inlined, these two would take their bytes out of words one by one, instead of as vectors.
#[inline(never)]
fn add_to_counters(counts: &Mask, counters: &mut Counters) {
    for (counter, &count) in counters.0.iter_mut().zip(&counts.0) {
        *counter = counter.saturating_add(count.into());
    }
}

#[inline(never)]
fn add_products(counts: &Mask, weights: &Mask, sums: &mut [u32; 8]) {
    // Four products of at most 64 × 255 fit in 16 bits.
    let mut fours = [0u16; 16];
    for (counts, weights) in counts.0.as_chunks::<16>().0.iter().zip(weights.0.as_chunks::<16>().0)
    {
        fours =
            from_fn(|at| fours[at].wrapping_add(u16::from(counts[at]) * u16::from(weights[at])));
    }
    *sums = from_fn(|at| sums[at].wrapping_add(u32::from(fours[at]) + u32::from(fours[at + 8])));
}

/// One step of a transposition: in each square of `2 * SIZE` bits, swaps the top right quarter with
/// the bottom left.
#[inline(always)]
fn swap_corners<const SIZE: usize>(rows: &mut [[u64; 8]; 64]) {
    let low = u64::MAX / ((1 << SIZE) + 1);
    for square in rows.chunks_exact_mut(2 * SIZE) {
        let (top, bottom) = square.split_at_mut(SIZE);
        // One flat loop, which the compiler vectorises more surely than a loop over rows.
        for (top, bottom) in top.as_flattened_mut().iter_mut().zip(bottom.as_flattened_mut()) {
            let swapped = (*top >> SIZE ^ *bottom) & low;
            *top ^= swapped << SIZE;
            *bottom ^= swapped;
        }
    }
}
