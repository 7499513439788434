//! A fixed workload that times the solver by phase, and whose results are the same everywhere.

use std::time::{Duration, Instant};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::plan::version::PlanVersion;
use super::plan::{Plan, Tally};
use super::runtime::clock::{Clock, Phase};
use super::setup::Solver;
use crate::board::Matrix;

/// Some evenly spaced units of an empty board.
#[derive(Clone, Copy)]
pub struct Workload {
    n: usize,
    max_units: u32,
    version: PlanVersion,
}

/// What a workload computed, and where its time went.
pub struct Timing {
    pub n: usize,
    /// The value of each unit that ran, in order.
    pub values: Vec<i128>,
    /// The number of units in the whole plan.
    pub plan_units: u32,
    pub elapsed: Duration,
    /// The name of each phase, and the time of all threads in it.
    pub phases: Vec<(String, Duration)>,
    /// The name of each kind of step in the innermost loops, and how many there were.
    pub steps: [(&'static str, u64); 2],
}

impl Workload {
    const WHOLE: u32 = u32::MAX;
    /// A few seconds of counting by colours, as sizes and the most units of each.
    const COLOURS: [(usize, u32); 6] =
        [(18, Self::WHOLE), (19, 16), (20, 16), (21, 8), (22, 4), (24, 1)];
    /// A few seconds of joining halves, as sizes and the most units of each.
    const HALVES: [(usize, u32); 7] = [
        (16, Self::WHOLE),
        (17, Self::WHOLE),
        (18, Self::WHOLE),
        (19, 32),
        (20, 32),
        (22, 16),
        (24, 2),
    ];

    /// The workloads that time the main method of `version`.
    pub fn standard(version: PlanVersion) -> impl Iterator<Item = Self> {
        let sizes = match version {
            PlanVersion::V1 => &Self::HALVES[..],
            PlanVersion::V2 => &Self::COLOURS[..],
        };
        sizes.iter().map(move |&(n, max_units)| Self { n, max_units, version })
    }

    /// Runs its units on `threads`, and times them.
    pub fn run(self, solver: &Solver, threads: &ThreadPool) -> Timing {
        let plan = Plan::new(&Matrix::full(self.n), Tally::All, self.version);
        let units = self.units_of(&plan);
        let run = |&unit: &u32| {
            let clock = Clock::fine();
            let value = solver.run_timed(&plan, unit, &(), &clock);
            (value.expect("nothing stops it"), clock)
        };
        let start = Instant::now();
        let (values, clocks): (_, Vec<_>) =
            threads.install(|| units.par_iter().with_max_len(1).map(run).unzip());
        let elapsed = start.elapsed();
        Timing {
            n: self.n,
            values,
            plan_units: plan.units(),
            elapsed,
            phases: self.phases(&clocks),
            steps: self.steps(&clocks),
        }
    }

    /// The units to run: the middle one of each of some equal ranges.
    fn units_of(self, plan: &Plan) -> Vec<u32> {
        let all = u64::from(plan.units());
        let count = all.min(self.max_units.into());
        (0..count).map(|at| ((2 * at + 1) * all / (2 * count)) as u32).collect()
    }

    fn phases(self, clocks: &[Clock]) -> Vec<(String, Duration)> {
        let phases = match self.version {
            PlanVersion::V1 => &Phase::OF_HALVES[..],
            PlanVersion::V2 => &Phase::OF_COLOURS[..],
        };
        let spent = |phase| clocks.iter().map(|clock| clock.spent(phase)).sum();
        phases.iter().map(|&phase| (phase.name(), spent(phase))).collect()
    }

    fn steps(self, clocks: &[Clock]) -> [(&'static str, u64); 2] {
        match self.version {
            PlanVersion::V1 => [
                ("cut_bytes", clocks.iter().map(|clock| clock.cut_bytes.get()).sum()),
                ("leaf_pairs", clocks.iter().map(|clock| clock.leaf_pairs.get()).sum()),
            ],
            PlanVersion::V2 => [
                ("sieved", clocks.iter().map(|clock| clock.sieved.get()).sum()),
                ("ending_masks", clocks.iter().map(|clock| clock.ending_masks.get()).sum()),
            ],
        }
    }
}
