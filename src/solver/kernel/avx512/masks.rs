//! Masks with AVX-512: one register each.
//!
//! As in the parent module, "the CPU" in a safety comment means that holding an `Avx512` proves
//! that it has the instructions.

use std::arch::x86_64::*;
use std::mem::{MaybeUninit, transmute};

use super::Avx512;
use crate::solver::kernel::masks::{Counters, LANES, Mask, Masks, check_starts};
use crate::solver::kernel::vectors::Vectors;

/// Picks four bytes, from `first` on, of each signature in two lanes. They come out ordered by pair
/// of bytes, then lane, then byte, and last by signature, backwards as GFNI wants them.
const fn four_bytes_from(first: u8) -> Mask {
    let mut picks = [0; 64];
    let mut to = 0;
    while to < 64 {
        let pair = to / 32;
        let lane = to / 16 % 2;
        let byte = to / 8 % 2;
        let signature = 7 - to % 8;
        picks[to as usize] = 64 * lane + 8 * signature + first + 2 * pair + byte;
        to += 1;
    }
    Mask(picks)
}

impl Masks for Avx512 {
    type Bytes = __m512i;
    type Positions = __m512i;
    /// Each layer has a vector of its own, so that their additions do not wait for each other.
    type Sums = [__m512i; 3];

    const PACKS_LANES: bool = true;
    const PARTS: usize = 1;
    const SIDE_BY_SIDE: usize = 3;

    #[inline(always)]
    fn read(self, mask: &Mask, _: usize) -> __m512i {
        // SAFETY: both are 64 plain bytes.
        unsafe { transmute(*mask) }
    }

    #[inline(always)]
    fn write(self, bytes: __m512i, mask: &mut Mask, _: usize) {
        // SAFETY: both are 64 plain bytes.
        *mask = unsafe { transmute::<__m512i, Mask>(bytes) };
    }

    #[inline(always)]
    fn both(self, a: __m512i, b: __m512i) -> __m512i {
        self.and(a, b)
    }

    #[inline(always)]
    fn neither(self, all: __m512i, a: __m512i, b: __m512i) -> __m512i {
        self.without(all, self.or(a, b))
    }

    #[inline(always)]
    fn ones(self, bytes: __m512i) -> __m512i {
        // SAFETY: the CPU.
        unsafe { _mm512_popcnt_epi8(bytes) }
    }

    #[inline(always)]
    fn add_lanes(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: the CPU.
        unsafe { _mm512_add_epi8(a, b) }
    }

    #[inline(always)]
    fn add_to_counters(self, bytes: __m512i, counters: &mut Counters, _: usize) {
        // SAFETY: the CPU, and the counters are two vectors of plain bytes.
        unsafe {
            let [low, high]: [__m512i; 2] = transmute(*counters);
            let more_low = _mm512_cvtepu8_epi16(_mm512_castsi512_si256(bytes));
            let more_high = _mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64::<1>(bytes));
            let sums = [_mm512_adds_epu16(low, more_low), _mm512_adds_epu16(high, more_high)];
            *counters = transmute::<[__m512i; 2], Counters>(sums);
        }
    }

    #[inline(always)]
    fn positions(self, positions: &Mask, _: usize) -> __m512i {
        self.read(positions, 0)
    }

    #[inline(always)]
    fn no_sums(self) -> Self::Sums {
        [self.splat(0u64); 3]
    }

    #[inline(always)]
    fn weigh<const V: usize, const SIZE: usize, const NARROW: bool>(
        self,
        mut sums: Self::Sums,
        counts: &[__m512i; V],
        weights: &[Mask; 2],
        positions: &[__m512i; V],
    ) -> Self::Sums {
        let low = self.read(&weights[0], 0);
        let high = self.read(&weights[1], 0);
        for ((sums, &counts), &positions) in sums.iter_mut().zip(counts).zip(positions) {
            // SAFETY: the CPU.
            unsafe {
                let weights = _mm512_permutex2var_epi8(low, positions, high);
                *sums = _mm512_dpbusd_epi32(*sums, weights, counts);
            }
        }
        sums
    }

    #[inline(always)]
    fn total(self, sums: Self::Sums) -> u64 {
        let [first, second, third] = sums;
        // Each is below 2^14 × 4 × 255 × 64, so their sum fits in 32 bits.
        let sums = self.add(self.add(first, second), third);
        // SAFETY: the CPU.
        unsafe {
            let low = self.and(sums, self.splat(0xffff_ffffu64));
            let high = _mm512_srli_epi64::<32>(sums);
            _mm512_reduce_add_epi64(_mm512_add_epi64(low, high)) as u64
        }
    }

    /// Takes the signatures apart into quarters of 16 bits, so that an unused quarter costs little.
    #[inline(always)]
    fn slice(
        self,
        signatures: &[u64],
        starts: &[u32; LANES],
        width: u32,
        holders: &mut [Mask; 64],
    ) {
        let picks = [const { four_bytes_from(0) }, const { four_bytes_from(4) }];
        let mut quarters = [[MaybeUninit::<__m512i>::uninit(); 16]; 4];
        check_starts(signatures, starts);
        // SAFETY: the CPU. The starts have been checked, and the first loop writes all of
        // `quarters`.
        unsafe {
            let transposing = self.splat(0x8040_2010_0804_0201u64);
            // `quarters[q][first]` gets 16 bytes from every 16th lane: one for each bit of quarter
            // q.
            for first in 0..16 {
                let mut lanes = [transposing; 4];
                for (at, lane) in lanes.iter_mut().enumerate() {
                    let start = signatures.as_ptr().add(starts[first + 16 * at] as usize);
                    *lane = _mm512_loadu_si512(start.cast());
                }
                let [a, b, c, d] = lanes;
                for (half, picks) in picks.iter().enumerate() {
                    let ab = _mm512_permutex2var_epi8(a, self.read(picks, 0), b);
                    let cd = _mm512_permutex2var_epi8(c, self.read(picks, 0), d);
                    let low = _mm512_shuffle_i64x2::<0b01_00_01_00>(ab, cd);
                    let high = _mm512_shuffle_i64x2::<0b11_10_11_10>(ab, cd);
                    for (quarter, bytes) in [(2 * half, low), (2 * half + 1, high)] {
                        let bits = _mm512_gf2p8affine_epi64_epi8::<0>(transposing, bytes);
                        quarters[quarter][first].write(bits);
                    }
                }
            }
            let used = holders.as_chunks_mut::<16>().0.iter_mut().take(width.div_ceil(16) as usize);
            for (holders, quarter) in used.zip(&quarters) {
                // Four perfect shuffles transpose 16 × 16 bytes.
                let mut rows: [__m512i; 16] = transmute(*quarter);
                for _ in 0..4 {
                    let before = rows;
                    for at in 0..8 {
                        rows[2 * at] = _mm512_unpacklo_epi8(before[at], before[at + 8]);
                        rows[2 * at + 1] = _mm512_unpackhi_epi8(before[at], before[at + 8]);
                    }
                }
                *holders = transmute::<[__m512i; 16], [Mask; 16]>(rows);
            }
        }
    }
}
