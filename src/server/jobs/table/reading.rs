//! Shows jobs to callers: one job, a page of them, or each change of one.

use tokio::sync::mpsc;

use super::handle::{Jobs, POLL_PERIOD};
use super::query::query_of;
use crate::server::store::JobRow;
use crate::server::values::{Entry, Error, Job, JobState, Reason, Standing};

/// One page of the list of jobs.
pub struct JobPage {
    /// Each job, with the position after which the later jobs come.
    pub jobs: Vec<(i64, Job)>,
    /// Where the next page begins, if there is one.
    pub next: Option<i64>,
}

impl Jobs {
    pub fn get(&self, id: &str) -> Result<Job, Error> {
        Ok(self.as_it_stands(sound_job(self.store.job(id)?, id)?))
    }

    /// Up to `size` jobs that come `after` a position. Damaged jobs are left out: a check of the
    /// cache names them.
    pub async fn list(&self, after: i64, size: u32) -> Result<JobPage, Error> {
        // One row more than the page holds shows whether another page follows.
        let mut rows = self.store.blocking(move |store| store.jobs_after(after, size + 1)).await?;
        let has_more = rows.len() > size as usize;
        rows.truncate(size as usize);
        let next = rows.last().filter(|_| has_more).map(|row| row.position);
        let mut jobs = Vec::new();
        for row in rows {
            if let Some(job) = row.job {
                jobs.push((row.position, self.as_it_stands(job)));
            }
        }
        Ok(JobPage { jobs, next })
    }

    /// Sends the job now and whenever it changes, until it has ended.
    pub async fn watch(&self, id: &str, updates: &mpsc::Sender<Job>) -> Result<(), Error> {
        let mut changes = self.changed.subscribe();
        let mut last = None;
        loop {
            let job = self.get(id)?;
            if last.as_ref() != Some(&job) {
                updates.send(job.clone()).await?;
            }
            if !job.is_active() {
                return Ok(());
            }
            last = Some(job);
            let _ = tokio::time::timeout(POLL_PERIOD, changes.changed()).await;
        }
    }

    /// Adds to a stored job what its row does not say. An active job gets the fault that keeps its
    /// work from being saved. A finished job shows as failed while the cache disputes its count, or
    /// once that is overruled.
    pub(super) fn as_it_stands(&self, job: Job) -> Job {
        if job.is_active() {
            return Job { storage_fault: self.storage_fault_of(&job.id), ..job };
        }
        match self.objection_to(&job) {
            Some(Error { reason, message, .. }) => {
                Job { state: JobState::Failed { reason: reason.name(), message }, ..job }
            }
            None => job,
        }
    }

    /// Why the work of an active job is not being saved, if it is not.
    fn storage_fault_of(&self, id: &str) -> Option<String> {
        let failed_write = self.storage_faults().get(id).cloned();
        let held_up = || "the cache is busy with an import, or locked by another process".into();
        failed_write.or(self.store.is_held_up().then(held_up))
    }

    /// What the cache holds against the count of a finished job. A cache that cannot be read, or
    /// that has no such count, holds nothing against it.
    fn objection_to(&self, job: &Job) -> Option<Error> {
        let JobState::Done { count, provenance } = &job.state else { return None };
        let key = query_of(&job.problem, job.unique, job.double_check).ok()?.key;
        let mut found = self.store.look_up(std::iter::once(&key)).ok()?;
        let stored = found.pop().flatten()?;
        let own = Entry::of_count(count.parse().ok()?, provenance.clone());
        Standing::new(stored).seen_by(&own).err()
    }
}

/// The error for an unknown job. The id is the caller's text, so only its start is quoted.
pub fn not_found(id: &str) -> Error {
    let id: String = id.chars().take(64).collect();
    Reason::JobNotFound.because(format!("there is no job {id:?}"))
}

/// The job in `row`. It fails if there is no such row, or if the row is damaged.
pub fn sound_job(row: Option<JobRow>, id: &str) -> Result<Job, Error> {
    row.ok_or_else(|| not_found(id))?.job.ok_or_else(|| {
        Reason::CheckFailed.because(format!(
            "job {id} fails its checksum. Create it again, and it goes on from its checkpoint"
        ))
    })
}
