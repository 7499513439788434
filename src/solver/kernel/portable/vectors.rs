//! Vectors for any CPU, of one lane each.

use super::Portable;
use crate::solver::kernel::sliced::{self, Slices};
use crate::solver::kernel::tables::{Set, Tables};
use crate::solver::kernel::vectors::{Vectors, Word};

/// A 1 in each byte.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

impl Vectors for Portable {
    type Vector = u64;

    #[inline(always)]
    fn lanes<T: Word>() -> usize {
        1
    }

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat<T: Word>(self, word: T) -> u64 {
        word.into()
    }

    #[inline(always)]
    fn load<T: Word>(self, from: &[T]) -> u64 {
        from[0].into()
    }

    #[inline(always)]
    fn store<T: Word>(self, vector: u64, to: &mut [T]) {
        to[0] = T::truncate(vector);
    }

    #[inline(always)]
    fn load_part<T: Word>(self, _: &[T]) -> u64 {
        0
    }

    #[inline(always)]
    fn store_part<T: Word>(self, _: u64, _: &mut [T]) {}

    #[inline(always)]
    fn and(self, a: u64, b: u64) -> u64 {
        a & b
    }

    #[inline(always)]
    fn or(self, a: u64, b: u64) -> u64 {
        a | b
    }

    #[inline(always)]
    fn without(self, a: u64, b: u64) -> u64 {
        a & !b
    }

    #[inline(always)]
    fn add(self, a: u64, b: u64) -> u64 {
        (a as u32).wrapping_add(b as u32).into()
    }

    #[inline(always)]
    fn halve(self, a: u64) -> u64 {
        a >> 1
    }

    #[inline(always)]
    fn equal<T: Word>(self, a: u64, b: u64) -> u32 {
        (a == b).into()
    }

    #[inline(always)]
    fn pack<T: Word>(self, vector: u64, _: u32) -> u64 {
        vector
    }

    #[inline(always)]
    fn size_keys(self, sets: u64, ties: u64, mask: u32) -> u64 {
        if mask & 1 == 0 { u32::MAX.into() } else { u64::from(sets.count_ones()) << 16 | ties }
    }

    #[inline(always)]
    fn min_keys(self, a: u64, b: u64) -> u64 {
        a.min(b)
    }

    #[inline(always)]
    fn least_key(self, keys: u64) -> u32 {
        keys as u32
    }

    #[inline(always)]
    fn count_bits<T: Word>(self, words: impl Iterator<Item = T>) -> [u8; 64] {
        // Byte `b` of `sums[i]` counts bit `8 * b + i`.
        let mut sums = [0u64; 8];
        for word in words {
            for (bit, sum) in sums.iter_mut().enumerate() {
                *sum += word.into() >> bit & LOW_BITS;
            }
        }
        std::array::from_fn(|bit| (sums[bit % 8] >> (bit / 8 * 8)) as u8)
    }

    fn count_disjoint(self, short: &[u32], long: &[u32], live: u32, tables: &mut Tables) -> u64 {
        sliced::count_disjoint(self, short, long, live, tables)
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn keep_disjoint(self, words: &[u64; 64], bits: u64, to: &mut [u64; 64]) -> usize {
        super::neon::sieve::keep_disjoint(words, bits, to)
    }
}

impl Slices for Portable {
    #[inline(always)]
    fn transpose(self, words: &[u32; 32]) -> [u32; 32] {
        let mut words = *words;
        let blocks =
            [(16, 0xffff), (8, 0xff_00ff), (4, 0xf0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
        for (size, low) in blocks {
            for pair in words.chunks_exact_mut(2 * size) {
                let (upper, lower) = pair.split_at_mut(size);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    let swapped = (*upper >> size ^ *lower) & low;
                    *upper ^= swapped << size;
                    *lower ^= swapped;
                }
            }
        }
        words
    }

    #[inline(always)]
    fn tally(self, tally: Set, set: Set) -> Set {
        tally.zip(set, |tally, word| {
            let pairs = word - (word >> 1 & (0x55 * LOW_BITS));
            let nibbles = (pairs & (0x33 * LOW_BITS)) + (pairs >> 2 & (0x33 * LOW_BITS));
            tally + ((nibbles + (nibbles >> 4)) & (0x0f * LOW_BITS))
        })
    }
}
