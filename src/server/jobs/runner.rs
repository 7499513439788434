//! Takes the jobs that no server holds, and runs them on the time that direct calls leave.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::coordinator::{Cluster, Coordinator};
use super::lease;
use super::table::{Jobs, POLL_PERIOD, query_of};
use crate::server::answers::Cache;
use crate::server::runs::{Checkpoints, Compute, checked_total};
use crate::server::shutdown::Shutdown;
use crate::server::store::{JobRow, Lease, Store};
use crate::server::values::{
    Caller, Client, Count, Error, Job, JobState, JobWorkers, Permit, PlannedCount, Quota, Reason,
};
use crate::solver::PlanVersion;

/// Later jobs wait in the queue. One client's jobs get half of these.
const MAX_RUNNING: usize = 16;

pub struct JobRunner {
    pub jobs: Jobs,
    pub store: Arc<Store>,
    pub cache: Cache,
    pub checkpoints: Checkpoints,
    pub compute: Compute,
    /// With one, jobs are shared with its workers.
    pub cluster: Option<Cluster>,
    pub shutdown: Shutdown,
}

impl JobRunner {
    pub async fn run(self: Arc<Self>) {
        let mut running = HashMap::<String, JoinHandle<()>>::new();
        let quota = Quota::new(MAX_RUNNING, "running jobs");
        let mut last_failure = None;
        while !self.shutdown.signal.is_cancelled() {
            running.retain(|_, task| !task.is_finished());
            let failure =
                self.start_jobs(&mut running, &quota).await.err().map(|error| error.message);
            if let Some(message) = failure.as_ref().filter(|_| failure != last_failure) {
                tracing::error!("jobs cannot be started: {message}");
            }
            last_failure = failure;
            let wake = tokio::time::timeout(POLL_PERIOD, self.jobs.created.notified());
            self.shutdown.signal.run_until_cancelled(wake).await;
        }
    }

    async fn start_jobs(
        self: &Arc<Self>,
        running: &mut HashMap<String, JoinHandle<()>>,
        quota: &Quota,
    ) -> Result<(), Error> {
        if running.len() == MAX_RUNNING {
            return Ok(());
        }
        for row in self.store.blocking(Store::active_jobs).await? {
            let Some(job) = row.job else { continue };
            // A job with an unknown numbering belongs to a newer program.
            let Some(version) = PlanVersion::from_number(job.plan_version) else { continue };
            if !running.contains_key(&job.id)
                && lease::is_free(row.lease.as_ref())
                && let Ok(permit) = quota.take(Client::known_by(job.creator))
                && self.take_lease(&row.id, lease::is_free).await?
            {
                self.jobs.changed.send_replace(());
                running.insert(
                    row.id,
                    self.shutdown.tasks.spawn(self.clone().run_job(job, version, permit)),
                );
            }
        }
        Ok(())
    }

    async fn run_job(self: Arc<Self>, job: Job, version: PlanVersion, _permit: Permit) {
        let id = &job.id;
        let state = match self.count_job(&job, version).await {
            Ok(Count { count, provenance }) => {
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
        let released = self.store.release_job(id.clone(), lease::holder(), state).await;
        if let Err(error) = self.jobs.noting_fault(id, released) {
            tracing::error!(job = id, "the end of a job was not stored: {error}");
        }
        self.jobs.changed.send_replace(());
    }

    async fn count_job(&self, job: &Job, version: PlanVersion) -> Result<Count, Error> {
        let id = &job.id;
        let query = query_of(&job.problem, job.unique, job.double_check)?;
        // Planning is brief, and must not wait behind direct calls while the lease runs out.
        let plan = move || PlannedCount::new(query, version);
        let planned = self.compute.briefly(&Caller::local(), plan).await?;
        if planned.id != job.plan {
            let message = "this program numbers the job's units differently; create the job again";
            return Err(Reason::CheckFailed.because(message));
        }
        let mut run = self.checkpoints.resume(&job.checkpoint(), &planned).await?;
        let n = job.problem.n();
        let units = planned.plan.units();
        let resumed = run.ledger.units();
        tracing::info!(
            job = id,
            n,
            plan_version = version.number(),
            units,
            resumed,
            "running a job"
        );
        if !job.cluster.waiting_for.is_empty() {
            // The server that said so has died.
            let workers = JobWorkers { waiting_for: String::new(), ..job.cluster.clone() };
            self.jobs.set_workers(id, workers).await;
        }

        let save = |saved, progress| self.jobs.advance(id, saved, progress);
        let stop = async {
            self.shutdown.signal.run_until_cancelled(self.hold_lease(id)).await;
        };
        let interval = self.checkpoints.interval;
        let unwatched = &watch::Sender::default();
        if let Some(cluster) = &self.cluster {
            let mut coordinator =
                Coordinator::start(cluster, &self.compute, job, &planned, &run.past);
            let workers = coordinator.watch_workers();
            let outcome = tokio::select! {
                outcome = run.complete(&mut coordinator, interval, save, unwatched, stop) => outcome,
                never = self.follow_workers(id, workers) => match never {},
            };
            self.jobs.set_workers(id, coordinator.finish(self.goes_on(id, &outcome)).await).await;
            outcome?;
        } else {
            let threads = &mut run.on_threads(&self.compute.pool.background_share());
            run.complete(threads, interval, save, unwatched, stop).await?;
        }
        // A job that fails here keeps its records, so that they can be audited.
        let solver = self.compute.solver;
        let share = self.compute.pool.share(&Caller::local());
        let checked = self.shutdown.signal.run_until_cancelled(checked_total(
            solver,
            &share,
            &planned,
            &run.ledger,
        ));
        let advice = "Export the job to keep its records, and delete it to count afresh";
        let checked = checked.await.ok_or_else(Error::shutting_down)?;
        let (count, is_estimated) = checked.map_err(|error| error.advising(advice))?;
        if !is_estimated {
            tracing::info!(job = id, "an independent estimate has no opinion of the total");
        }
        self.cache.store_count(&planned.query.key, count).await
    }

    /// Whether some server will take the job up again after this `outcome`.
    fn goes_on(&self, id: &str, outcome: &Result<(), Error>) -> bool {
        let is_interruption =
            |error: &Error| matches!(error.reason, Reason::ShuttingDown | Reason::StorageFailed);
        let is_withdrawn =
            |row: Option<JobRow>| row.and_then(|row| row.job).is_none_or(|job| !job.is_active());
        outcome.as_ref().is_err_and(is_interruption) && !self.store.job(id).is_ok_and(is_withdrawn)
    }

    /// Keeps the job's stored list of workers up to date.
    async fn follow_workers(
        &self,
        id: &str,
        mut updates: watch::Receiver<JobWorkers>,
    ) -> Infallible {
        let mut awaited = String::new();
        while updates.changed().await.is_ok() {
            let workers = updates.borrow_and_update().clone();
            if workers.waiting_for != awaited && !workers.waiting_for.is_empty() {
                tracing::warn!(job = id, "a job is waiting for {}", workers.waiting_for);
            }
            awaited.clone_from(&workers.waiting_for);
            self.jobs.set_workers(id, workers).await;
        }
        std::future::pending().await
    }

    async fn take_lease(
        &self,
        id: &str,
        may_replace: fn(Option<&Lease>) -> bool,
    ) -> Result<bool, Error> {
        self.jobs
            .noting_fault(id, self.store.lease_job(id.to_owned(), lease::fresh, may_replace).await)
    }

    /// Renews the lease, and ends once it is lost: to a cancellation, a deletion or another server.
    async fn hold_lease(&self, id: &str) {
        let mut changes = self.jobs.changed.subscribe();
        let mut renewed = Instant::now();
        while self
            .store
            .job(id)
            .is_ok_and(|row| row.is_some_and(|it| lease::is_ours(it.lease.as_ref())))
        {
            if renewed.elapsed() >= lease::RENEWAL_PERIOD {
                renewed = Instant::now();
                if let Err(error) = self.take_lease(id, lease::is_ours).await {
                    return tracing::error!(job = id, "the lease was not renewed: {error}");
                }
            }
            let _ = tokio::time::timeout(POLL_PERIOD, changes.changed()).await;
        }
    }
}
