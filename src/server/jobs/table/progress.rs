//! Stores how a running job is getting on, and tells those who watch it.

use super::handle::Jobs;
use crate::server::values::{Error, JobWorkers, Progress, Saved};

impl Jobs {
    /// Saves a job's new records and its progress. Success clears the job's storage fault.
    pub(in crate::server::jobs) async fn advance(
        &self,
        id: &str,
        saved: Saved,
        progress: Progress,
    ) -> Result<(), Error> {
        self.noting_fault(id, self.store.advance_job(id.to_owned(), saved, progress).await)?;
        self.storage_faults().remove(id);
        self.changed.send_replace(());
        Ok(())
    }

    /// Passes on the outcome of a write for a job, and keeps its failure for those who ask about
    /// the job.
    pub(in crate::server::jobs) fn noting_fault<T>(
        &self,
        id: &str,
        written: Result<T, Error>,
    ) -> Result<T, Error> {
        written.inspect_err(|error| {
            self.storage_faults().insert(id.to_owned(), error.message.clone());
            self.changed.send_replace(());
        })
    }

    /// Stores a job's list of workers. The list is only for show, so a failure does not stop the
    /// job.
    pub(in crate::server::jobs) async fn set_workers(&self, id: &str, workers: JobWorkers) {
        if let Err(error) = self.store.set_job_workers(id.to_owned(), workers).await {
            tracing::error!(job = id, "a job's workers were not stored: {error}");
        }
        self.changed.send_replace(());
    }
}
