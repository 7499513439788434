//! Runs a unit on this thread, by the route that is asked for.

use std::ops::Range;
use std::sync::Arc;

use super::double_check::{DoubleCheck, ROUNDS, Step, failure};
use super::sweep::load_of;
use crate::pool::{Load, Share, Turn};
use crate::solver::{Pace, Plan, Solver, SpotCheck, Stopped, thread_cpu_time};
use crate::values::provenance::witness;
use crate::values::{AttemptId, Error, Route, UnitRecord};

/// About how many units of a double-checked count also get a spot check.
const SPOT_CHECKS: u32 = 256;

/// The inner error is a check that failed again and again.
type Ran = Result<Result<UnitRecord, Error>, Stopped>;
type ValueOf = dyn Fn(Route, u32, &dyn Pace) -> Result<i128, Stopped> + Send + Sync;

pub struct Routes {
    /// Marks the records of all these runs.
    pub attempt: AttemptId,
    pub(super) plan: Arc<Plan>,
    solver: Solver,
    double_check: bool,
    /// Tests put a faulty one here.
    pub(super) value_of: Box<ValueOf>,
}

impl Routes {
    pub fn new(solver: Solver, plan: &Arc<Plan>, double_check: bool) -> Self {
        let (plan, shared) = (plan.clone(), plan.clone());
        let value_of: Box<ValueOf> =
            Box::new(move |route, unit, pace| on(route, solver).run(&shared, unit, pace));
        Self { attempt: AttemptId::random(), plan, solver, double_check, value_of }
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
                Ok(_) => {}
                Err(error) => return Ok(Err(error)),
            }
        }
    }

    /// A run that fails its spot check is made again.
    fn run(&self, route: Route, unit: u32, pace: &dyn Pace) -> Ran {
        let witnesses: Arc<[_]> = [witness(on(route, self.solver).kernel())].into();
        let began = thread_cpu_time();
        let spot_checked = self.double_check
            && route == Route::First
            && unit.is_multiple_of(self.plan.units().div_ceil(SPOT_CHECKS));
        for _ in 0..ROUNDS {
            let value = (self.value_of)(route, unit, pace)?;
            if !spot_checked || self.passes_spot_check(unit, pace)? {
                let cpu_microseconds = (thread_cpu_time() - began).as_micros() as i64;
                let rejected = Box::default();
                return Ok(Ok(UnitRecord {
                    unit,
                    value,
                    attempt: self.attempt,
                    witnesses,
                    cpu_microseconds,
                    spot_checked,
                    rejected,
                }));
            }
        }
        Ok(Err(failure(unit, std::slice::from_ref(&witnesses[0].worker))))
    }

    fn passes_spot_check(&self, unit: u32, pace: &dyn Pace) -> Result<bool, Stopped> {
        let SpotCheck { piece, solver, backtracking } =
            self.solver.spot_check(&self.plan, unit, 0, pace)?;
        if solver != backtracking {
            let by = witness(self.solver.kernel());
            tracing::error!(unit, ?piece, solver, backtracking, ?by, "a spot check failed");
        }
        Ok(solver == backtracking)
    }
}

fn on(route: Route, solver: Solver) -> Solver {
    if route == Route::First { solver } else { solver.second_route() }
}
