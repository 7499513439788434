//! Masks with AVX2: two parts each.
//!
//! As in the parent module, "the CPU" in a safety comment means that holding an `Avx2` proves that
//! it has the instructions.

use std::arch::x86_64::*;
use std::mem::{MaybeUninit, transmute};

use super::Avx2;
use crate::solver::kernel::masks::{Counters, LANES, MAX_WEIGHED, Mask, Masks, check_starts};
use crate::solver::kernel::vectors::Vectors;

/// A byte shuffle chooses among 16 bytes, so each quarter of a mask has its own window of weights.
#[derive(Clone, Copy)]
pub struct Windows {
    /// Where each window starts. That is at most 112, so that its 16 bytes are within the weights.
    starts: [usize; 2],
    /// Each lane's position within its window.
    offsets: __m256i,
}

impl Avx2 {
    /// One step of transposing the 8 × 8 bits that eight rows have in each byte: in each square of
    /// `2 * SIZE` bits, it swaps the top right quarter with the bottom left.
    #[inline(always)]
    fn swap_corners<const SIZE: i32>(self, rows: &mut [__m256i; 8]) {
        let low = self.splat(u64::MAX / ((1 << SIZE) + 1));
        for top in 0..8 {
            let bottom = top | SIZE as usize;
            if top != bottom {
                // SAFETY: the CPU.
                unsafe {
                    let unlike =
                        _mm256_xor_si256(_mm256_srli_epi64::<SIZE>(rows[top]), rows[bottom]);
                    let swapped = self.and(unlike, low);
                    rows[top] = _mm256_xor_si256(rows[top], _mm256_slli_epi64::<SIZE>(swapped));
                    rows[bottom] = _mm256_xor_si256(rows[bottom], swapped);
                }
            }
        }
    }
}

impl Masks for Avx2 {
    type Bytes = __m256i;
    type Positions = Windows;
    type Sums = __m256i;

    const PACKS_LANES: bool = true;
    const PARTS: usize = 2;
    const SIDE_BY_SIDE: usize = 2;

    #[inline(always)]
    fn read(self, mask: &Mask, part: usize) -> __m256i {
        // SAFETY: both are 32 plain bytes.
        unsafe { transmute::<[u8; 32], __m256i>(mask.0.as_chunks().0[part]) }
    }

    #[inline(always)]
    fn write(self, bytes: __m256i, mask: &mut Mask, part: usize) {
        // SAFETY: both are 32 plain bytes.
        mask.0.as_chunks_mut().0[part] = unsafe { transmute::<__m256i, [u8; 32]>(bytes) };
    }

    #[inline(always)]
    fn both(self, a: __m256i, b: __m256i) -> __m256i {
        self.and(a, b)
    }

    #[inline(always)]
    fn neither(self, all: __m256i, a: __m256i, b: __m256i) -> __m256i {
        self.without(all, self.or(a, b))
    }

    #[inline(always)]
    fn ones(self, bytes: __m256i) -> __m256i {
        self.ones_by_byte(bytes)
    }

    #[inline(always)]
    fn add_lanes(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: the CPU.
        unsafe { _mm256_add_epi8(a, b) }
    }

    #[inline(always)]
    fn add_to_counters(self, bytes: __m256i, counters: &mut Counters, part: usize) {
        let counters = &mut counters.0.as_chunks_mut::<32>().0[part];
        // SAFETY: the CPU, and all of these are plain bytes.
        unsafe {
            let mut sums: [__m256i; 2] = transmute(*counters);
            for (sum, more) in sums.iter_mut().zip(transmute::<__m256i, [__m128i; 2]>(bytes)) {
                *sum = _mm256_adds_epu16(*sum, _mm256_cvtepu8_epi16(more));
            }
            *counters = transmute::<[__m256i; 2], [u16; 32]>(sums);
        }
    }

    #[inline(always)]
    fn positions(self, positions: &Mask, part: usize) -> Windows {
        let [low, high] = [0, 16].map(|lane| positions.0[32 * part + lane].min(112));
        let starts = if positions.0[32 * part + 31] - low < 16 { [low; 2] } else { [low, high] };
        // SAFETY: the CPU.
        let offsets = unsafe {
            let [low, high] = starts.map(|start| _mm_set1_epi8(start as i8));
            _mm256_sub_epi8(self.read(positions, part), _mm256_set_m128i(high, low))
        };
        Windows { starts: starts.map(usize::from), offsets }
    }

    #[inline(always)]
    fn are_narrow(self, windows: &Windows) -> bool {
        windows.starts[0] == windows.starts[1]
    }

    #[inline(always)]
    fn prefetch(self, weights: &[Mask; 2], windows: &Windows) {
        // SAFETY: the CPU. A prefetch reads nothing.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(
                weights.as_ptr().cast::<i8>().wrapping_add(windows.starts[0]),
            )
        }
    }

    #[inline(always)]
    fn no_sums(self) -> __m256i {
        self.splat(0u64)
    }

    #[inline(always)]
    fn weigh<const V: usize, const SIZE: usize, const NARROW: bool>(
        self,
        mut sums: __m256i,
        counts: &[__m256i; V],
        weights: &[Mask; 2],
        windows: &[Windows; V],
    ) -> __m256i {
        // So many vectors of products can be added up in 16 bits.
        let together = MAX_WEIGHED / (8 * SIZE);
        let mut pairs = self.no_sums();
        for (part, (&counts, windows)) in counts.iter().zip(windows).enumerate() {
            // SAFETY: the CPU, and a window starts at least 16 bytes before the weights end.
            unsafe {
                let low = weights.as_ptr().cast::<u8>().add(windows.starts[0]).cast();
                let high = weights.as_ptr().cast::<u8>().add(windows.starts[1]).cast();
                let weights = match NARROW {
                    true => _mm256_broadcastsi128_si256(_mm_loadu_si128(low)),
                    false => _mm256_loadu2_m128i(high, low),
                };
                let weights = _mm256_shuffle_epi8(weights, windows.offsets);
                pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(weights, counts));
                if (part + 1) % together == 0 || part + 1 == V {
                    sums = self.add(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                    pairs = self.no_sums();
                }
            }
        }
        sums
    }

    #[inline(always)]
    fn total(self, sums: __m256i) -> u64 {
        // SAFETY: both are 32 plain bytes.
        let sums: [u32; 8] = unsafe { transmute(sums) };
        sums.into_iter().map(u64::from).sum()
    }

    /// Transposes the bytes first, and then the bits, for 32 lanes at a time.
    #[inline(always)]
    fn slice(
        self,
        signatures: &[u64],
        starts: &[u32; LANES],
        width: u32,
        holders: &mut [Mask; 64],
    ) {
        check_starts(signatures, starts);
        for (half, starts) in starts.as_chunks::<32>().0.iter().enumerate() {
            // `bytes[b][at]` has byte b of signature `at` of each lane.
            let mut bytes = [[MaybeUninit::<__m256i>::uninit(); 8]; 8];
            // SAFETY: the CPU. The starts have been checked, the first loop writes
            // all of `bytes`, and the stores fill half of a mask.
            unsafe {
                for at in [0, 2, 4, 6] {
                    let mut rows = [self.no_sums(); 16];
                    for (lane, row) in rows.iter_mut().enumerate() {
                        let low = signatures.as_ptr().add(starts[lane] as usize + at);
                        let high = signatures.as_ptr().add(starts[lane + 16] as usize + at);
                        *row = _mm256_loadu2_m128i(high.cast(), low.cast());
                    }
                    // Four perfect shuffles transpose 16 × 16 bytes.
                    for _ in 0..4 {
                        let before = rows;
                        for row in 0..8 {
                            rows[2 * row] = _mm256_unpacklo_epi8(before[row], before[row + 8]);
                            rows[2 * row + 1] = _mm256_unpackhi_epi8(before[row], before[row + 8]);
                        }
                    }
                    for (byte, row) in rows.into_iter().enumerate() {
                        bytes[byte % 8][at + byte / 8].write(row);
                    }
                }
                let used = holders.as_chunks_mut::<8>().0.iter_mut();
                for (holders, bytes) in used.take(width.div_ceil(8) as usize).zip(&bytes) {
                    let mut rows: [__m256i; 8] = transmute(*bytes);
                    self.swap_corners::<4>(&mut rows);
                    self.swap_corners::<2>(&mut rows);
                    self.swap_corners::<1>(&mut rows);
                    for (holders, row) in holders.iter_mut().zip(rows) {
                        _mm256_storeu_si256(holders.0[32 * half..].as_mut_ptr().cast(), row);
                    }
                }
            }
        }
    }
}
