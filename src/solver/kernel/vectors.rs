//! What an instruction set must offer for work on lists of words. The algorithms are written once,
//! over this trait.

use std::ops::{BitAnd, BitOr};

use super::tables::Tables;

/// The integer in a vector lane.
pub trait Word:
    Copy + Default + Eq + Into<u64> + BitAnd<Output = Self> + BitOr<Output = Self> + sealed::Sealed
{
    /// Whether it has 64 bits, and not 32.
    const WIDE: bool;

    /// The low bits of `wide`.
    fn truncate(wide: u64) -> Self;
}

impl Word for u32 {
    const WIDE: bool = false;

    #[inline(always)]
    fn truncate(wide: u64) -> Self {
        wide as u32
    }
}

impl Word for u64 {
    const WIDE: bool = true;

    #[inline(always)]
    fn truncate(wide: u64) -> Self {
        wide
    }
}

/// The kernels' loads and stores are sound for these two types alone.
mod sealed {
    pub trait Sealed {}
    impl Sealed for u32 {}
    impl Sealed for u64 {}
}

/// The most lanes that any kernel has, and so the slack that a list needs for a whole-vector store.
pub const SLACK: usize = 16;

/// One instruction set. Holding a value proves that the CPU supports it.
///
/// A mask here is a `u32` with a bit for each lane, and not a `Mask`. `load` and `store` panic on a
/// slice shorter than a vector.
pub trait Vectors: Copy {
    type Vector: Copy;

    /// How many words of type `T` a vector holds.
    fn lanes<T: Word>() -> usize;

    /// Compiles `work`, and what is inlined into it, for this instruction set.
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R;

    /// The vector with `word` in every lane.
    fn splat<T: Word>(self, word: T) -> Self::Vector;
    fn load<T: Word>(self, from: &[T]) -> Self::Vector;
    fn store<T: Word>(self, vector: Self::Vector, to: &mut [T]);
    /// Loads a slice shorter than a vector, and zeros after it.
    fn load_part<T: Word>(self, from: &[T]) -> Self::Vector;
    /// Fills a slice shorter than a vector from the first lanes.
    fn store_part<T: Word>(self, vector: Self::Vector, to: &mut [T]);

    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The bits of `a` that `b` lacks.
    fn without(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds 32-bit lanes, wrapping.
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Shifts 32-bit lanes right by one.
    fn halve(self, a: Self::Vector) -> Self::Vector;

    /// The mask of the lanes where `a` and `b` are equal.
    fn equal<T: Word>(self, a: Self::Vector, b: Self::Vector) -> u32;
    /// Moves the lanes in `mask` to the front, in order. The rest are unspecified.
    fn pack<T: Word>(self, vector: Self::Vector, mask: u32) -> Self::Vector;

    /// Sort keys for 64-bit lanes: the number of bits in `sets`, above the 16 bits of `ties`. Lanes
    /// outside `mask` get `u32::MAX`.
    fn size_keys(self, sets: Self::Vector, ties: Self::Vector, mask: u32) -> Self::Vector;
    /// The lesser of each pair of keys.
    fn min_keys(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The least key in any lane.
    fn least_key(self, keys: Self::Vector) -> u32;

    /// For each bit, how many of the at most 255 `words` hold it.
    fn count_bits<T: Word>(self, words: impl Iterator<Item = T>) -> [u8; 64];

    /// The join's leaf: the number of pairs, of one word from each list, that share none of the at
    /// most `LEAF_BITS` bits of `live`.
    fn count_disjoint(self, short: &[u32], long: &[u32], live: u32, tables: &mut Tables) -> u64;

    /// The mask of the first `count` lanes.
    #[inline(always)]
    fn first_lanes(count: usize) -> u32 {
        (1 << count) - 1
    }

    /// The mask of the lanes that are not zero.
    #[inline(always)]
    fn nonzero<T: Word>(self, vector: Self::Vector) -> u32 {
        self.equal::<T>(vector, self.splat(T::default())) ^ Self::first_lanes(Self::lanes::<T>())
    }

    /// Stores the lanes in `mask` at `to[at..]`, and overwrites up to a vector in all.
    #[inline(always)]
    fn store_packed<T: Word>(self, vector: Self::Vector, mask: u32, to: &mut [T], at: usize) {
        self.store(self.pack::<T>(vector, mask), &mut to[at..]);
    }

    /// Copies the `words` that share no bit with `bits` to the front of `to`, in order, and gives
    /// their number.
    #[inline(always)]
    fn keep_disjoint(self, words: &[u64; 64], bits: u64, to: &mut [u64; 64]) -> usize {
        let bits = self.splat(bits);
        let lanes = Self::lanes::<u64>();
        let mut kept = 0;
        for at in 0..64 / lanes {
            let words = self.load(&words[at * lanes..]);
            let fit = self.equal::<u64>(self.and(words, bits), self.splat(0u64));
            self.store_packed(words, fit, to, kept);
            kept += fit.count_ones() as usize;
        }
        kept
    }
}
