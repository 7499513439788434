//! What the parts of a worker share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::jobs::KnownJobs;
use crate::server::cluster::{Broker, Status, Task, UnitResult};
use crate::server::values::Partials;

/// The pause before the broker is asked again for what it failed to do.
pub const RETRY_PERIOD: Duration = Duration::from_secs(1);

/// What came of computing a task.
pub enum Outcome {
    Done {
        kernel: String,
        results: Vec<UnitResult>,
    },
    /// This worker cannot be trusted with the job, though another may.
    Refused(String),
    /// No worker could run the task.
    Malformed(&'static str),
}

/// One worker, for as long as it works.
pub struct WorkerState {
    pub broker: Broker,
    /// What the worker says of itself, without any job's refusal.
    pub status: Status,
    pub compute: Box<dyn Fn(Task, Partials) -> BoxFuture<'static, Outcome> + Send + Sync>,
    pub free_threads: Arc<Semaphore>,
    pub jobs: Mutex<KnownJobs>,
    /// A signal for each of the worker's plan versions. A roll call gives it, since that shows
    /// that the version's work queue exists.
    pub called: BTreeMap<u32, Notify>,
    /// Tracks the tasks that were delivered and are not yet acknowledged.
    pub in_hand: TaskTracker,
    /// Cancelled when the worker leaves, so that each task in hand is handed back.
    pub leaving: CancellationToken,
}

impl WorkerState {
    /// Waits for a thread, which is free again when the permit is dropped.
    pub async fn free_thread(&self) -> OwnedSemaphorePermit {
        self.free_threads.clone().acquire_owned().await.expect("the semaphore is never closed")
    }

    /// Refuses the job of `channel` if this worker lacks its plan version.
    pub fn check_version(&self, channel: &str, plan_version: u32) {
        if let Some(refusal) = self.status.version_refusal(plan_version) {
            self.jobs().get(channel).refuse(refusal);
        }
    }

    /// The worker's status, with its refusal of the job of `channel` if it has one.
    pub fn status_for(&self, channel: &str) -> Status {
        let refusal = self.jobs().get(channel).refusal().to_owned();
        Status { refusal, ..self.status.clone() }
    }

    pub fn jobs(&self) -> MutexGuard<'_, KnownJobs> {
        self.jobs.lock().expect("nothing panics under the lock")
    }
}
