//! Takes the jobs that no server holds, and runs them on the time that direct calls leave.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use tokio::task::JoinHandle;

use super::{POLL_PERIOD, lease, query_of};
use crate::engine::fleet::Fleet;
use crate::engine::planned::PlannedCount;
use crate::engine::provenance::this_process;
use crate::engine::{Bound, Client, Counted, Engine, Error, Place, Progress, Reason};
use crate::pool::{Load, Turn};
use crate::solver::PlanVersion;
use crate::store::{Crew, Job, JobState, UnitRecord};

/// Later jobs wait in the queue. One client's jobs get half of these.
const MAX_RUNNING: usize = 16;

impl Engine {
    pub(in crate::engine) async fn run_jobs(self: Arc<Self>) {
        let mut running = HashMap::<String, JoinHandle<()>>::new();
        let (places, mut last_failure) = (Bound::new(MAX_RUNNING, "running jobs"), None);
        while !self.stopping.is_cancelled() {
            running.retain(|_, task| !task.is_finished());
            let failure =
                self.start_jobs(&mut running, &places).await.err().map(|error| error.message);
            if let Some(message) = failure.as_ref().filter(|_| failure != last_failure) {
                tracing::error!("jobs cannot be started: {message}");
            }
            last_failure = failure;
            let wake = tokio::time::timeout(POLL_PERIOD, self.job_signals.created.notified());
            self.stopping.run_until_cancelled(wake).await;
        }
    }

    async fn start_jobs(
        self: &Arc<Self>,
        running: &mut HashMap<String, JoinHandle<()>>,
        places: &Bound,
    ) -> Result<(), Error> {
        if running.len() == MAX_RUNNING {
            return Ok(());
        }
        for row in self.blocking(|engine| engine.store.active_jobs()).await?? {
            let Some(job) = row.job else { continue };
            // A job with an unknown numbering belongs to a newer program.
            let Some(version) = PlanVersion::from_number(job.plan_version) else { continue };
            if !running.contains_key(&job.id)
                && lease::is_free(row.lease.as_ref())
                && let Ok(place) = places.take(Client::known_by(job.creator))
                && self.store.lease_job(row.id.clone(), lease::fresh(), lease::is_free).await?
            {
                self.job_signals.changed.send_replace(());
                running.insert(row.id, self.tasks.spawn(self.clone().run_job(job, version, place)));
            }
        }
        Ok(())
    }

    async fn run_job(self: Arc<Self>, job: Job, version: PlanVersion, _place: Place) {
        let id = &job.id;
        let state = match self.count_job(&job, version).await {
            Ok(Counted { count, provenance, .. }) => {
                tracing::info!(job = id, count, "finished a job");
                JobState::Done { count: count.to_string(), provenance }
            }
            Err(error) if error.reason == Reason::ShuttingDown => {
                tracing::info!(job = id, "stopped a job");
                JobState::Queued
            }
            Err(error) if error.reason == Reason::StorageFailed => {
                tracing::error!(job = id, "a job will be tried again: {error}");
                JobState::Queued
            }
            Err(Error { reason, message, .. }) => {
                tracing::error!(job = id, "a job failed: {message}");
                JobState::Failed { reason: reason.name(), message }
            }
        };
        if let Err(error) = self.store.release_job(id.clone(), this_process(), state).await {
            tracing::error!(job = id, "the end of a job was not stored: {error}");
        }
        self.job_signals.changed.send_replace(());
    }

    async fn count_job(
        self: &Arc<Self>,
        job: &Job,
        version: PlanVersion,
    ) -> Result<Counted, Error> {
        let query = query_of(&job.problem, job.unique, job.double_check)?;
        let share = self.pool.background_share();
        // Planning is brief, and must not wait behind direct calls while the lease runs out.
        let plan = move |_: &Turn| PlannedCount::new(query, version);
        let planned = self.pool.share(Client::LOCAL).spawn(Load::Light, plan).await?;
        if planned.id != job.plan {
            let message = "this program numbers the job's units differently; create the job again";
            return Err(Reason::CheckFailed.because(message));
        }
        let ledger = job.ledger();
        let mut run = self.resume(&ledger, &planned).await?;
        let (n, units, resumed) = (job.problem.n(), planned.plan.units(), run.ledger.units());
        tracing::info!(
            job = job.id,
            n,
            plan_version = job.plan_version,
            units,
            resumed,
            "running a job"
        );

        let save = |records, progress| self.advance_job(&job.id, records, progress);
        let stop = async {
            self.stopping.run_until_cancelled(self.hold_lease(&job.id)).await;
        };
        if !job.crew.waiting_for.is_empty() {
            // The server that said so has died.
            self.store_crew(&job.id, Crew { waiting_for: String::new(), ..job.crew.clone() }).await;
        }
        if let Some(broker) = &self.broker {
            let fleet = Fleet::muster(self, broker, job, &planned, &run.past);
            self.complete_with_fleet(&job.id, &mut run, fleet, save, stop).await?;
        } else {
            let (interval, unwatched) = (self.options.checkpoint_interval, Default::default());
            let threads = &mut run.on_threads(&share);
            run.complete(threads, interval, save, &unwatched, stop).await?;
        }
        let count = self.total(&run, &planned.plan, &ledger).await?;
        self.record_sum(planned.query.key, count).await
    }

    async fn advance_job(
        &self,
        id: &str,
        records: Vec<UnitRecord>,
        progress: Progress,
    ) -> Result<(), Error> {
        self.store
            .advance_job(id.to_owned(), records, progress.done, progress.units_per_second)
            .await?;
        self.job_signals.changed.send_replace(());
        Ok(())
    }

    /// Renews the lease, and ends once it is lost: to a cancellation, a deletion or another server.
    async fn hold_lease(&self, id: &str) {
        let (mut changes, mut renewed) = (self.job_signals.changed.subscribe(), Instant::now());
        while self
            .store
            .job(id)
            .is_ok_and(|row| row.is_some_and(|it| lease::is_ours(it.lease.as_ref())))
        {
            if renewed.elapsed() >= lease::RENEWAL_PERIOD {
                renewed = Instant::now();
                if let Err(error) =
                    self.store.lease_job(id.to_owned(), lease::fresh(), lease::is_ours).await
                {
                    return tracing::error!(job = id, "the lease was not renewed: {error}");
                }
            }
            let _ = tokio::time::timeout(POLL_PERIOD, changes.changed()).await;
        }
    }
}
