//! Answers one count: from the cache, or else from a flight that computes it.

use std::time::Duration;

use tokio::sync::mpsc;

use super::indexes::Indexes;
use super::progress::relay_progress;
use super::question::{CountAnswer, CountVariant};
use super::tiny::{QuickTry, TinyCounter};
use crate::server::answers::{Answers, Cache, Computed, Leader};
use crate::server::pool::{Load, Share};
use crate::server::queries::limits::CallLimits;
use crate::server::runs::{Checkpoints, Compute};
use crate::server::values::{
    CacheMode, Caller, Count, CountQuery, Entry, Error, PlannedCount, Progress,
};
use crate::solver::PlanVersion;

/// An interrupted count that has run for less than this leaves no checkpoint.
const WORTH_SAVING: Duration = Duration::from_millis(50);

/// Answers calls for counts.
#[derive(Clone)]
pub struct Counts {
    pub(super) answers: Answers<CountQuery>,
    checkpoints: Checkpoints,
    pub(super) compute: Compute,
    pub indexes: Indexes,
    pub(super) limits: CallLimits,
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
        let indexes = Indexes::new(compute, &limits.shutdown);
        Self { answers, checkpoints, compute: compute.clone(), indexes, limits: limits.clone() }
    }

    /// Counts for a direct call, and sends `progress` while it computes. If it sends any, the last
    /// has every unit done.
    pub async fn count(
        &self,
        caller: &Caller,
        query: CountQuery,
        progress: Option<&mpsc::Sender<Progress>>,
    ) -> CountAnswer {
        if let Some(answer) = self.without_computing(&query).await {
            return answer;
        }
        let _permit = self.limits.queue.take(caller.client)?;
        // The box keeps the future of a cache hit small.
        let flight = Box::pin(self.limits.in_time(self.join_flight(caller, &query, progress)));
        let answer = flight.await;
        self.indexes.build_if_paid_for(caller, &query);
        answer
    }

    /// A count that is a step of another call, which has been admitted and has its time limit.
    pub(in crate::server::queries) async fn count_step(
        &self,
        caller: &Caller,
        query: CountQuery,
    ) -> CountAnswer {
        match self.without_computing(&query).await {
            Some(answer) => answer,
            None => self.join_flight(caller, &query, None).await,
        }
    }

    /// A hit, or the reason why a miss may not be computed.
    async fn without_computing(&self, query: &CountQuery) -> Option<CountAnswer> {
        if let Some(hit) = self.answers.cache.look_up(query).await {
            return Some(hit);
        }
        self.admit(query).err().map(Err)
    }

    /// Refuses a miss that may not be computed.
    pub(super) fn admit(&self, query: &CountQuery) -> Result<(), Error> {
        match query.cache_mode {
            CacheMode::Only => Err(Error::not_cached()),
            _ => self.limits.admit_size(&query.matrix),
        }
    }

    /// Waits for the flight that computes `query`, and starts it if there is none.
    pub(super) async fn join_flight(
        &self,
        caller: &Caller,
        query: &CountQuery,
        watcher: Option<&mpsc::Sender<Progress>>,
    ) -> CountAnswer {
        let version = self.checkpoints.version_for(caller, query).await?;
        let takes_index = query.size_of_index().is_some();
        let variant = CountVariant { double_check: query.double_check, version, takes_index };
        loop {
            let compute =
                |leader| self.clone().compute(caller.clone(), query.clone(), version, leader);
            let mut waiter = self.answers.join(query, variant, compute);
            let counted = match watcher {
                Some(watcher) => relay_progress(waiter, watcher).await?,
                None => waiter.answer().await?,
            };
            if !counted.cached {
                return Ok(counted);
            }
            // What the cache gave to the flight's first caller may not do for this one.
            if let Some(hit) = self.answers.cache.peek(query).await {
                return hit;
            }
        }
    }

    /// The work of a flight.
    async fn compute(
        self,
        caller: Caller,
        query: CountQuery,
        version: PlanVersion,
        leader: Leader<Progress>,
    ) -> Result<Computed<Count>, Error> {
        let share = self.compute.pool.share(&caller);
        let counter = self.tiny_counter();
        let task = share.spawn(Load::Small, move |turn| counter.try_count(&query, version, turn));
        let Some(tried) = leader.stop.run_until_cancelled(task).await else {
            return Err(Error::shutting_down());
        };
        match tried?? {
            QuickTry::Done(count) => Ok(Computed::Entry { entry: count, supersedes: None }),
            QuickTry::NotTiny(planned) => {
                let count = self.run_units(&share, &planned, &leader).await?;
                let cpu = Duration::from_micros(count.provenance.cpu_microseconds.unsigned_abs());
                self.indexes.note_planned_count(&planned.query, cpu);
                Ok(Computed::Entry { entry: count, supersedes: Some(planned.direct_checkpoint()) })
            }
        }
    }

    pub(super) fn tiny_counter(&self) -> TinyCounter {
        TinyCounter { compute: self.compute.clone(), indexes: self.indexes.clone() }
    }

    /// Computes the units that the checkpoint lacks, on all threads, and returns their total.
    async fn run_units(
        &self,
        share: &Share,
        planned: &PlannedCount,
        leader: &Leader<Progress>,
    ) -> Result<Entry, Error> {
        let checkpoint = &planned.direct_checkpoint();
        let plan_version = planned.version().number();
        let plan = &planned.plan;
        // Most of a unique count is the count of all solutions, which the cache may have.
        let all = planned.query.of_all();
        let cached = match &all {
            Some(all) => self.answers.cache.peek(all).await.and_then(Result::ok),
            None => None,
        };
        let seconds =
            if cached.is_some() { plan.rough_seconds_of_turns() } else { plan.rough_seconds() };
        self.limits.admit(seconds)?;
        let mut attempt = self.checkpoints.resume(checkpoint, planned).await?;
        if let Some(cached) = cached {
            attempt.take_all(cached.answer);
        }
        let n = planned.query.matrix.n();
        let units = plan.units();
        let resumed = attempt.ledger.units();
        tracing::debug!(n, plan_version, units, resumed, "counting");

        let save = |saved, _| async {
            self.checkpoints.save(checkpoint, saved).await;
            Ok(())
        };
        let interval = self.checkpoints.interval;
        let stop = leader.stop.cancelled();
        let outcome = attempt
            .work(&mut attempt.on_threads(share), interval, save, &leader.updates, stop)
            .await;
        if let Err(error) = outcome {
            if let Some(unsaved) = attempt.take_unsaved()
                && (attempt.ledger.cpu() >= WORTH_SAVING || !unsaved.partials.is_empty())
            {
                self.checkpoints.save(checkpoint, unsaved).await;
            }
            tracing::info!(n, units, done = attempt.ledger.units(), "stopped a count");
            return Err(error);
        }
        let count = self.checkpoints.total(checkpoint, &attempt, plan).await?;
        // A unique count that has counted all solutions on its way stores that count too.
        if let Some(all) = all
            && let Some(entry) = attempt.ledger.all_within(&count)
        {
            self.answers.cache.store_count(&all.key, entry).await?;
        }
        let cpu_seconds = attempt.ledger.cpu().as_secs_f64();
        tracing::info!(n, count = count.count, units, resumed, cpu_seconds, "computed a count");
        Ok(count)
    }
}
