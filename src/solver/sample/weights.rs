//! Counts every shard of a problem, and finds the shard that holds the solution with a given
//! number.

use std::ops::Range;

use super::shard::DrawnUnit;
use crate::board::Matrix;
use crate::solver::estimate::shards::shards_of;
use crate::solver::plan::Plan;
use crate::solver::plan::term::{Choice, Method, Term};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::setup::Solver;

/// The solutions are cut into at most 2^12 spans of equal length.
const SPAN_COUNT_BITS: u32 = 12;

/// The shards of a problem, before they are weighed.
pub struct Sampler {
    plan: Plan,
}

/// The shards of a problem with their counts.
pub struct Weights {
    plan: Plan,
    /// By unit, the number of its first shard.
    first_shards: Vec<usize>,
    /// The solutions before each shard, and then all of them.
    before: Vec<u128>,
    /// The base-2 logarithm of the number of solutions in a span.
    span_bits: u32,
    /// The shard in which each span starts, and then the number of shards. A draw searches only its
    /// span's few shards, since a search of them all would be a fifth of its cost.
    span_starts: Vec<usize>,
}

impl Sampler {
    pub fn new(matrix: &Matrix) -> Self {
        Self::by(Choice::Cheapest, matrix)
    }

    pub(in crate::solver) fn by(choice: Choice, matrix: &Matrix) -> Self {
        Self { plan: Plan::for_drawing(choice, matrix) }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The most bytes that its weights take while they are gathered.
    pub fn memory(&self) -> usize {
        let shards: u64 = self.plan.terms().iter().map(shards_to_weigh).sum();
        (shards as usize).saturating_mul(2 * size_of::<u128>())
    }

    /// Gathers the counts. `weights` has what `Solver::weigh` gave for every unit, in order.
    pub fn into_weights(self, weights: Vec<Vec<u128>>) -> Weights {
        let mut first_shards = Vec::new();
        let mut before = vec![0];
        let mut total = 0u128;
        before.reserve_exact(weights.iter().map(Vec::len).sum());
        for unit in weights {
            first_shards.push(before.len() - 1);
            for count in unit {
                total += count;
                before.push(total);
            }
        }
        let span_bits = (u128::BITS - total.leading_zeros()).saturating_sub(SPAN_COUNT_BITS);
        let span_starts = (0..=(total >> span_bits) + 1)
            .map(|span| before.partition_point(|&before| before <= span << span_bits) - 1)
            .collect();
        Weights { plan: self.plan, first_shards, before, span_bits, span_starts }
    }
}

/// About how many shards of `term` get a weight, without making its units.
fn shards_to_weigh(term: &Term) -> u64 {
    match &term.method {
        Method::Colours(tiling) => {
            (0..tiling.units()).map(|unit| tiling.extent_of(unit).row_sets as u64 / 2).sum()
        }
        _ => shards_of(term),
    }
}

impl Weights {
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The number of solutions.
    pub fn total(&self) -> u128 {
        self.before[self.before.len() - 1]
    }

    pub fn shards(&self) -> usize {
        self.before.len() - 1
    }

    /// The shard that holds the solution with this number.
    pub(in crate::solver) fn shard_of(&self, solution: u128) -> usize {
        let span = (solution >> self.span_bits) as usize;
        let first = self.span_starts[span];
        let last = self.span_starts[span + 1];
        first + self.before[first + 1..=last].partition_point(|&before| before <= solution)
    }

    /// The number of solutions that `shard` stands for.
    pub(super) fn count_of(&self, shard: usize) -> u128 {
        self.before[shard + 1] - self.before[shard]
    }

    /// Finds the unit of `shard`, which has a solution.
    pub(super) fn unit_of(&self, shard: usize) -> DrawnUnit<'_> {
        let unit = self.first_shards.partition_point(|&first| first <= shard) - 1;
        let (term, number) = self.plan.unit(unit as u32).expect("a unit with a solution");
        DrawnUnit { term, number, first_shard: self.first_shards[unit] }
    }

    /// The shards that it pays to open together with `shard`, which has a solution. The segments of
    /// a unit of colours share much of their work, and other shards share none.
    pub(super) fn opened_with(&self, shard: usize) -> Range<usize> {
        let DrawnUnit { term, first_shard, .. } = self.unit_of(shard);
        if term.choice() != Choice::Colours {
            return shard..shard + 1;
        }
        let next_unit = self.first_shards.partition_point(|&first| first <= shard);
        first_shard..self.first_shards.get(next_unit).copied().unwrap_or(self.shards())
    }
}

impl Solver {
    /// The count of each shard of `unit`.
    pub fn weigh(
        &self,
        sampler: &Sampler,
        unit: u32,
        pace: &dyn Pace,
    ) -> Result<Vec<u128>, Stopped> {
        let Some((term, unit)) = sampler.plan.unit(unit) else { return Ok(Vec::new()) };
        term.count_unit(self, unit, pace, &Clock::default())
    }
}
