//! Vectors with AVX-512.
//!
//! As in the parent module, "the CPU" in a safety comment means that holding an `Avx512` proves
//! that it has the instructions.

use std::arch::x86_64::*;

use super::Avx512;
use super::permuted;
use crate::solver::kernel::tables::Tables;
use crate::solver::kernel::vectors::{Vectors, Word};

impl Avx512 {
    /// The mask of the 32-bit pieces of the first `count` lanes.
    #[inline(always)]
    fn part<T: Word>(count: usize) -> u16 {
        Self::first_lanes(count.min(Self::lanes::<T>()) * size_of::<T>() / 4) as u16
    }
}

impl Vectors for Avx512 {
    type Vector = __m512i;

    #[inline(always)]
    fn lanes<T: Word>() -> usize {
        64 / size_of::<T>()
    }

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,gfni,avx512f,avx512bw,avx512dq,avx512vl")]
        #[target_feature(enable = "avx512vbmi,avx512vbmi2,avx512vpopcntdq,avx512bitalg,avx512vnni")]
        fn run<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the CPU.
        unsafe { run(work) }
    }

    #[inline(always)]
    fn splat<T: Word>(self, word: T) -> __m512i {
        let word: u64 = word.into();
        // SAFETY: the CPU.
        unsafe {
            if T::WIDE { _mm512_set1_epi64(word as i64) } else { _mm512_set1_epi32(word as i32) }
        }
    }

    #[inline(always)]
    fn load<T: Word>(self, from: &[T]) -> __m512i {
        // SAFETY: the CPU, and the slice is a vector long.
        unsafe { _mm512_loadu_si512(from[..Self::lanes::<T>()].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store<T: Word>(self, vector: __m512i, to: &mut [T]) {
        // SAFETY: the CPU, and the slice is a vector long.
        unsafe { _mm512_storeu_si512(to[..Self::lanes::<T>()].as_mut_ptr().cast(), vector) }
    }

    #[inline(always)]
    fn load_part<T: Word>(self, from: &[T]) -> __m512i {
        // SAFETY: the CPU, and the mask keeps the load within the slice.
        unsafe { _mm512_maskz_loadu_epi32(Self::part::<T>(from.len()), from.as_ptr().cast()) }
    }

    #[inline(always)]
    fn store_part<T: Word>(self, vector: __m512i, to: &mut [T]) {
        // SAFETY: the CPU, and the mask keeps the store within the slice.
        unsafe {
            _mm512_mask_storeu_epi32(to.as_mut_ptr().cast(), Self::part::<T>(to.len()), vector)
        }
    }

    #[inline(always)]
    fn and(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: the CPU.
        unsafe { _mm512_and_si512(a, b) }
    }

    #[inline(always)]
    fn or(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: the CPU.
        unsafe { _mm512_or_si512(a, b) }
    }

    #[inline(always)]
    fn without(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: the CPU.
        unsafe { _mm512_andnot_si512(b, a) }
    }

    #[inline(always)]
    fn add(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: the CPU.
        unsafe { _mm512_add_epi32(a, b) }
    }

    #[inline(always)]
    fn halve(self, a: __m512i) -> __m512i {
        // SAFETY: the CPU.
        unsafe { _mm512_srli_epi32::<1>(a) }
    }

    #[inline(always)]
    fn equal<T: Word>(self, a: __m512i, b: __m512i) -> u32 {
        // SAFETY: the CPU.
        unsafe {
            if T::WIDE {
                _mm512_cmpeq_epi64_mask(a, b).into()
            } else {
                _mm512_cmpeq_epi32_mask(a, b).into()
            }
        }
    }

    #[inline(always)]
    fn pack<T: Word>(self, vector: __m512i, mask: u32) -> __m512i {
        // The zeroing form waits on its destination register on Zen 4 and 5, so this one merges.
        // SAFETY: the CPU.
        unsafe {
            if T::WIDE {
                _mm512_mask_compress_epi64(vector, mask as u8, vector)
            } else {
                _mm512_mask_compress_epi32(vector, mask as u16, vector)
            }
        }
    }

    #[inline(always)]
    fn size_keys(self, sets: __m512i, ties: __m512i, mask: u32) -> __m512i {
        // SAFETY: the CPU.
        unsafe {
            _mm512_mask_or_epi64(
                self.splat(u64::from(u32::MAX)),
                mask as u8,
                _mm512_slli_epi64::<16>(_mm512_popcnt_epi64(sets)),
                ties,
            )
        }
    }

    #[inline(always)]
    fn min_keys(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: the CPU.
        unsafe { _mm512_min_epu32(a, b) }
    }

    #[inline(always)]
    fn least_key(self, keys: __m512i) -> u32 {
        // SAFETY: the CPU.
        unsafe { _mm512_reduce_min_epu64(keys) as u32 }
    }

    #[inline(always)]
    fn count_bits<T: Word>(self, words: impl Iterator<Item = T>) -> [u8; 64] {
        // SAFETY: the CPU, and any vector is 64 valid bytes.
        unsafe {
            let mut sums = _mm512_setzero_si512();
            for word in words {
                sums = _mm512_sub_epi8(sums, _mm512_movm_epi8(word.into()));
            }
            std::mem::transmute(sums)
        }
    }

    #[inline(never)]
    fn count_disjoint(self, short: &[u32], long: &[u32], live: u32, _: &mut Tables) -> u64 {
        self.vectorize(
            #[inline(always)]
            || permuted::count_disjoint(self, short, long, live),
        )
    }
}
