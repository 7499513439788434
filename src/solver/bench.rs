//! A fixed workload that times the solver by phase, and whose results are the same everywhere.

use std::time::{Duration, Instant};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::kernel::Kernel;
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

pub struct Timing {
    pub n: usize,
    /// The value of each unit that ran, in order.
    pub values: Vec<i128>,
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
    /// The same for the join of halves.
    const HALVES: [(usize, u32); 7] = [
        (16, Self::WHOLE),
        (17, Self::WHOLE),
        (18, Self::WHOLE),
        (19, 32),
        (20, 32),
        (22, 16),
        (24, 2),
    ];

    pub fn standard(version: PlanVersion) -> impl Iterator<Item = Self> {
        let sizes = match version {
            PlanVersion::V1 => &Self::HALVES[..],
            PlanVersion::V2 => &Self::COLOURS[..],
        };
        sizes.iter().map(move |&(n, max_units)| Self { n, max_units, version })
    }

    pub fn run(self, solver: &Solver, threads: &ThreadPool) -> Timing {
        let plan = Plan::new(&Matrix::full(self.n), Tally::All, self.version);
        let count = u64::from(plan.units().min(self.max_units));
        let units: Vec<u64> =
            (0..count).map(|at| (2 * at + 1) * u64::from(plan.units()) / (2 * count)).collect();
        let run = |&unit: &u64| {
            let clock = Clock::fine();
            let value = match solver.kernel() {
                Kernel::Cuda if self.version == PlanVersion::V2 => {
                    solver.run(&plan, unit as u32, &())
                }
                _ => solver.run_timed(&plan, unit as u32, &(), &clock),
            };
            (value.expect("nothing stops it"), clock)
        };
        let start = Instant::now();
        let (values, clocks): (_, Vec<_>) =
            threads.install(|| units.par_iter().with_max_len(1).map(run).unzip());
        let elapsed = start.elapsed();
        let sum = |steps: fn(&Clock) -> u64| clocks.iter().map(steps).sum();
        let (phases, steps) = match self.version {
            PlanVersion::V1 => (
                &Phase::OF_HALVES[..],
                [
                    ("cut_bytes", sum(|clock| clock.cut_bytes.get())),
                    ("leaf_pairs", sum(|clock| clock.leaf_pairs.get())),
                ],
            ),
            PlanVersion::V2 => (
                &Phase::OF_COLOURS[..],
                [
                    ("sieved", sum(|clock| clock.sieved.get())),
                    ("ending_masks", sum(|clock| clock.ending_masks.get())),
                ],
            ),
        };
        let spent =
            |&phase: &Phase| (phase.name(), clocks.iter().map(|clock| clock.spent(phase)).sum());
        Timing {
            n: self.n,
            values,
            plan_units: plan.units(),
            elapsed,
            phases: phases.iter().map(spent).collect(),
            steps,
        }
    }
}
