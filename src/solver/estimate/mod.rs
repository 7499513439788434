//! Estimates a count and its CPU time from a seeded random sample of shards, without replacement.

pub mod population;
pub mod shards;
pub mod statistics;

use std::sync::OnceLock;

use self::shards::Shards;
use self::statistics::Interval;
use super::plan::Plan;
use super::runtime::pace::{Pace, Stopped};
use super::runtime::random::Random;
use super::setup::Solver;

/// A plan's shards in a seeded order.
pub struct Survey {
    shards: Shards,
    keys: [u64; 8],
    mean_prospects: OnceLock<[f64; 2]>,
}

/// For a shard's count and for its time: how far its prospect is above the mean, and its value.
#[derive(Clone, Copy, Debug)]
pub struct Measurement([(f64, f64); 2]);

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub count: Interval,
    pub cpu_seconds: Interval,
    pub sample_size: u64,
}

impl Survey {
    /// Enough shards to put the time of an empty board within about 3%.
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

    pub fn shards(&self) -> u64 {
        self.shards.count()
    }

    /// A permutation of the shards that needs no memory: a Feistel network on the next power of
    /// four, applied until the result is a shard.
    fn shard(&self, index: u64) -> u64 {
        let half = (self.shards().ilog2() / 2 + 1).max(4);
        let mask = (1 << half) - 1;
        let scramble = |&number: &u64| {
            let round = |(high, low): (u64, u64), &key: &u64| {
                (low, high ^ Random::new(key, low).word() & mask)
            };
            let (high, low) = self.keys.iter().fold((number >> half, number & mask), round);
            Some(high << half | low)
        };
        let mut cycle = std::iter::successors(scramble(&index), scramble);
        cycle.find(|&shard| shard < self.shards()).expect("the cycle returns to its start")
    }

    /// The mean prospects of all shards, or of so many that the error is of no account.
    fn mean_prospects(&self) -> [f64; 2] {
        *self.mean_prospects.get_or_init(|| {
            let shards = self.shards();
            let mut random = Random::new(0, 0);
            let mut sums = [0.0; 2];
            let strata = shards.min(100_000);
            let start =
                |stratum| (u128::from(stratum) * u128::from(shards) / u128::from(strata)) as u64;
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

    /// `sample` holds the measurements from index 0 on.
    pub fn estimate(&self, sample: &[Measurement]) -> Estimate {
        let [count, cpu_seconds] = [0, 1].map(|at| {
            let points: Vec<_> = sample.iter().map(|measurement| measurement.0[at]).collect();
            statistics::total(&points, self.shards())
        });
        Estimate { count, cpu_seconds, sample_size: sample.len() as u64 }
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
        let [count, seconds] = shard.measure(self, pace)?;
        let values = [count / survey.shards.plan.divisor() as f64, seconds];
        let prospects = shard.prospects();
        let means = survey.mean_prospects();
        Ok(Measurement([0, 1].map(|at| (prospects[at] - means[at], values[at]))))
    }
}
