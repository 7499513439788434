//! What the engine has done since it started, and what it is doing now.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::provenance::{HOST, now_unix_ms};
use super::{Engine, Error, JobState};

#[derive(Clone, Default)]
pub struct Counter(Arc<AtomicU64>);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// Its clones count together.
#[derive(Clone, Default)]
pub struct Counters {
    pub hits: Counter,
    pub misses: Counter,
    /// Counts that were begun.
    pub computations: Counter,
    /// Units of counts that were finished, here or by workers.
    pub units: Counter,
}

pub struct Activity {
    pub counters: Counters,
    pub queued_calls: usize,
    pub failed_writes: u64,
}

/// What the cache says of its jobs, whichever server runs them.
#[derive(Default)]
pub struct JobCensus {
    pub queued: usize,
    pub running: usize,
    pub done: usize,
    pub cancelled: usize,
    pub failed: usize,
    /// The remote workers that running jobs have heard from lately.
    pub workers: usize,
}

impl Engine {
    pub fn activity(&self) -> Activity {
        Activity {
            counters: self.counters.clone(),
            queued_calls: self.queue.in_use(),
            failed_writes: self.store.failed_writes(),
        }
    }

    pub async fn job_census(self: &Arc<Self>) -> Result<JobCensus, Error> {
        self.blocking(Self::take_job_census).await?
    }

    fn take_job_census(&self) -> Result<JobCensus, Error> {
        let (mut census, mut workers) = (JobCensus::default(), HashSet::new());
        let lately = now_unix_ms() - self.options.ack_wait.as_millis() as i64;
        self.store.scan_jobs(|job| {
            *match job.state {
                JobState::Queued => &mut census.queued,
                JobState::Running => &mut census.running,
                JobState::Done { .. } => &mut census.done,
                JobState::Cancelled => &mut census.cancelled,
                JobState::Failed { .. } => &mut census.failed,
            } += 1;
            let crew = job.crew.workers.into_iter().filter(|_| job.state == JobState::Running);
            let able = crew.filter(|it| it.last_contact_unix_ms >= lately && it.refusal.is_empty());
            workers.extend(able.map(|it| it.name).filter(|name| *name != *HOST));
        })?;
        Ok(JobCensus { workers: workers.len(), ..census })
    }
}
