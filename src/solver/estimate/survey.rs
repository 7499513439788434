//! Estimates a count and its CPU time from a seeded random sample of shards, without replacement.
//!
//! Each shard also has prospects: cheap figures that go with its count and its time. Their means
//! over all shards are known, so a regression on them takes out much of a sample's luck.

use std::sync::OnceLock;

use super::shards::Shards;
use super::statistics::{self, Interval, Point};
use crate::solver::plan::Plan;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;

/// The mean prospects are taken from at most this many shards.
const MAX_STRATA: u64 = 100_000;

/// A plan's shards in a seeded order.
pub struct Survey {
    shards: Shards,
    /// The key of each round of the permutation that gives the order.
    keys: [u64; 8],
    /// The mean prospects of a shard's count and of its time.
    mean_prospects: OnceLock<[f64; 2]>,
}

/// What one shard showed. In each point, x is how far its prospect is above the mean, and y is the
/// measured value.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    count: Point,
    cpu_seconds: Point,
}

/// What a sample says of the whole count.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub count: Interval,
    pub cpu_seconds: Interval,
    pub sample_size: u64,
}

impl Survey {
    /// A sample of this many shards puts the time of an empty board within about 3%.
    pub const DEFAULT_SIZE: u64 = 2000;

    pub fn new(plan: Plan, seed: u64) -> Self {
        let mut random = Random::new(seed, 0);
        Self {
            shards: Shards::new(plan),
            keys: std::array::from_fn(|_| random.word()),
            mean_prospects: OnceLock::new(),
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.shards.plan
    }

    /// How many shards there are to choose from.
    pub fn shards(&self) -> u64 {
        self.shards.count()
    }

    /// The number of the shard at `index` in this survey's order. The permutation needs no memory:
    /// it scrambles the numbers below a larger power of four, again and again until the result is a
    /// shard. That ends, because a cycle returns to its start.
    fn shard(&self, index: u64) -> u64 {
        let shards = self.shards();
        let half_bits = (shards.ilog2() / 2 + 1).max(4);
        let mut number = self.scramble(index, half_bits);
        while number >= shards {
            number = self.scramble(number, half_bits);
        }
        number
    }

    /// Permutes the numbers of twice `half_bits` bits, by a Feistel network.
    fn scramble(&self, number: u64, half_bits: u32) -> u64 {
        let mask = (1 << half_bits) - 1;
        let mut high = number >> half_bits;
        let mut low = number & mask;
        for &key in &self.keys {
            let mixed = high ^ (Random::new(key, low).word() & mask);
            high = low;
            low = mixed;
        }
        high << half_bits | low
    }

    /// The mean prospects of all shards, or of so many that the error is of no account. It cuts the
    /// shards into equal strata, and lets a random shard stand for each.
    fn mean_prospects(&self) -> [f64; 2] {
        *self.mean_prospects.get_or_init(|| {
            let shards = self.shards();
            let strata = shards.min(MAX_STRATA);
            let start =
                |stratum| (u128::from(stratum) * u128::from(shards) / u128::from(strata)) as u64;
            let mut random = Random::new(0, 0);
            let mut sums = [0.0; 2];
            for stratum in 0..strata {
                let len = start(stratum + 1) - start(stratum);
                let shard = self.shards.get(start(stratum) + random.below(len as usize) as u64);
                for (sum, prospect) in sums.iter_mut().zip(shard.prospects()) {
                    *sum += prospect * len as f64;
                }
            }
            sums.map(|sum| sum / shards as f64)
        })
    }

    /// The estimate from a `sample` that holds the measurements from index 0 on.
    pub fn estimate(&self, sample: &[Measurement]) -> Estimate {
        let counts = Vec::from_iter(sample.iter().map(|measurement| measurement.count));
        let times = Vec::from_iter(sample.iter().map(|measurement| measurement.cpu_seconds));
        Estimate {
            count: statistics::total(&counts, self.shards()),
            cpu_seconds: statistics::total(&times, self.shards()),
            sample_size: sample.len() as u64,
        }
    }
}

impl Solver {
    /// Counts the shard at `index` in the survey's order.
    pub fn measure(
        &self,
        survey: &Survey,
        index: u64,
        pace: &dyn Pace,
    ) -> Result<Measurement, Stopped> {
        let shard = survey.shards.get(survey.shard(index));
        let [weighted_count, seconds] = shard.measure(self, pace)?;
        let count = weighted_count / survey.plan().divisor() as f64;
        let [count_prospect, time_prospect] = shard.prospects();
        let [mean_count_prospect, mean_time_prospect] = survey.mean_prospects();
        Ok(Measurement {
            count: Point { x: count_prospect - mean_count_prospect, y: count },
            cpu_seconds: Point { x: time_prospect - mean_time_prospect, y: seconds },
        })
    }
}
