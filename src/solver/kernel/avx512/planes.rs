//! A list of signatures as planes of bytes, for AVX-512. One plane has the cell of each placement,
//! the next has the first byte of each signature, and so on.
//!
//! ```text
//! for placement in list:
//!     if placement.signature & queen == 0: add it to the sieved list
//! ```
//!
//! A queen's two diagonals lie in two planes, so two tests take 64 placements. A byte permutation
//! then moves one plane of those that fit. That takes a third of the instructions of sieving whole
//! signatures.
//!
//! As in the parent module, "the CPU" in a safety comment means that holding an `Avx512` proves
//! that it has the instructions.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::Avx512;
use crate::solver::kernel::masks::Mask;

/// The bytes 0 to 63, each times `step` and plus `first`, and shifted right by `shift`.
pub(super) const fn counting(first: u8, step: u8, shift: u8) -> __m512i {
    let mut bytes = [0; 64];
    let mut at = 0;
    while at < 64 {
        bytes[at as usize] = (first + step * at) >> shift;
        at += 1;
    }
    // SAFETY: both are 64 plain bytes.
    unsafe { transmute(bytes) }
}

/// The lowest `count` bits, or all of them.
#[inline(always)]
pub(super) fn first_bits(count: usize) -> u64 {
    u64::MAX.checked_shl(count as u32).map_or(u64::MAX, |high| !high)
}

/// A list of placements, each with its cell and its signature.
#[derive(Default)]
pub struct Planes {
    /// Each plane has `stride` masks. The last three are never part of the list, so that whole
    /// vectors can be read and written from any place in it, or at its end.
    pub(super) masks: Vec<Mask>,
    pub(super) stride: usize,
    /// The bytes of a signature, each of which has a plane: 5 to 8.
    pub(super) bytes: usize,
    len: usize,
}

impl Planes {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Empties the list, and makes room for `len` signatures of `bytes` each.
    #[inline(always)]
    pub fn reset(&mut self, len: usize, bytes: usize) {
        // An odd stride spreads the planes over the sets of the cache.
        self.stride = (len.div_ceil(64) + 3) | 1;
        self.bytes = bytes.clamp(5, 8);
        self.len = 0;
        if self.masks.len() < self.stride * (1 + self.bytes) {
            // The old masks are freed first, so that both are never held at once.
            self.masks = Vec::new();
            self.masks = vec![Mask::ZERO; self.stride * (2 + self.bytes)];
        }
    }

    /// Adds the first `count` of `signatures`, which are all in `cell`.
    #[inline(always)]
    pub fn push(&mut self, kernel: Avx512, cell: u8, signatures: &[u64; 64], count: usize) {
        assert!(count <= 64 && self.len + count <= 64 * (self.stride - 3), "there is room");
        // SAFETY: the CPU. Eight vectors are 64 signatures, and each plane has room as just
        // checked.
        unsafe {
            let stride = 64 * self.stride;
            let to = self.masks.as_mut_ptr().cast::<u8>().add(self.len);
            _mm512_storeu_si512(to.cast(), _mm512_set1_epi8(cell as i8));
            let planes = deal_bytes(kernel, transmute::<[u64; 64], [__m512i; 8]>(*signatures));
            for (byte, &plane) in planes[..self.bytes].iter().enumerate() {
                _mm512_storeu_si512(to.add((1 + byte) * stride).cast(), plane);
            }
        }
        self.len += count;
    }

    /// Adds to `to` the placements in `chunks` of 128 that share no diagonal with `queen`.
    #[inline(always)]
    pub fn keep_clear_of(
        &self,
        kernel: Avx512,
        queen: u64,
        chunks: std::ops::Range<usize>,
        to: &mut Self,
    ) {
        assert!(chunks.end <= self.len.div_ceil(128) && to.bytes == self.bytes);
        let most = self.len.min(128 * chunks.end).saturating_sub(128 * chunks.start);
        assert!(to.len + most <= 64 * (to.stride - 3), "there is room");
        // SAFETY: the assertions above check what `sieve_planes` asks for.
        unsafe {
            match self.bytes {
                5 => self.sieve_planes::<6>(kernel, queen, chunks, to),
                6 => self.sieve_planes::<7>(kernel, queen, chunks, to),
                7 => self.sieve_planes::<8>(kernel, queen, chunks, to),
                _ => self.sieve_planes::<9>(kernel, queen, chunks, to),
            }
        }
    }

    /// Does the work of `keep_clear_of`, with the number of planes as a constant.
    ///
    /// # Safety
    ///
    /// Both lists have `PLANES` planes, the chunks are within this one, and `to` has room for them.
    #[inline(always)]
    unsafe fn sieve_planes<const PLANES: usize>(
        &self,
        _: Avx512,
        queen: u64,
        chunks: std::ops::Range<usize>,
        to: &mut Self,
    ) {
        // A diagonal past the last plane is used by no placement, so any plane will do to test it
        // in.
        let queen = queen & first_bits(8 * self.bytes);
        let [low, high] = [queen.trailing_zeros(), 63u32.wrapping_sub(queen.leading_zeros())]
            .map(|bit| bit as usize % 64 / 8 % self.bytes);
        let from_stride = self.stride;
        let to_stride = 64 * to.stride;
        let mut len = to.len;
        // SAFETY: the CPU, and what the caller has promised.
        unsafe {
            let from = self.masks.as_ptr().cast::<__m512i>();
            let room = to.masks.as_mut_ptr().cast::<u8>();
            let low_bits = _mm512_set1_epi8((queen >> (8 * low)) as i8);
            let high_bits = _mm512_set1_epi8((queen >> (8 * high)) as i8);
            let firsts = const { counting(0, 1, 0) };
            let seconds = const { counting(64, 1, 0) };
            for chunk in chunks {
                let from = from.add(2 * chunk);
                let mut fit = [0; 2];
                for (half, fit) in fit.iter_mut().enumerate() {
                    let clear =
                        _mm512_testn_epi8_mask(*from.add(half + (1 + low) * from_stride), low_bits);
                    *fit = _mm512_mask_testn_epi8_mask(
                        clear,
                        *from.add(half + (1 + high) * from_stride),
                        high_bits,
                    );
                }
                let left = self.len - 128 * chunk;
                if left < 128 {
                    fit = [fit[0] & first_bits(left), fit[1] & first_bits(left.saturating_sub(64))];
                }
                let counts = [fit[0].count_ones() as usize, fit[1].count_ones() as usize];
                let mut picks = _mm512_mask_compress_epi8(firsts, fit[0], firsts);
                let later = _mm512_mask_compress_epi8(seconds, fit[1], seconds);
                // A store across two cache lines is the dearest step, so both halves share one if
                // they can.
                if counts[0] + counts[1] < 64 {
                    picks = _mm512_mask_expand_epi8(picks, u64::MAX << counts[0], later);
                    for plane in 0..PLANES {
                        let from = from.add(plane * from_stride);
                        let to = room.add(plane * to_stride + len);
                        _mm512_storeu_si512(
                            to.cast(),
                            _mm512_permutex2var_epi8(*from, picks, *from.add(1)),
                        );
                    }
                } else {
                    for plane in 0..PLANES {
                        let from = from.add(plane * from_stride);
                        let to = room.add(plane * to_stride + len);
                        _mm512_storeu_si512(to.cast(), _mm512_permutexvar_epi8(picks, *from));
                        _mm512_storeu_si512(
                            to.add(counts[0]).cast(),
                            _mm512_permutexvar_epi8(later, *from.add(1)),
                        );
                    }
                }
                len += counts[0] + counts[1];
            }
        }
        to.len = len;
    }

    /// Empties `to`, and makes room in it for all of this list.
    #[inline(always)]
    pub fn make_room(&self, to: &mut Self) {
        to.reset(self.len, self.bytes);
    }
}

/// Gives vector `b` the bytes whose place in all eight is `b` more than a multiple of 8.
#[inline(always)]
pub(super) fn deal_bytes(_: Avx512, mut vectors: [__m512i; 8]) -> [__m512i; 8] {
    let even = const { counting(0, 2, 0) };
    let odd = const { counting(1, 2, 0) };
    for _ in 0..3 {
        let before = vectors;
        for at in 0..4 {
            // SAFETY: the CPU.
            unsafe {
                vectors[at] = _mm512_permutex2var_epi8(before[2 * at], even, before[2 * at + 1]);
                vectors[at + 4] = _mm512_permutex2var_epi8(before[2 * at], odd, before[2 * at + 1]);
            }
        }
    }
    vectors
}
