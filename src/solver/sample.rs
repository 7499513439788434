//! Exactly uniform solutions: draw a shard in proportion to its count, and then a solution of it.

use super::clock::Clock;
use super::plan::{Choice, Plan};
use super::random::Random;
use super::{Pace, Solver, Stopped};
use crate::board::Matrix;

/// The shards of a problem, before they are weighed.
pub struct Sampler {
    plan: Plan,
}

/// The shards of a problem with their counts.
pub struct Urn {
    plan: Plan,
    /// By unit, the number of its first shard.
    first_shards: Vec<usize>,
    /// The solutions before each shard, and then all of them.
    before: Vec<u128>,
}

impl Sampler {
    pub fn new(matrix: &Matrix) -> Self {
        Self::by(Choice::Cheapest, matrix)
    }

    pub(super) fn by(choice: Choice, matrix: &Matrix) -> Self {
        Self { plan: Plan::for_drawing(choice, matrix) }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// `weights` has what `Solver::weigh` gave for every unit, in order.
    pub fn into_urn(self, weights: Vec<Vec<u128>>) -> Urn {
        let (mut first_shards, mut before, mut total) = (Vec::new(), vec![0], 0);
        for unit in weights {
            first_shards.push(before.len() - 1);
            for count in unit {
                total += count;
                before.push(total);
            }
        }
        Urn { plan: self.plan, first_shards, before }
    }
}

impl Urn {
    /// The number of solutions.
    pub fn total(&self) -> u128 {
        self.before[self.before.len() - 1]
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

    /// Solution `index` of the endless sample that `seed` names. The urn is not empty.
    pub fn draw(
        &self,
        urn: &Urn,
        seed: u64,
        index: u64,
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Stopped> {
        assert!(urn.total() > 0, "there is no solution to draw");
        pace.tick()?;
        let mut random = Random::new(seed, index);
        let solution = random.below_wide(urn.total());
        let shard = urn.before.partition_point(|&before| before <= solution) - 1;
        let unit = urn.first_shards.partition_point(|&first| first <= shard) - 1;
        let (term, unit_in_term) = urn.plan.unit(unit as u32).expect("a unit with a solution");
        let count = urn.before[shard + 1] - urn.before[shard];
        term.draw(self, (unit_in_term, shard - urn.first_shards[unit]), count, &mut random, pace)
    }
}
