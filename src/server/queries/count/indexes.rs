//! Keeps an index of all solutions for each small size whose counts have paid for one.
//!
//! An index is built once plans have spent as much time on its size as the build takes, or at once
//! for work that would take them longer. So the work is at worst about doubled, and one count alone
//! never builds one. Each lives in lent memory. If the pool recalls that, the size has to pay again.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use futures::FutureExt;
use futures::future::Shared;
use prometheus_client::metrics::counter::Counter;
use tokio::sync::Notify;

use crate::board::Matrix;
use crate::server::pool::{Load, Loan, Task, Turn};
use crate::server::runs::{Compute, Interruptible, Timed, with_cpu_time};
use crate::server::shutdown::Shutdown;
use crate::server::values::{Caller, Client, CountQuery, Error};
use crate::solver::{Index, Plan, PlanVersion, SquareCounts, Stopped, Tally, thread_cpu_time};

/// So many counts of one size show that more may follow.
const LEAST_COUNTS: usize = 3;
/// How many of the counts that wait are planned, to estimate the time of all.
const PLANNED: usize = 4;
/// About what planning a small board takes, which the plan's own estimate leaves out.
const SECONDS_TO_PLAN: f64 = 20e-6;

/// The indexes of a server. Its clones share them.
#[derive(Clone)]
pub struct Indexes {
    by_size: Arc<[Mutex<Size>; Index::MAX_N + 1]>,
    compute: Compute,
    shutdown: Shutdown,
    build_begun: Arc<Notify>,
    /// Indexes that were built and passed their check.
    pub built: Counter,
}

/// The state of one size.
#[derive(Default)]
struct Size {
    /// How many counts plans have done while there was no build, and in how much CPU time.
    counts: usize,
    spent: Duration,
    build: Option<Build>,
}

/// An index from the start of its build. One that fails its check stays empty, so that it is not
/// tried again and again.
struct Build {
    memory: Loan<OnceLock<Arc<Index>>>,
    task: Shared<Task<()>>,
    /// In whose time it is built.
    client: Client,
}

impl Size {
    /// The latest build, unless its memory has been recalled.
    fn live_build(&self) -> Option<&Build> {
        self.build.as_ref().filter(|build| build.memory.value().strong_count() > 0)
    }
}

impl Indexes {
    pub fn new(compute: &Compute, shutdown: &Shutdown) -> Self {
        Self {
            by_size: Arc::default(),
            compute: compute.clone(),
            shutdown: shutdown.clone(),
            build_begun: Arc::default(),
            built: Counter::default(),
        }
    }

    /// The bytes of the memory budget that indexes hold, those being built included.
    pub fn bytes(&self) -> usize {
        let live = (0..=Index::MAX_N).filter(|&n| self.size(n).live_build().is_some());
        live.map(Index::most_bytes).sum()
    }

    /// The index that `query` takes, if it takes one and that is built. Hold it only for the length
    /// of a short task.
    pub fn at_hand(&self, query: &CountQuery) -> Option<Arc<Index>> {
        let size = self.size(query.size_of_index()?);
        size.build.as_ref()?.memory.value().upgrade()?.get().cloned()
    }

    /// Notes the `cpu` time that a plan has spent on `query`.
    pub fn note_planned_count(&self, query: &CountQuery, cpu: Duration) {
        let Some(n) = query.size_of_index() else { return };
        let mut size = self.size(n);
        if size.live_build().is_none() {
            size.counts += 1;
            size.spent += cpu;
        }
    }

    /// Begins to build the index that `query` takes, if plans have paid for it. That is done in
    /// the time of `caller`, so call this once their count is done.
    pub fn build_if_paid_for(&self, caller: &Caller, query: &CountQuery) {
        let Some(n) = query.size_of_index() else { return };
        let mut size = self.size(n);
        if size.counts >= LEAST_COUNTS && size.spent.as_secs_f64() >= Index::rough_seconds(n) {
            self.begin_build(caller, n, &mut size);
        }
    }

    /// Waits for the index that all `queries` take, if plans would take longer over so many counts
    /// like them as are `waiting`.
    pub async fn prepare_for_batch(
        &self,
        caller: &Caller,
        queries: &[Arc<CountQuery>],
        waiting: usize,
    ) {
        if waiting < LEAST_COUNTS
            || queries[0].size_of_index().is_none()
            || self.at_hand(&queries[0]).is_some()
        {
            return;
        }
        let planned = queries.iter().step_by(queries.len().div_ceil(PLANNED));
        let planned = Vec::from_iter(planned.map(|query| query.matrix.clone()));
        if let Ok(each) = self.compute.briefly(caller, move || mean_rough_seconds(&planned)).await {
            self.prepare(caller, &queries[0], each * waiting as f64).await;
        }
    }

    /// The heat map of the problem whose count is `whole`, if its index is at hand or is built in
    /// less than the `rough_seconds` of a pass.
    pub async fn heat_map(
        &self,
        caller: &Caller,
        whole: &CountQuery,
        rough_seconds: f64,
    ) -> Result<Option<Timed<SquareCounts>>, Error> {
        self.prepare(caller, whole, rough_seconds).await;
        let Some(index) = self.at_hand(whole) else { return Ok(None) };
        self.compute.computations.inc();
        let matrix = whole.matrix.clone();
        let task = self.compute.pool.share(caller).spawn(Load::Small, move |turn: &Turn| {
            let Timed { value, cpu } = with_cpu_time(|| index.heat_map(&matrix, turn));
            value.map(|value| Timed { value, cpu })
        });
        Ok(Some(task.await??))
    }

    /// Waits for the index that `query` takes, if it is built in less than the `rough_seconds` of
    /// the work that it would do.
    async fn prepare(&self, caller: &Caller, query: &CountQuery, rough_seconds: f64) {
        let is_sooner = |&n: &usize| Index::rough_seconds(n) < rough_seconds;
        let Some(n) = query.size_of_index().filter(is_sooner) else { return };
        self.begin_build(caller, n, &mut self.size(n));
        if let Some(build) = self.own_build(caller, query) {
            // After a panic there is no index, and plans do the work.
            let _ = build.await;
        }
    }

    /// Does `count`, which is that of `query`. If the caller's client builds the index for it
    /// meanwhile, the count gives the build its time, and is begun again afterwards.
    pub async fn giving_way_to_build<Count: Future>(
        &self,
        caller: &Caller,
        query: &CountQuery,
        count: impl Fn() -> Count,
    ) -> Count::Output {
        let build = tokio::select! {
            biased;
            build = self.own_build_once_begun(caller, query) => build,
            answer = count() => return answer,
        };
        let _ = build.await;
        count().await
    }

    /// Waits until there is an `own_build`, which may be never.
    async fn own_build_once_begun(&self, caller: &Caller, query: &CountQuery) -> Shared<Task<()>> {
        loop {
            let another_begins = self.build_begun.notified();
            match self.own_build(caller, query) {
                Some(build) => return build,
                None => another_begins.await,
            }
        }
    }

    /// The build of the index that `query` takes, if it is in the time of the caller's client.
    /// Nobody waits for another client's build, which goes at the pace of that client.
    fn own_build(&self, caller: &Caller, query: &CountQuery) -> Option<Shared<Task<()>>> {
        let size = self.size(query.size_of_index()?);
        let build = size.live_build().filter(|build| build.client == caller.client)?;
        Some(build.task.clone())
    }

    /// Begins a build, unless there is one already, or there is no memory to spare.
    fn begin_build(&self, caller: &Caller, n: usize, size: &mut Size) {
        if size.live_build().is_some() {
            return;
        }
        let Compute { solver, pool, .. } = &self.compute;
        let Some(memory) = pool.lend(Index::most_bytes(n), OnceLock::new()) else { return };
        let solver = *solver;
        let place = memory.value().clone();
        let stop = self.shutdown.signal.clone();
        let built = self.built.clone();
        let task = pool.share(caller).spawn(Load::Small, move |turn: &Turn| {
            let cpu_before = thread_cpu_time();
            let is_wanted = &|| place.strong_count() > 0 && !stop.is_cancelled();
            match solver.index(n, &Interruptible { turn, is_wanted }) {
                Ok(Some(index)) => {
                    let Some(place) = place.upgrade() else { return };
                    place.get_or_init(|| Arc::new(index));
                    built.inc();
                    let cpu_seconds = (thread_cpu_time() - cpu_before).as_secs_f64();
                    tracing::info!(n, cpu_seconds, "built an index");
                }
                Ok(None) => tracing::error!(n, "an index failed its check, and will not be used"),
                Err(Stopped) => {}
            }
        });
        let build = Build { memory, task: task.shared(), client: caller.client };
        *size = Size { build: Some(build), ..Size::default() };
        self.build_begun.notify_waiters();
    }

    fn size(&self, n: usize) -> MutexGuard<'_, Size> {
        self.by_size[n].lock().expect("nothing panics under the lock")
    }
}

/// About how long a plan takes to count one of `problems`.
fn mean_rough_seconds(problems: &[Matrix]) -> f64 {
    let seconds = |matrix| Plan::new(matrix, Tally::All, PlanVersion::NEWEST).rough_seconds();
    SECONDS_TO_PLAN + problems.iter().map(seconds).sum::<f64>() / problems.len() as f64
}
