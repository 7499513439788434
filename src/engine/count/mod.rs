//! Exact counts for direct calls.

mod attempt;
mod batch;
mod flights;
mod query;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use self::attempt::{Attempt, attempt};
pub use self::batch::BatchItem;
pub use self::flights::Flights;
use self::flights::Pilot;
pub use self::query::{CountQuery, Counted};
use super::units::{Routes, Run, plan_id};
use super::{CacheMode, Client, Engine, Error, Progress};
use crate::pool::{Load, Share};
use crate::solver::Plan;
use crate::store::{Entry, Key, LedgerId, UnitRecord};

const PROGRESS_PERIOD: Duration = Duration::from_millis(100);
/// An interrupted count that has run for less than this leaves no checkpoint.
const WORTH_SAVING: Duration = Duration::from_millis(50);

impl Engine {
    /// Sends `progress` while it computes. If it sends any, the last has every unit done.
    pub async fn count(
        self: &Arc<Self>,
        client: Client,
        query: CountQuery,
        progress: Option<&mpsc::Sender<Progress>>,
    ) -> Result<Counted, Error> {
        match self.answer_without_computing(&query, self.look_up(&query.key)) {
            Some(answer) => answer,
            None => {
                let _place = self.queue.take(client)?;
                // The box keeps the future of a cache hit small.
                Box::pin(self.in_time(self.join_flight(client, query, progress))).await
            }
        }
    }

    /// A count that is a step of another call, which has been admitted and has its time limit.
    pub(super) async fn count_step(
        self: &Arc<Self>,
        client: Client,
        query: CountQuery,
    ) -> Result<Counted, Error> {
        match self.answer_without_computing(&query, self.look_up(&query.key)) {
            Some(answer) => answer,
            None => self.join_flight(client, query, None).await,
        }
    }

    /// The stored count of `query`, if there is an undisputed one.
    pub(super) fn known_count(&self, query: &CountQuery) -> Option<u128> {
        Some(query.answer_from(self.look_up(&query.key))?.ok()?.count)
    }

    /// Stores a count that has just been computed, or compares it with the one that is there.
    pub(super) async fn record_count(
        &self,
        key: Key,
        count: Entry,
        superseded: Option<LedgerId>,
    ) -> Result<Counted, Error> {
        let mut answers = self.record_counts(vec![(key, count)], superseded).await;
        answers.pop().expect("there is an answer for each count")
    }

    /// Like `record_count`, for a sum of records that outlive it, as those of jobs and parts do.
    /// Summing the same records again is no further count, so it confirms and settles nothing.
    pub(super) async fn record_sum(&self, key: Key, count: Entry) -> Result<Counted, Error> {
        // No two computations take the same time to the microsecond.
        let is_repeat = |stored: &Entry| {
            stored.count == count.count
                && stored.provenance.cpu_microseconds == count.provenance.cpu_microseconds
        };
        match self.look_up(&key) {
            Some(stored) if is_repeat(&stored) || stored.rival == Some(count.count) => {
                Counted::of(stored, true)
            }
            _ => self.record_count(key, count, None).await,
        }
    }

    /// A cache that cannot be written costs the callers nothing.
    async fn record_counts(
        &self,
        counts: Vec<(Key, Entry)>,
        superseded: Option<LedgerId>,
    ) -> Vec<Result<Counted, Error>> {
        let entries = match self.store.record_counts(counts.clone(), superseded).await {
            Ok(entries) => entries,
            Err(error) => {
                tracing::error!("a result was not stored: {error}");
                let compared = |(key, count)| match self.look_up(&key) {
                    Some(stored) => stored.reconciled(count),
                    None => count,
                };
                counts.into_iter().map(compared).collect()
            }
        };
        let answers = entries.into_iter().map(|entry| Counted::of(entry, false));
        answers.map(|answer| answer.inspect_err(|error| tracing::error!("{error}"))).collect()
    }

    fn answer_without_computing(
        &self,
        query: &CountQuery,
        stored: Option<Entry>,
    ) -> Option<Result<Counted, Error>> {
        self.noted(query.answer_from(stored)).or_else(|| match query.cache_mode {
            CacheMode::Only => Some(Err(Error::not_cached())),
            _ => self.admit_size(&query.matrix).err().map(Err),
        })
    }

    async fn join_flight(
        self: &Arc<Self>,
        client: Client,
        query: CountQuery,
        watcher: Option<&mpsc::Sender<Progress>>,
    ) -> Result<Counted, Error> {
        loop {
            let destination = (query.key.clone(), query.double_check);
            let (seat, pilot) = self.flights.board(destination, &self.stopping);
            if let Some(mut pilot) = pilot {
                let (engine, query) = (self.clone(), query.clone());
                self.tasks.spawn(async move {
                    pilot.wait_for_predecessor().await;
                    let answer = engine.compute_count(client, query, &pilot).await;
                    pilot.land(answer);
                });
            }
            let counted = match watcher {
                Some(watcher) => relay_progress(&seat, watcher).await?,
                None => seat.answer().await?,
            };
            // The flight of another caller may have found the answer in the cache.
            if !(counted.cached && query.cache_mode == CacheMode::Recompute) {
                return Ok(counted);
            }
        }
    }

    async fn compute_count(
        self: &Arc<Self>,
        client: Client,
        query: CountQuery,
        pilot: &Pilot,
    ) -> Result<Counted, Error> {
        // An earlier flight may have landed since the caller looked.
        if let Some(answer) = query.answer_from(self.look_up(&query.key)) {
            return answer;
        }
        let (share, solver, planned) = (self.pool.share(client), self.solver, query.clone());
        let counters = self.counters.clone();
        let attempt =
            share.spawn(Load::Light, move |turn| attempt(solver, &planned, &counters, turn));
        let attempt = pilot.stop.run_until_cancelled(attempt).await;
        match attempt.ok_or_else(Error::shutting_down)??? {
            Attempt::Done(count) => self.record_count(query.key, count, None).await,
            Attempt::NotTiny(plan) => {
                self.admit(plan.rough_seconds())?;
                self.count_with_checkpoints(&share, query, Arc::new(plan), pilot).await
            }
        }
    }

    async fn count_with_checkpoints(
        self: &Arc<Self>,
        share: &Share,
        query: CountQuery,
        plan: Arc<Plan>,
        pilot: &Pilot,
    ) -> Result<Counted, Error> {
        let CountQuery { matrix, key, double_check, .. } = query;
        let ledger = LedgerId { job: String::new(), plan: plan_id(&key, &plan, double_check) };
        let mut run = self.resume(&ledger, &plan, double_check).await?;
        let (n, units, resumed) = (matrix.n(), plan.units(), run.ledger.units());
        tracing::debug!(n, units, resumed, "counting");

        let save = |records, _| self.save_checkpoint(ledger.clone(), records);
        let (interval, stop) = (self.options.checkpoint_interval, pilot.stop.cancelled());
        if let Err(error) = run.complete(share, interval, save, &pilot.progress, stop).await {
            if !run.unsaved.is_empty() && run.ledger.cpu() >= WORTH_SAVING {
                self.save_checkpoint(ledger, run.unsaved).await?;
            }
            tracing::info!(n, units, done = run.ledger.units(), "stopped a count");
            return Err(error);
        }
        let count = self.total(&run, &plan, &ledger).await?;
        let cpu_seconds = run.ledger.cpu().as_secs_f64();
        tracing::info!(n, count = count.count, units, resumed, cpu_seconds, "computed a count");
        self.record_count(key, count, Some(ledger)).await
    }

    /// A run of every unit that the checkpoint lacks.
    pub(super) async fn resume(
        self: &Arc<Self>,
        ledger: &LedgerId,
        plan: &Arc<Plan>,
        double_check: bool,
    ) -> Result<Run, Error> {
        self.counters.computations.add(1);
        let (ledger, plan) = (ledger.clone(), plan.clone());
        self.blocking(move |engine| {
            let records = engine.store.load_checkpoint(&ledger).unwrap_or_else(|error| {
                tracing::error!("{error}");
                Vec::new()
            });
            let (units, routes) = (0..plan.units(), Routes::new(engine.solver, plan, double_check));
            Run::resume(routes, units, records, engine.counters.units.clone())
        })
        .await
    }

    /// The count of a complete run. If its sum is impossible the checkpoint goes, so that the next
    /// try starts clean.
    pub(super) async fn total(
        &self,
        run: &Run,
        plan: &Plan,
        ledger: &LedgerId,
    ) -> Result<Entry, Error> {
        let count = run.ledger.total(plan);
        if let Err(error) = &count {
            tracing::error!("{error}");
            self.store.delete_checkpoint(ledger.clone()).await?;
        }
        count
    }

    /// A direct count goes on even if its checkpoint cannot be written.
    async fn save_checkpoint(
        &self,
        ledger: LedgerId,
        records: Vec<UnitRecord>,
    ) -> Result<(), Error> {
        if let Err(error) = self.store.extend_checkpoint(ledger, records).await {
            tracing::error!("a checkpoint was not stored: {error}");
        }
        Ok(())
    }
}

async fn relay_progress(
    seat: &flights::Seat,
    watcher: &mpsc::Sender<Progress>,
) -> Result<Counted, Error> {
    let mut last_sent = None;
    loop {
        let answer = tokio::time::timeout(PROGRESS_PERIOD, seat.answer()).await.ok().transpose()?;
        let progress = *seat.progress.borrow();
        let is_news = progress.total > 0 && last_sent != Some(progress.done);
        if is_news && (answer.is_none() || last_sent.is_some()) {
            watcher.send(progress).await?;
            last_sent = Some(progress.done);
        }
        if let Some(counted) = answer {
            return Ok(counted);
        }
    }
}
