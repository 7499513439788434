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
use super::planned::PlannedCount;
use super::{CacheMode, Client, Engine, Error, Progress};
use crate::pool::{Load, Share};
use crate::solver::PlanVersion;
use crate::store::{Entry, LedgerId, UnitRecord};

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
        let stored = self.look_up(&query.key);
        let answer = if stored.is_some() && query.plan_version.is_some() {
            // Only the version's plan tells whether the stored count serves.
            let query = query.clone();
            self.blocking(move |engine| engine.answer_without_computing(&query, stored)).await?
        } else {
            self.answer_without_computing(&query, stored)
        };
        match answer {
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
        let version = self.version_for_call(client, &query).await?;
        loop {
            let destination = (query.key.clone(), query.double_check, version);
            let (seat, pilot) = self.flights.board(destination, &self.stopping);
            if let Some(mut pilot) = pilot {
                let (engine, query) = (self.clone(), query.clone());
                self.tasks.spawn(async move {
                    pilot.wait_for_predecessor().await;
                    let answer = engine.compute_count(client, query, version, &pilot).await;
                    pilot.land(answer);
                });
            }
            let counted = match watcher {
                Some(watcher) => relay_progress(&seat, watcher).await?,
                None => seat.answer().await?,
            };
            // The flight of another caller may have found the answer in the cache.
            if !counted.cached || query.takes_late_hit() {
                return Ok(counted);
            }
        }
    }

    async fn compute_count(
        self: &Arc<Self>,
        client: Client,
        query: CountQuery,
        version: PlanVersion,
        pilot: &Pilot,
    ) -> Result<Counted, Error> {
        // An earlier flight may have landed since the caller looked.
        if query.takes_late_hit()
            && let Some(answer) = query.answer_from(self.look_up(&query.key))
        {
            return answer;
        }
        let (share, solver, asked) = (self.pool.share(client), self.solver, query.clone());
        let counters = self.counters.clone();
        let attempt =
            share.spawn(Load::Light, move |turn| attempt(solver, &asked, version, &counters, turn));
        let attempt = pilot.stop.run_until_cancelled(attempt).await;
        match attempt.ok_or_else(Error::shutting_down)??? {
            Attempt::Done(count) => self.record_count(query.key, count, None).await,
            Attempt::NotTiny(planned) => {
                self.admit(planned.plan.rough_seconds())?;
                self.count_with_checkpoints(&share, planned, pilot).await
            }
        }
    }

    async fn count_with_checkpoints(
        self: &Arc<Self>,
        share: &Share,
        planned: PlannedCount,
        pilot: &Pilot,
    ) -> Result<Counted, Error> {
        let (ledger, plan_version) = (planned.direct_ledger(), planned.version().number());
        let mut run = self.resume(&ledger, &planned).await?;
        let PlannedCount { query: CountQuery { matrix, key, .. }, plan, .. } = planned;
        let (n, units, resumed) = (matrix.n(), plan.units(), run.ledger.units());
        tracing::debug!(n, plan_version, units, resumed, "counting");

        let save = |records, _| self.save_checkpoint(ledger.clone(), records);
        let (interval, stop) = (self.options.checkpoint_interval, pilot.stop.cancelled());
        let outcome =
            run.work(&mut run.on_threads(share), interval, save, &pilot.progress, stop).await;
        if let Err(error) = outcome {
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
