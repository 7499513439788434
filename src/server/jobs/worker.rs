//! Runs the tasks of other servers' jobs. It opens no cache.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::board::{Matrix, Uncountable};
use crate::server::cluster::{self, Broker, Outcome, Settings, Status, Task, UnitResult};
use crate::server::options::Options;
use crate::server::pool::{Load, Share};
use crate::server::runs::Routes;
use crate::server::values::provenance::{Kernels, this_process};
use crate::server::values::{
    Caller, CountQuery, Error, Partials, PlannedCount, Reason, Route, UnitRecord,
};
use crate::solver::{PlanVersion, Solver, Tally};

/// Enough for every running job of a few servers.
const PLANS_KEPT: usize = 32;

pub(super) struct TaskRunner {
    solver: Solver,
    share: Share,
    /// The newest is first.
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
    let worked = cluster::work(
        broker,
        status,
        move |task, partials| runner.clone().compute(task, partials),
        stop,
    );
    worked.await.map_err(|rejection| Reason::InvalidOption.because(rejection))
}

impl TaskRunner {
    pub fn new(solver: Solver, share: Share) -> Arc<Self> {
        Arc::new(Self { solver, share, plans: Mutex::default() })
    }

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
        (routes.attempt, routes.partials) = (task.sitting.into(), partials);
        let runs = Arc::new(routes).run_all(&self.share, route, task.units()).await?;
        let result = |run: &UnitRecord| {
            UnitResult::new(run.value, run.cpu_microseconds.cast_unsigned(), run.spot_checked)
        };
        // A report names the kernels of all its units together.
        let mut kernels = Kernels::default();
        runs.iter().for_each(|run| kernels.add(&run.witnesses[0].kernel));
        Ok(Outcome::Done {
            kernel: kernels.to_string(),
            results: runs.iter().map(result).collect(),
        })
    }

    async fn plan(&self, query: &CountQuery, version: PlanVersion) -> Result<PlannedCount, Error> {
        let plans = || self.plans.lock().expect("nothing panics under the lock");
        let is_wanted = |it: &&PlannedCount| it.query == *query && it.version() == version;
        let known = || plans().iter().find(is_wanted).cloned();
        if let Some(planned) = known() {
            return Ok(planned);
        }
        let asked = query.clone();
        let planned = self.share.spawn(Load::Small, move |_| PlannedCount::new(asked, version));
        let planned = planned.await?;
        // Another thread may have planned it meanwhile.
        Ok(known().unwrap_or_else(|| {
            let mut plans = plans();
            plans.push_front(planned.clone());
            plans.truncate(PLANS_KEPT);
            planned
        }))
    }
}
