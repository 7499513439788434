//! Exact counts.

mod batch;
mod read_ahead;
mod tiny;

use std::time::Duration;

use tokio::sync::mpsc;

use self::tiny::{Attempt, attempt};
use super::limits::CallLimits;
use crate::server::answers::{Answered, Answers, Cache, Computed, Leader, Question, WaiterFor};
use crate::server::pool::{Load, Share};
use crate::server::runs::{Checkpoints, Compute};
use crate::server::values::{
    CacheMode, Caller, Count, CountQuery, Entry, Error, Key, PlannedCount, Progress,
};
use crate::solver::PlanVersion;
pub use batch::BatchItem;

const PROGRESS_PERIOD: Duration = Duration::from_millis(100);
/// An interrupted count that has run for less than this leaves no checkpoint.
const WORTH_SAVING: Duration = Duration::from_millis(50);

type Counted = Result<Answered<Count>, Error>;

impl Question for CountQuery {
    type Answer = Count;
    type Update = Progress;
    /// Whether it is double-checked, and the version that counts it.
    type Variant = (bool, PlanVersion);
    const STOPS_BY_ITSELF: bool = true;

    fn key(&self) -> &Key {
        &self.key
    }

    /// Whoever names a version wants its algorithm's word, and not another's.
    fn is_served_by(&self, Entry { provenance, .. }: &Entry) -> bool {
        let method_of = |version| PlannedCount::new(self.clone(), version).plan.method();
        self.cache_mode != CacheMode::Recompute
            && (provenance.double_checked || !self.double_check)
            && self.plan_version.is_none_or(|version| method_of(version) == provenance.method)
    }

    fn answer(&self, entry: Entry) -> Result<Count, Error> {
        entry.into_count()
    }

    fn is_slow_to_look_up(&self) -> bool {
        self.plan_version.is_some()
    }
}

#[derive(Clone)]
pub struct Counts {
    answers: Answers<CountQuery>,
    checkpoints: Checkpoints,
    compute: Compute,
    limits: CallLimits,
}

impl Counts {
    pub fn new(
        cache: &Cache,
        checkpoints: &Checkpoints,
        compute: &Compute,
        limits: &CallLimits,
    ) -> Self {
        let answers = Answers::new(cache, &limits.shutdown);
        let checkpoints = checkpoints.clone();
        Self { answers, checkpoints, compute: compute.clone(), limits: limits.clone() }
    }

    /// Sends `progress` while it computes. If it sends any, the last has every unit done.
    pub async fn count(
        &self,
        caller: &Caller,
        query: CountQuery,
        progress: Option<&mpsc::Sender<Progress>>,
    ) -> Counted {
        if let Some(answer) = self.without_computing(&query).await {
            return answer;
        }
        let _permit = self.limits.queue.take(caller.client)?;
        // The box keeps the future of a cache hit small.
        Box::pin(self.limits.in_time(self.join(caller, &query, progress))).await
    }

    /// A count that is a step of another call, which has been admitted and has its time limit.
    pub(super) async fn count_step(&self, caller: &Caller, query: CountQuery) -> Counted {
        match self.without_computing(&query).await {
            Some(answer) => answer,
            None => self.join(caller, &query, None).await,
        }
    }

    /// A hit, or the reason why a miss may not be computed.
    async fn without_computing(&self, query: &CountQuery) -> Option<Counted> {
        self.answers.cache.look_up(query).await.or_else(|| self.admit(query).err().map(Err))
    }

    /// Whether a miss may be computed.
    fn admit(&self, query: &CountQuery) -> Result<(), Error> {
        match query.cache_mode {
            CacheMode::Only => Err(Error::not_cached()),
            _ => self.limits.admit_size(&query.matrix),
        }
    }

    async fn join(
        &self,
        caller: &Caller,
        query: &CountQuery,
        watcher: Option<&mpsc::Sender<Progress>>,
    ) -> Counted {
        let version = self.checkpoints.version_for(caller, query).await?;
        loop {
            let compute =
                |leader| self.clone().compute(caller.clone(), query.clone(), version, leader);
            let mut waiter = self.answers.join(query, (query.double_check, version), compute);
            let counted = match watcher {
                Some(watcher) => relay_progress(waiter, watcher).await?,
                None => waiter.answer().await?,
            };
            // What the cache gave to the flight's first caller may not do for this one.
            if !counted.cached {
                return Ok(counted);
            } else if let Some(hit) = self.answers.cache.peek(query).await {
                return hit;
            }
        }
    }

    async fn compute(
        self,
        caller: Caller,
        query: CountQuery,
        version: PlanVersion,
        leader: Leader<Progress>,
    ) -> Result<Computed<Count>, Error> {
        let share = self.compute.pool.share(&caller);
        let compute = self.compute.clone();
        let attempt =
            share.spawn(Load::Small, move |turn| attempt(&compute, &query, version, turn));
        let attempt = leader.stop.run_until_cancelled(attempt).await;
        match attempt.ok_or_else(Error::shutting_down)??? {
            Attempt::Done(count) => Ok(Computed::Entry(count, None)),
            Attempt::NotTiny(planned) => {
                let count = self.run_units(&share, &planned, &leader).await?;
                Ok(Computed::Entry(count, Some(planned.direct_checkpoint())))
            }
        }
    }

    async fn run_units(
        &self,
        share: &Share,
        planned: &PlannedCount,
        leader: &Leader<Progress>,
    ) -> Result<Entry, Error> {
        let checkpoint = &planned.direct_checkpoint();
        let plan_version = planned.version().number();
        let plan = &planned.plan;
        let all = planned.query.of_all();
        let cached = match &all {
            Some(all) => self.answers.cache.peek(all).await.and_then(Result::ok),
            None => None,
        };
        let seconds =
            if cached.is_some() { plan.rough_seconds_of_turns() } else { plan.rough_seconds() };
        self.limits.admit(seconds)?;
        let mut run = self.checkpoints.resume(checkpoint, planned).await?;
        if let Some(cached) = cached {
            run.take_all(cached.answer);
        }
        let n = planned.query.matrix.n();
        let units = plan.units();
        let resumed = run.ledger.units();
        tracing::debug!(n, plan_version, units, resumed, "counting");

        let save = |saved, _| async {
            self.checkpoints.save(checkpoint, saved).await;
            Ok(())
        };
        let interval = self.checkpoints.interval;
        let stop = leader.stop.cancelled();
        let outcome =
            run.work(&mut run.on_threads(share), interval, save, &leader.updates, stop).await;
        if let Err(error) = outcome {
            if let Some(unsaved) = run.take_unsaved()
                && (run.ledger.cpu() >= WORTH_SAVING || !unsaved.partials.is_empty())
            {
                self.checkpoints.save(checkpoint, unsaved).await;
            }
            tracing::info!(n, units, done = run.ledger.units(), "stopped a count");
            return Err(error);
        }
        let count = self.checkpoints.total(checkpoint, &run, plan).await?;
        if let Some((all, entry)) = all.zip(run.ledger.all_within(&count)) {
            self.answers.cache.store_count(&all.key, entry).await?;
        }
        let cpu_seconds = run.ledger.cpu().as_secs_f64();
        tracing::info!(n, count = count.count, units, resumed, cpu_seconds, "computed a count");
        Ok(count)
    }
}

async fn relay_progress(
    mut waiter: WaiterFor<CountQuery>,
    watcher: &mpsc::Sender<Progress>,
) -> Counted {
    let mut last_sent = None;
    loop {
        let answer =
            tokio::time::timeout(PROGRESS_PERIOD, waiter.answer()).await.ok().transpose()?;
        let progress = *waiter.updates.borrow();
        let is_news =
            progress.total > 0 && last_sent != Some((progress.done, progress.in_progress));
        if is_news && (answer.is_none() || last_sent.is_some()) {
            watcher.send(progress).await?;
            last_sent = Some((progress.done, progress.in_progress));
        }
        if let Some(counted) = answer {
            return Ok(counted);
        }
    }
}
