//! Seeded random numbers that are the same on every machine.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::board::lines;

/// One stream of random numbers. Seeded answers rest on which numbers each method draws.
#[derive(Clone)]
pub struct Random(Xoshiro256PlusPlus);

/// A scrambled seed. Keeping it halves the cost of starting each of its streams.
#[derive(Clone, Copy)]
pub struct Seed(u64);

impl Seed {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed).next_u64())
    }

    /// The same numbers as `Random::new` gives for this seed and `stream`.
    pub fn stream(self, stream: u64) -> Random {
        Random(Xoshiro256PlusPlus::seed_from_u64(self.0 ^ stream))
    }
}

impl Random {
    /// Each `stream` of a `seed` is independent of the others.
    pub fn new(seed: u64, stream: u64) -> Self {
        Seed::new(seed).stream(stream)
    }

    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number that is exactly uniform in `0..bound`, by Lemire's multiply-and-reject method.
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u64;
        loop {
            let product = u128::from(self.word()) * u128::from(bound);
            if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
                return (product >> 64) as usize;
            }
        }
    }

    /// A number of up to 128 bits that is exactly uniform in `0..bound`.
    pub fn below_wide(&mut self, bound: u128) -> u128 {
        loop {
            let wide =
                (u128::from(self.word()) << 64 | u128::from(self.word())) >> bound.leading_zeros();
            if wide < bound {
                return wide;
            }
        }
    }

    /// The position of a random bit of `set`. An empty set gives None, and draws nothing.
    pub fn line(&mut self, set: u64) -> Option<usize> {
        if set == 0 {
            return None;
        }
        let skipped = self.below(set.count_ones() as usize);
        lines(set).nth(skipped)
    }

    /// Puts `items` in a uniformly random order, by the method of Fisher and Yates.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
