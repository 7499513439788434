//! Runs the tasks of other servers' jobs. It opens no cache.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::board::{Matrix, Uncountable};
use crate::server::cluster::{self, Broker, Outcome, Settings, Status, Task, UnitResult};
use crate::server::options::Options;
use crate::server::pool::{Load, Share};
use crate::server::runs::Routes;
use crate::server::values::provenance::this_process;
use crate::server::values::{
    Caller, CountQuery, Error, Partials, PlannedCount, Reason, Route, UnitRecord,
};
use crate::solver::{PlanVersion, Solver, Tally};

/// How many plans a worker keeps, which is enough for every running job of a few servers.
const PLANS_KEPT: usize = 32;

/// Computes the tasks that a worker takes from the broker.
pub(super) struct TaskRunner {
    solver: Solver,
    share: Share,
    /// The plans of recent tasks, with the newest first.
    plans: Mutex<VecDeque<PlannedCount>>,
}

/// Works for the servers on a broker until `stop`. Without a name, it is "pid@host".
pub async fn run_worker(
    options: &Options,
    broker: &Settings,
    name: Option<String>,
    stop: impl Future<Output = ()>,
) -> Result<(), Error> {
    let solver = options.solver()?;
    let pool = options.pool();
    let name = name.unwrap_or_else(this_process);
    let status = Status::new(name, solver.kernel(), options.threads.get());
    let broker = Broker::connect(broker)?;
    tracing::info!(name = status.name, kernel = status.kernel, threads = status.threads, "ready");
    let runner = TaskRunner::new(solver, pool.share(&Caller::local()));
    let compute = move |task, partials| runner.clone().compute(task, partials);
    let worked = cluster::work(broker, status, compute, stop);
    worked.await.map_err(|rejection| Reason::InvalidOption.because(rejection))
}

impl TaskRunner {
    pub fn new(solver: Solver, share: Share) -> Arc<Self> {
        Arc::new(Self { solver, share, plans: Mutex::default() })
    }

    /// Runs the units of `task`, going on from `partials`. An error becomes the worker's refusal.
    pub async fn compute(self: Arc<Self>, task: Task, partials: Partials) -> Outcome {
        self.try_to_compute(task, partials)
            .await
            .unwrap_or_else(|error| Outcome::Refused(error.message))
    }

    async fn try_to_compute(&self, task: Task, partials: Partials) -> Result<Outcome, Error> {
        let is_countable = |it: &Matrix| Uncountable::check(it.n() as i64, !it.is_full()).is_ok();
        let Some(matrix) = Matrix::from_bytes(&task.matrix).filter(is_countable) else {
            return Ok(Outcome::Malformed("it has no board that can be counted"));
        };
        let Some(version) = PlanVersion::from_number(task.plan_version) else {
            return Ok(Outcome::Refused("the worker does not have the job's plan version".into()));
        };
        let query = CountQuery::new(&matrix, Tally::unique_if(task.unique));
        let query = CountQuery { double_check: task.double_check, ..query };
        let PlannedCount { plan, id, .. } = self.plan(&query, version).await?;
        if id != task.plan {
            return Ok(Outcome::Refused("the worker numbers the job's units differently".into()));
        }
        if task.units().end > plan.units() {
            return Ok(Outcome::Malformed("its units are not the job's"));
        }
        let route = Route::second_if(task.second_route);
        let mut routes = Routes::new(self.solver, &plan, task.double_check);
        routes.attempt = task.sitting.into();
        routes.partials = partials;
        let runs = Arc::new(routes).run_all(&self.share, route, task.units()).await?;
        Ok(outcome_of(&runs))
    }

    /// The plan of `query`, which is made only if no recent task had it.
    async fn plan(&self, query: &CountQuery, version: PlanVersion) -> Result<PlannedCount, Error> {
        if let Some(planned) = self.known_plan(query, version) {
            return Ok(planned);
        }
        let asked = query.clone();
        let planning = self.share.spawn(Load::Small, move |_| PlannedCount::new(asked, version));
        let planned = planning.await?;
        // Another thread may have planned it meanwhile.
        if let Some(known) = self.known_plan(query, version) {
            return Ok(known);
        }
        let mut plans = self.plans();
        plans.push_front(planned.clone());
        plans.truncate(PLANS_KEPT);
        Ok(planned)
    }

    fn known_plan(&self, query: &CountQuery, version: PlanVersion) -> Option<PlannedCount> {
        self.plans().iter().find(|it| it.query == *query && it.version() == version).cloned()
    }

    fn plans(&self) -> MutexGuard<'_, VecDeque<PlannedCount>> {
        self.plans.lock().expect("nothing panics under the lock")
    }
}

/// What a worker reports of a task's runs.
fn outcome_of(runs: &[UnitRecord]) -> Outcome {
    let mut results = Vec::with_capacity(runs.len());
    for run in runs {
        let cpu_microseconds = run.cpu_microseconds.cast_unsigned();
        results.push(UnitResult::new(run.value, cpu_microseconds, run.spot_checked));
    }
    Outcome::Done { kernel: runs[0].witnesses[0].kernel.clone(), results }
}
