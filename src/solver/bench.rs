//! A fixed workload that times the solver by phase, and whose results are the same everywhere.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::clock::{Clock, Phase};
use super::{Plan, Solver, Tally};
use crate::board::Matrix;

/// Some evenly spaced units of an empty board.
#[derive(Clone, Copy)]
pub struct Workload {
    n: usize,
    max_units: u32,
}

pub struct Timing {
    pub n: usize,
    /// The value of each unit that ran, in order.
    pub values: Vec<i128>,
    pub plan_units: u32,
    pub elapsed: Duration,
    /// The name of each phase, and the time of all threads in it.
    pub phases: [(&'static str, Duration); 4],
    pub cut_bytes: u64,
    pub leaf_pairs: u64,
}

impl Workload {
    /// A few seconds in all. The boards up to n = 18 are whole.
    pub const STANDARD: [Self; 7] = [
        Self { n: 16, max_units: u32::MAX },
        Self { n: 17, max_units: u32::MAX },
        Self { n: 18, max_units: u32::MAX },
        Self { n: 19, max_units: 32 },
        Self { n: 20, max_units: 32 },
        Self { n: 22, max_units: 16 },
        Self { n: 24, max_units: 2 },
    ];

    pub fn run(self, solver: &Solver, threads: usize) -> Timing {
        let plan = Plan::new(&Matrix::full(self.n), Tally::All);
        let count = u64::from(plan.units().min(self.max_units));
        let units: Vec<u64> =
            (0..count).map(|at| (2 * at + 1) * u64::from(plan.units()) / (2 * count)).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let clock = Clock::up_to(Phase::Leaves);
            let run = |&unit: &u64| {
                (unit, solver.run_timed(&plan, unit as u32, &(), &clock).expect("no stop"))
            };
            let values: Vec<_> =
                std::iter::from_fn(|| units.get(next.fetch_add(1, Relaxed))).map(run).collect();
            (values, clock)
        };
        let start = Instant::now();
        let (values, clocks): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().expect("the solver does not panic"))
                .unzip()
        });
        let elapsed = start.elapsed();
        let mut values = values.concat();
        values.sort_unstable();
        Timing {
            n: self.n,
            values: values.into_iter().map(|(_, value)| value).collect(),
            plan_units: plan.units(),
            elapsed,
            cut_bytes: clocks.iter().map(|clock| clock.cut_bytes.get()).sum(),
            leaf_pairs: clocks.iter().map(|clock| clock.leaf_pairs.get()).sum(),
            phases: Phase::ALL
                .map(|phase| (phase.name(), clocks.iter().map(|clock| clock.spent(phase)).sum())),
        }
    }
}
