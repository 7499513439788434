//! Counts the jobs and their workers, for the metrics.

use std::collections::HashSet;

use super::handle::Jobs;
use crate::server::store::Store;
use crate::server::values::provenance::{HOST, now_unix_ms};
use crate::server::values::{Error, Job, JobState, JobWorker};

/// What the cache says of its jobs, whichever server runs them.
#[derive(Default)]
pub struct JobCounts {
    pub queued: usize,
    pub running: usize,
    pub done: usize,
    pub cancelled: usize,
    pub failed: usize,
    /// The remote workers that running jobs have heard from lately.
    pub workers: usize,
    /// One for each job that is queued or running.
    pub progress: Vec<JobShare>,
}

/// How much of a job is done.
pub struct JobShare {
    pub id: String,
    pub n: u32,
    /// From 0 to 1.
    pub share_done: f64,
}

impl JobCounts {
    fn add(&mut self, job: &Job) {
        match job.state {
            JobState::Queued => self.queued += 1,
            JobState::Running => self.running += 1,
            JobState::Done { .. } => self.done += 1,
            JobState::Cancelled => self.cancelled += 1,
            JobState::Failed { .. } => self.failed += 1,
        }
        if job.is_active() {
            let units_done = f64::from(job.units_done) + job.units_in_progress;
            let share_done = units_done / f64::from(job.units_total);
            self.progress.push(JobShare { id: job.id.clone(), n: job.problem.n(), share_done });
        }
    }
}

impl Jobs {
    pub async fn counts(&self) -> Result<JobCounts, Error> {
        let lately = now_unix_ms() - self.ack_wait.as_millis() as i64;
        self.store.blocking(move |store| count_jobs(store, lately)).await
    }
}

/// Counts every job, and the workers that have been heard from since `since_unix_ms`.
fn count_jobs(store: &Store, since_unix_ms: i64) -> Result<JobCounts, Error> {
    let is_able_and_remote = |worker: &JobWorker| {
        worker.last_contact_unix_ms >= since_unix_ms
            && worker.refusal.is_empty()
            && worker.name != *HOST
    };
    let mut counts = JobCounts::default();
    // A worker may serve several jobs, and counts once.
    let mut names = HashSet::new();
    store.scan_jobs(|job| {
        counts.add(&job);
        if job.state == JobState::Running {
            let workers = job.cluster.workers.into_iter().filter(is_able_and_remote);
            names.extend(workers.map(|worker| worker.name));
        }
    })?;
    Ok(JobCounts { workers: names.len(), ..counts })
}
