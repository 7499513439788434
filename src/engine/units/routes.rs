//! Turns a unit's number into its record: by one route, or by two that must agree.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::provenance::witness;
use crate::engine::sweep::load_of;
use crate::engine::{Error, Reason};
use crate::pool::{Load, Share, Turn};
use crate::solver::{Pace, Plan, Solver, SpotCheck, Stopped, thread_cpu_time};
use crate::store::{UnitRecord, Witness};

/// How often the routes may disagree on a unit before the count fails.
pub const ROUNDS: usize = 3;
/// About how many units of a double-checked count also get a spot check.
const SPOT_CHECKS: u32 = 256;

pub fn failed_double_check(unit: u32, suspect: &str) -> Error {
    Reason::CheckFailed.because(format!(
        "unit {unit} failed its double check {ROUNDS} times; the log has the values. \
         Suspect {suspect}"
    ))
}

/// The two ways in which a double check computes each unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    First,
    Second,
}

impl Route {
    pub fn second_if(is_second: bool) -> Self {
        if is_second { Self::Second } else { Self::First }
    }
}

pub(super) type Compute = Box<dyn Fn(u32, &dyn Pace) -> Result<i128, Stopped> + Send + Sync>;

pub struct Routes {
    plan: Arc<Plan>,
    pub(super) routes: Vec<Compute>,
    /// Who is behind each route.
    witnesses: Arc<[Witness]>,
    spot_checker: Option<Solver>,
}

impl Routes {
    pub fn new(solver: Solver, plan: Arc<Plan>, double_check: bool) -> Self {
        let mut solvers = vec![solver];
        solvers.extend(double_check.then(|| solver.second_opinion()));
        Self::of(&solvers, plan, double_check.then_some(solver))
    }

    /// One route of `new`'s, for a double check that two machines share.
    pub fn only(route: Route, solver: Solver, plan: Arc<Plan>, double_check: bool) -> Self {
        match route {
            Route::First => Self::of(&[solver], plan, double_check.then_some(solver)),
            Route::Second => Self::of(&[solver.second_opinion()], plan, None),
        }
    }

    fn of(solvers: &[Solver], plan: Arc<Plan>, spot_checker: Option<Solver>) -> Self {
        let route = |&solver: &Solver| -> Compute {
            let plan = plan.clone();
            Box::new(move |unit, pace| solver.run(&plan, unit, pace))
        };
        Self {
            routes: solvers.iter().map(route).collect(),
            witnesses: solvers.iter().map(witness).collect(),
            spot_checker,
            plan,
        }
    }

    pub(super) fn load(&self) -> Load {
        load_of(&self.plan)
    }

    /// Runs `units` one after the other, on one thread.
    pub fn run_all(
        self: &Arc<Self>,
        share: &Share,
        units: Range<u32>,
    ) -> impl Future<Output = Result<Vec<UnitRecord>, Error>> + use<> {
        let routes = self.clone();
        let task = share.spawn(self.load(), move |turn: &Turn| {
            units.map(|unit| turn.tick().and_then(|()| routes.run(unit, turn))?).collect()
        });
        async { task.await? }
    }

    /// The inner error is a disagreement that running again did not settle.
    pub(super) fn run(
        &self,
        unit: u32,
        pace: &dyn Pace,
    ) -> Result<Result<UnitRecord, Error>, Stopped> {
        let began = thread_cpu_time();
        let mut seen = Vec::new();
        for _ in 0..ROUNDS {
            let values = self.routes.iter().map(|route| route(unit, pace));
            let values = values.collect::<Result<Vec<_>, _>>()?;
            let value = values[0];
            if values.iter().any(|&other| other != value) {
                tracing::error!(unit, ?values, by = ?self.witnesses, "two runs of a unit disagree");
                seen.extend(values);
                continue;
            }
            let spot_check = self.spot_check(unit, pace)?;
            if let Some(SpotCheck { piece, solver, backtracking }) = &spot_check
                && solver != backtracking
            {
                let by = &self.witnesses[0];
                tracing::error!(unit, ?piece, solver, backtracking, ?by, "a spot check failed");
                continue;
            }
            seen.retain(|&other| other != value);
            return Ok(Ok(UnitRecord {
                unit,
                value,
                witnesses: self.witnesses.clone(),
                cpu_microseconds: (thread_cpu_time() - began).as_micros() as i64,
                spot_checked: spot_check.is_some(),
                rejected: seen.into(),
            }));
        }
        Ok(Err(failed_double_check(unit, "this machine's hardware, or try another --kernel")))
    }

    fn spot_check(&self, unit: u32, pace: &dyn Pace) -> Result<Option<SpotCheck>, Stopped> {
        let is_chosen = unit.is_multiple_of(self.plan.units().div_ceil(SPOT_CHECKS));
        let checker = self.spot_checker.filter(|_| is_chosen);
        checker.map(|solver| solver.spot_check(&self.plan, unit, 0, pace)).transpose()
    }
}
