//! The kernel for x86-64 with AVX2.
//!
//! An intrinsic that touches no memory is sound wherever an `Avx2` exists, because `new` has
//! checked the CPU. The safety comments say "the CPU" for that.

mod masks;

use std::arch::x86_64::*;
use std::mem::transmute;

use super::sliced::{self, Slices};
use super::tables::{Set, Tables};
use super::vectors::{Vectors, Word};

/// Proof that this CPU has the instructions of the kernel.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    /// The kernel, or None if this CPU lacks any of its instructions.
    pub fn new() -> Option<Self> {
        let supported = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        supported.then_some(Self(()))
    }

    /// The number of bits in each byte.
    #[inline(always)]
    pub(super) fn ones_by_byte(self, vector: __m256i) -> __m256i {
        // SAFETY: the CPU.
        unsafe {
            let ones = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
            let ones = _mm256_broadcastsi128_si256(ones);
            let nibble = _mm256_set1_epi8(15);
            let low = _mm256_shuffle_epi8(ones, self.and(vector, nibble));
            let high = _mm256_shuffle_epi8(ones, self.and(_mm256_srli_epi16::<4>(vector), nibble));
            _mm256_add_epi8(low, high)
        }
    }

    /// The vector with all ones in the first `count` lanes, as a masked load wants it.
    #[inline(always)]
    fn part<T: Word>(self, count: usize) -> __m256i {
        let pieces = (count.min(Self::lanes::<T>()) * size_of::<T>() / 4) as i32;
        // SAFETY: the CPU.
        unsafe {
            _mm256_cmpgt_epi32(_mm256_set1_epi32(pieces), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
        }
    }
}

/// AVX2 cannot pack lanes, so this table has a permutation that does it for each mask.
#[repr(align(32))]
struct Packings<const MASKS: usize>([[u32; 8]; MASKS]);

impl<const MASKS: usize> Packings<MASKS> {
    /// For each mask, the permutation of 32-bit pieces that moves its lanes to the front.
    const fn new() -> Self {
        let pieces_per_lane = 8 / MASKS.ilog2();
        let mut table = [[0; 8]; MASKS];
        let mut mask = 0;
        while mask < MASKS {
            let mut piece = 0;
            let mut filled = 0;
            while piece < 8 {
                table[mask][filled] = piece;
                filled += mask >> (piece / pieces_per_lane) & 1;
                piece += 1;
            }
            mask += 1;
        }
        Self(table)
    }
}

static PACK_WIDE: Packings<16> = Packings::new();
static PACK_NARROW: Packings<256> = Packings::new();

/// For each mask of 64-bit lanes, `u32::MAX` in the lanes outside it.
static OUTSIDE: [[u64; 4]; 16] = {
    let mut table = [[0; 4]; 16];
    let mut at = 0;
    while at < 64 {
        table[at / 4][at % 4] = if (at / 4) & (1 << (at % 4)) == 0 { u32::MAX as u64 } else { 0 };
        at += 1;
    }
    table
};

impl Vectors for Avx2 {
    type Vector = __m256i;

    #[inline(always)]
    fn lanes<T: Word>() -> usize {
        32 / size_of::<T>()
    }

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn run<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the CPU.
        unsafe { run(work) }
    }

    #[inline(always)]
    fn splat<T: Word>(self, word: T) -> __m256i {
        let word: u64 = word.into();
        // SAFETY: the CPU.
        unsafe {
            if T::WIDE { _mm256_set1_epi64x(word as i64) } else { _mm256_set1_epi32(word as i32) }
        }
    }

    #[inline(always)]
    fn load<T: Word>(self, from: &[T]) -> __m256i {
        // SAFETY: the CPU, and the slice is a vector long.
        unsafe { _mm256_loadu_si256(from[..Self::lanes::<T>()].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store<T: Word>(self, vector: __m256i, to: &mut [T]) {
        // SAFETY: the CPU, and the slice is a vector long.
        unsafe { _mm256_storeu_si256(to[..Self::lanes::<T>()].as_mut_ptr().cast(), vector) }
    }

    #[inline(always)]
    fn load_part<T: Word>(self, from: &[T]) -> __m256i {
        // SAFETY: the CPU, and the mask keeps the load within the slice.
        unsafe { _mm256_maskload_epi32(from.as_ptr().cast(), self.part::<T>(from.len())) }
    }

    #[inline(always)]
    fn store_part<T: Word>(self, vector: __m256i, to: &mut [T]) {
        // A masked store is microcoded on AMD, and slower than this.
        let mut words = [T::default(); 8];
        self.store(vector, &mut words);
        to.copy_from_slice(&words[..to.len()]);
    }

    #[inline(always)]
    fn and(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: the CPU.
        unsafe { _mm256_and_si256(a, b) }
    }

    #[inline(always)]
    fn or(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: the CPU.
        unsafe { _mm256_or_si256(a, b) }
    }

    #[inline(always)]
    fn without(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: the CPU.
        unsafe { _mm256_andnot_si256(b, a) }
    }

    #[inline(always)]
    fn add(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: the CPU.
        unsafe { _mm256_add_epi32(a, b) }
    }

    #[inline(always)]
    fn halve(self, a: __m256i) -> __m256i {
        // SAFETY: the CPU.
        unsafe { _mm256_srli_epi32::<1>(a) }
    }

    #[inline(always)]
    fn equal<T: Word>(self, a: __m256i, b: __m256i) -> u32 {
        // SAFETY: the CPU.
        unsafe {
            if T::WIDE {
                _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(a, b))) as u32
            } else {
                _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(a, b))) as u32
            }
        }
    }

    #[inline(always)]
    fn pack<T: Word>(self, vector: __m256i, mask: u32) -> __m256i {
        let mask = mask as usize;
        let order = if T::WIDE { &PACK_WIDE.0[mask % 16] } else { &PACK_NARROW.0[mask % 256] };
        // SAFETY: the CPU.
        unsafe { _mm256_permutevar8x32_epi32(vector, self.load(order)) }
    }

    /// Packs eight vectors before it stores any. A store's address is known late, and would hold up
    /// the loads behind it.
    #[inline(always)]
    fn keep_disjoint(self, words: &[u64; 64], bits: u64, to: &mut [u64; 64]) -> usize {
        let bits = self.splat(bits);
        let none = self.splat(0u64);
        let mut kept = 0;
        for words in words.as_chunks::<32>().0 {
            let mut packed = [(none, 0); 8];
            for (packed, words) in packed.iter_mut().zip(words.as_chunks::<4>().0) {
                let words = self.load(words);
                let fit = self.equal::<u64>(self.and(words, bits), none);
                *packed = (self.pack::<u64>(words, fit), fit.count_ones() as usize);
            }
            for (words, count) in packed {
                self.store(words, &mut to[kept..]);
                kept += count;
            }
        }
        kept
    }

    #[inline(always)]
    fn size_keys(self, sets: __m256i, ties: __m256i, mask: u32) -> __m256i {
        // SAFETY: the CPU.
        unsafe {
            let sizes = _mm256_sad_epu8(self.ones_by_byte(sets), _mm256_setzero_si256());
            let outside = self.load(&OUTSIDE[mask as usize % 16]);
            self.or(self.or(_mm256_slli_epi64::<16>(sizes), ties), outside)
        }
    }

    #[inline(always)]
    fn min_keys(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: the CPU.
        unsafe { _mm256_min_epu32(a, b) }
    }

    #[inline(always)]
    fn least_key(self, keys: __m256i) -> u32 {
        // SAFETY: the CPU.
        unsafe {
            let pair =
                _mm_min_epu32(_mm256_castsi256_si128(keys), _mm256_extracti128_si256::<1>(keys));
            _mm_cvtsi128_si32(_mm_min_epu32(pair, _mm_unpackhi_epi64(pair, pair))) as u32
        }
    }

    #[inline(always)]
    fn count_bits<T: Word>(self, words: impl Iterator<Item = T>) -> [u8; 64] {
        const EACH_BYTE: i64 = 0x0101_0101_0101_0101;
        // SAFETY: the CPU, and any two vectors are 64 valid bytes.
        unsafe {
            let byte_of_bit = _mm256_setr_epi64x(0, EACH_BYTE, 2 * EACH_BYTE, 3 * EACH_BYTE);
            let bit = self.splat(0x8040_2010_0804_0201u64);
            let mut sums = [_mm256_setzero_si256(); 2];
            for word in words {
                for (half, sum) in sums.iter_mut().enumerate().take(size_of::<T>() / 4) {
                    let half = self.splat((word.into() >> (32 * half)) as u32);
                    let held = self.and(_mm256_shuffle_epi8(half, byte_of_bit), bit);
                    *sum = _mm256_sub_epi8(*sum, _mm256_cmpeq_epi8(held, bit));
                }
            }
            transmute(sums)
        }
    }

    #[inline(never)]
    fn count_disjoint(self, short: &[u32], long: &[u32], live: u32, tables: &mut Tables) -> u64 {
        self.vectorize(
            #[inline(always)]
            || sliced::count_disjoint(self, short, long, live, tables),
        )
    }
}

impl Slices for Avx2 {
    #[inline(always)]
    fn transpose(self, words: &[u32; 32]) -> [u32; 32] {
        // SAFETY: the CPU.
        unsafe {
            // Gathers byte `b` of all the words into `planes[b]`, and then peels off its bits.
            let by_byte = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
            let by_byte = _mm256_broadcastsi128_si256(by_byte);
            let mut eights = [_mm256_setzero_si256(); 4];
            for (eight, words) in eights.iter_mut().zip(words.chunks(8)) {
                let fours = _mm256_shuffle_epi8(self.load(words), by_byte);
                *eight =
                    _mm256_permutevar8x32_epi32(fours, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
            }
            let [a, b, c, d] = eights;
            let even_ab = _mm256_unpacklo_epi64(a, b);
            let even_cd = _mm256_unpacklo_epi64(c, d);
            let odd_ab = _mm256_unpackhi_epi64(a, b);
            let odd_cd = _mm256_unpackhi_epi64(c, d);
            let planes = [
                _mm256_permute2x128_si256::<0x20>(even_ab, even_cd),
                _mm256_permute2x128_si256::<0x20>(odd_ab, odd_cd),
                _mm256_permute2x128_si256::<0x31>(even_ab, even_cd),
                _mm256_permute2x128_si256::<0x31>(odd_ab, odd_cd),
            ];
            let mut holders = [0; 32];
            for (holders, mut plane) in holders.chunks_mut(8).zip(planes) {
                for holders in holders.iter_mut().rev() {
                    *holders = _mm256_movemask_epi8(plane) as u32;
                    plane = _mm256_add_epi8(plane, plane);
                }
            }
            holders
        }
    }

    #[inline(always)]
    fn tally(self, tally: Set, set: Set) -> Set {
        // SAFETY: the CPU, and a set and a vector are both 32 plain bytes.
        unsafe {
            let ones = self.ones_by_byte(transmute::<Set, __m256i>(set));
            transmute::<__m256i, Set>(_mm256_add_epi8(transmute::<Set, __m256i>(tally), ones))
        }
    }
}
