//! Runs a plan's units, each by its term's method.

use super::colours::{self, Tuning};
use super::position::{Counted, Position, Resume};
use crate::solver::kernel::Kernel;
use crate::solver::plan::Plan;
use crate::solver::plan::term::{Choice, Method, Term};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;

impl Solver {
    /// The value of one unit. It is negative where the plan subtracts.
    pub fn run(&self, plan: &Plan, unit: u32, pace: &dyn Pace) -> Result<i128, Stopped> {
        Ok(self.resume(plan, unit, Resume::NEVER, pace)?.value)
    }

    /// The same, from a position that a run by the same route has reached.
    pub fn resume(
        &self,
        plan: &Plan,
        unit: u32,
        resume: Resume,
        pace: &dyn Pace,
    ) -> Result<Counted, Stopped> {
        let value = match (resume.from.filter(Position::is_end), plan.unit(unit)) {
            (Some(end), _) => end.sum,
            (_, Some((Term { weight, method: Method::Colours(tiling), .. }, unit))) => {
                let unit = colours::Unit {
                    grid: tiling.grid(),
                    work: &tiling.work(unit),
                    weight: *weight,
                    tuning: Tuning::of(&self.within(pace), tiling.grid()),
                    kernel: self.kernel,
                    gpus_at: &|moment| self.gpu_use.gpus_at(moment, plan.rough_seconds()),
                };
                return unit.value(resume, pace);
            }
            _ => self.run_timed(plan, unit, pace, &Clock::default())?,
        };
        Ok(Counted { value, kernel: Kernel::Cpu(self.kernel) })
    }

    /// The kernel that `plan` is sure to be counted on: the GPU's only if that was named, and colours are used.
    pub fn kernel_for(&self, plan: &Plan) -> Kernel {
        let is_by_colours = plan.terms().iter().any(|term| term.choice() == Choice::Colours);
        if is_by_colours { self.kernel() } else { Kernel::Cpu(self.kernel) }
    }

    /// Runs every unit on this thread. None if no correct units have their sum.
    pub fn count(&self, plan: &Plan, pace: &dyn Pace) -> Result<Option<u128>, Stopped> {
        let values = (0..plan.units()).map(|unit| self.run(plan, unit, pace));
        Ok(plan.total(values.sum::<Result<_, _>>()?))
    }

    /// Runs a unit on the CPU.
    pub fn run_timed(
        &self,
        plan: &Plan,
        unit: u32,
        pace: &dyn Pace,
        clock: &Clock,
    ) -> Result<i128, Stopped> {
        let Some((term, unit)) = plan.unit(unit) else { return Ok(0) };
        Ok(term.weight * term.count_unit(self, unit, pace, clock)?.iter().sum::<u128>() as i128)
    }
}

impl Term {
    /// The count of each shard of `unit`, before this term's weight. For colours, that of each run.
    pub fn count_unit(
        &self,
        solver: &Solver,
        unit: usize,
        pace: &dyn Pace,
        clock: &Clock,
    ) -> Result<Vec<u128>, Stopped> {
        let solver = &solver.within(pace);
        match &self.method {
            Method::Colours(tiling) => {
                let tuning = Tuning::of(solver, tiling.grid());
                colours::count(
                    solver.kernel,
                    tuning,
                    tiling.grid(),
                    &tiling.work(unit),
                    pace,
                    clock,
                )
            }
            Method::Join(halves) => {
                halves.count(solver, &halves.shards().in_tile(unit), pace, clock)
            }
            Method::Search(subtrees) => Ok(vec![subtrees.count(solver, unit, pace)?]),
        }
    }

    /// For each of `randoms`, a uniform one of the `count` solutions that shard `at` of `unit` stands for.
    pub fn draw(
        &self,
        solver: &Solver,
        (unit, at): (usize, usize),
        count: u128,
        randoms: &mut [Random],
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Stopped> {
        match &self.method {
            Method::Colours(tiling) => {
                let grid = tiling.grid();
                let mut work = tiling.work(unit);
                work.segments = vec![work.segments.swap_remove(at)];
                let tuning = Tuning::of(&solver.within(pace), grid);
                colours::draw(solver.kernel, tuning, (grid, &work), count, randoms, pace)
            }
            Method::Join(halves) => halves.draw(
                &solver.within(pace),
                halves.shards().in_tile(unit)[at],
                count,
                randoms,
                pace,
            ),
            Method::Search(subtrees) => {
                let ranks = randoms.iter_mut().map(|random| random.below_wide(count));
                subtrees.boards_at(solver, unit, ranks, pace)
            }
        }
    }
}
