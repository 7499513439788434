//! Runs a unit on this thread, by the route that is asked for.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::double_check::{DoubleCheck, ROUNDS, Step, failure};
use super::sweep::load_of;
use crate::server::pool::{Load, Share, Turn};
use crate::server::values::provenance::{HOST, witness};
use crate::server::values::{AttemptId, Error, PartialRun, Partials, Route, UnitRecord};
use crate::solver::{
    Counted, Kernel, Pace, Plan, Position, Resume, Solver, SpotCheck, Stopped, thread_cpu_time,
};

/// The fewest and the most units of a double-checked count that also get a spot check.
const SPOT_CHECKS: (u32, u32) = (4, 256);
/// One takes up to 30 ms, so they add about a twentieth to the time.
const SPOT_CHECKS_PER_SECOND: f64 = 1.5;
/// A run that ends sooner is not worth saving.
const WORTH_SAVING: Duration = Duration::from_millis(100);

/// The inner error is a check that failed again and again.
type Ran = Result<Result<UnitRecord, Error>, Stopped>;
type ValueOf = dyn Fn(Route, u32, Resume, &dyn Pace) -> Result<Counted, Stopped> + Send + Sync;

pub struct Routes {
    /// Marks the records of all these runs.
    pub attempt: AttemptId,
    /// Runs go on from these, and keep them up to date.
    pub partials: Partials,
    pub(super) plan: Arc<Plan>,
    solver: Solver,
    pub(super) double_check: bool,
    /// Tests put a faulty one here.
    pub(super) value_of: Box<ValueOf>,
}

impl Routes {
    pub fn new(solver: Solver, plan: &Arc<Plan>, double_check: bool) -> Self {
        let (plan, shared) = (plan.clone(), plan.clone());
        let value_of: Box<ValueOf> = Box::new(move |route, unit, resume, pace| {
            on(route, solver).resume(&shared, unit, resume, pace)
        });
        Self {
            attempt: AttemptId::random(),
            partials: Partials::default(),
            plan,
            solver,
            double_check,
            value_of,
        }
    }

    pub(super) fn load(&self) -> Load {
        load_of(&self.plan)
    }

    /// Runs `units` by one route on one thread, for a judge elsewhere.
    pub fn run_all(
        self: &Arc<Self>,
        share: &Share,
        route: Route,
        units: Range<u32>,
    ) -> impl Future<Output = Result<Vec<UnitRecord>, Error>> + use<> {
        let routes = self.clone();
        let task = share.spawn(self.load(), move |turn: &Turn| {
            units.map(|unit| turn.tick().and_then(|()| routes.run(route, unit, turn))?).collect()
        });
        async { task.await? }
    }

    /// Makes every run that `unit` needs.
    pub(super) fn settle(&self, unit: u32, pace: &dyn Pace) -> Ran {
        if !self.double_check {
            return self.run(Route::First, unit, pace);
        }
        let mut check = DoubleCheck::default();
        loop {
            let route = check.wanted();
            match self.run(route, unit, pace)?.and_then(|run| check.hear(route, run)) {
                Ok(Step::Agreed(record)) => return Ok(Ok(record)),
                Ok(Step::Wants(Route::First)) => self.partials.forget(unit),
                Ok(_) => {}
                Err(error) => {
                    self.partials.forget(unit);
                    return Ok(Err(error));
                }
            }
        }
    }

    /// A run that fails its spot check is made again.
    fn run(&self, route: Route, unit: u32, pace: &dyn Pace) -> Ran {
        let spot_checks = (SPOT_CHECKS_PER_SECOND * self.plan.rough_seconds()) as u32;
        let spot_checks = spot_checks.clamp(SPOT_CHECKS.0, SPOT_CHECKS.1);
        let spot_checked = self.double_check
            && route == Route::First
            && unit.is_multiple_of(self.plan.units().div_ceil(spot_checks));
        for _ in 0..ROUNDS {
            let earlier = self.partials.get(unit, route);
            let began = thread_cpu_time();
            let since = Instant::now();
            let (attempt, cpu_before) =
                earlier.map_or((self.attempt, 0), |it| (it.attempt, it.cpu_microseconds));
            let cpu_microseconds = || cpu_before + (thread_cpu_time() - began).as_micros() as i64;
            let reached = &|position| {
                if since.elapsed() >= WORTH_SAVING {
                    self.partials.advance(PartialRun {
                        unit,
                        route,
                        position,
                        attempt,
                        cpu_microseconds: cpu_microseconds(),
                    });
                }
            };
            let resume = Resume { from: earlier.map(|it| it.position), reached };
            let Counted { value, kernel } = (self.value_of)(route, unit, resume, pace)?;
            if !spot_checked || self.passes_spot_check(unit, kernel, pace)? {
                // It waits here for the other route, or until its record is saved.
                reached(Position::end(value));
                let cpu_microseconds = cpu_microseconds();
                let rejected = Box::default();
                return Ok(Ok(UnitRecord {
                    unit,
                    value,
                    attempt,
                    witnesses: [witness(kernel)].into(),
                    cpu_microseconds,
                    spot_checked,
                    rejected,
                }));
            }
            self.partials.forget(unit);
        }
        Ok(Err(failure(unit, std::slice::from_ref(&HOST))))
    }

    /// It checks the `kernel` that counted the unit.
    fn passes_spot_check(
        &self,
        unit: u32,
        kernel: Kernel,
        pace: &dyn Pace,
    ) -> Result<bool, Stopped> {
        let SpotCheck { piece, solver, backtracking } =
            self.solver.only_on(kernel).spot_check(&self.plan, unit, 0, pace)?;
        if solver != backtracking {
            let by = witness(kernel);
            tracing::error!(unit, ?piece, solver, backtracking, ?by, "a spot check failed");
        }
        Ok(solver == backtracking)
    }
}

fn on(route: Route, solver: Solver) -> Solver {
    if route == Route::First { solver } else { solver.second_route() }
}
