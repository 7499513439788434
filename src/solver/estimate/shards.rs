//! A plan's units as shards: parts of a count that are small enough to sample.

use crate::solver::count::{colours, halves, search};
use crate::solver::plan::Plan;
use crate::solver::plan::term::{Method, Term};
use crate::solver::runtime::clock::{Clock, Phase};
use crate::solver::runtime::cpu_time::thread_cpu_time;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::setup::Solver;

/// The shards of all the terms of a plan, numbered in order.
pub struct Shards {
    pub plan: Plan,
    /// How many shards each term has.
    counts: Vec<u64>,
}

/// One of the shards of a term.
pub struct Shard<'a> {
    term: &'a Term,
    /// Its number within the term.
    number: u64,
    /// How many shards the term has for each unit, if it is counted by colours.
    per_unit: u64,
}

impl Shards {
    pub fn new(plan: Plan) -> Self {
        Self { counts: plan.terms().iter().map(shards_of).collect(), plan }
    }

    pub fn count(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub fn get(&self, mut number: u64) -> Shard<'_> {
        for (term, &count) in self.plan.terms().iter().zip(&self.counts) {
            match number.checked_sub(count) {
                Some(rest) => number = rest,
                None => return Shard { term, number, per_unit: count / term.units() as u64 },
            }
        }
        panic!("the plan has no such shard")
    }
}

/// How many shards `term` has.
pub fn shards_of(term: &Term) -> u64 {
    match &term.method {
        Method::Colours(tiling) => tiling.units() as u64 * colours::shards_per_unit(&**tiling),
        Method::Halves(halves) => halves.shards.count(),
        Method::Search(subtrees) => subtrees.paths.len() as u64,
    }
}

impl Shard<'_> {
    /// Counts the shard. Returns its weighted count, and its share of the CPU seconds of a whole
    /// count.
    pub fn measure(&self, solver: &Solver, pace: &dyn Pace) -> Result<[f64; 2], Stopped> {
        let solver = &solver.within(pace);
        let start = thread_cpu_time();
        let spent = || (thread_cpu_time() - start).as_secs_f64();
        let [count, seconds] = match &self.term.method {
            Method::Colours(tiling) => {
                colours::measure(solver, &**tiling, self.number, self.per_unit, pace)?
            }
            Method::Halves(halves) => {
                let clock = Clock::coarse();
                let shard = halves.shards.get(self.number);
                let count = halves::count(solver, halves, &[shard], pace, &clock)?[0];
                // In a whole count, the shards of a tile share the tables that this one listed
                // alone.
                let shared = 1.0 - 1.0 / halves.shards.sharing();
                [count as f64, spent() - shared * clock.spent(Phase::Quarters).as_secs_f64()]
            }
            Method::Search(subtrees) => {
                let count = search::count(solver, subtrees, self.number as usize, pace)?;
                [count as f64, spent()]
            }
        };
        Ok([self.term.weight as f64 * count, seconds])
    }

    /// Cheap figures that rise and fall with the two that `measure` gives.
    pub fn prospects(&self) -> [f64; 2] {
        let weight = self.term.weight as f64;
        match &self.term.method {
            Method::Colours(tiling) => {
                let [count, seconds] = tiling.prospects((self.number / self.per_unit) as usize);
                [weight * count, seconds].map(|it| it / self.per_unit as f64)
            }
            Method::Halves(halves) => [weight * halves.prospect(halves.shards.get(self.number)); 2],
            Method::Search(_) => [0.0; 2],
        }
    }
}
