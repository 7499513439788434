//! Estimates a count and its CPU time from a seeded random sample of shards, without replacement.

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::clock::{Clock, Phase};
use super::plan::Plan;
use super::random::Random;
use super::statistics::{self, Interval};
use super::term::Method;
use super::{Pace, Solver, Stopped};

/// A plan's shards in a seeded order.
pub struct Survey {
    plan: Plan,
    keys: [u64; 8],
    mean_prospect: OnceLock<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    /// How far the shard's prospect is above the mean.
    prospect: f64,
    value: f64,
    seconds: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub count: Interval,
    pub cpu_seconds: Interval,
    pub sample_size: u64,
}

impl Survey {
    /// Enough shards to put the count of an empty board within about 3%.
    pub const DEFAULT_SIZE: u64 = 2000;

    pub fn new(plan: Plan, seed: u64) -> Self {
        let mut random = Random::new(seed, 0);
        Self { plan, keys: std::array::from_fn(|_| random.word()), mean_prospect: OnceLock::new() }
    }

    pub fn shards(&self) -> u64 {
        self.plan.shards()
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

    /// The mean prospect of all shards, or of so many that the error is of no account.
    fn mean_prospect(&self) -> f64 {
        *self.mean_prospect.get_or_init(|| {
            let (shards, mut random) = (self.shards(), Random::new(0, 0));
            let strata = shards.min(100_000);
            let prospect = |stratum| {
                let (start, end) = (stratum * shards / strata, (stratum + 1) * shards / strata);
                let (term, shard) =
                    self.plan.shard(start + random.below((end - start) as usize) as u64);
                term.prospect(shard) * (end - start) as f64
            };
            (0..strata).map(prospect).sum::<f64>() / shards as f64
        })
    }

    /// `sample` holds the measurements from index 0 on.
    pub fn estimate(&self, sample: &[Measurement]) -> Estimate {
        let total = |of: fn(&Measurement) -> f64| {
            let points: Vec<_> =
                sample.iter().map(|measured| (measured.prospect, of(measured))).collect();
            statistics::total(&points, self.shards())
        };
        Estimate {
            count: total(|measurement| measurement.value),
            cpu_seconds: total(|measurement| measurement.seconds),
            sample_size: sample.len() as u64,
        }
    }
}

/// Adds up the time that `pace` makes the solver wait.
struct Waits<'a> {
    pace: &'a dyn Pace,
    clock: &'a Clock,
    waited: Cell<Duration>,
}

impl Pace for Waits<'_> {
    fn tick(&self) -> Result<(), Stopped> {
        let start = Instant::now();
        let result = self.pace.tick();
        let waited = start.elapsed();
        self.waited.update(|sum| sum + waited);
        self.clock.skip(waited);
        result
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
        let (term, shard) = survey.plan.shard(survey.shard(index));
        let clock = Clock::up_to(Phase::Halves);
        let waits = Waits { pace, clock: &clock, waited: Cell::default() };
        let start = Instant::now();
        let count = term.count_shard(self, shard, &waits, &clock)?;
        let mut seconds = start.elapsed().saturating_sub(waits.waited.get()).as_secs_f64();
        if let Method::Join(halves) = &term.method {
            // In a whole count, the shards of a tile share the tables that this one listed alone.
            seconds -= clock.spent(Phase::Quarters).as_secs_f64()
                * (1.0 - 1.0 / halves.shards().sharing());
        }
        let value = term.weight as f64 * count as f64 / survey.plan.divisor() as f64;
        Ok(Measurement { prospect: term.prospect(shard) - survey.mean_prospect(), value, seconds })
    }
}
