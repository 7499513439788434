//! What one server needs to work with the jobs in its cache.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::{Notify, watch};

use crate::server::options::Options;
use crate::server::runs::Compute;
use crate::server::store::Store;

/// How often the cache is read for changes that another process made.
pub const POLL_PERIOD: Duration = Duration::from_millis(500);

/// A server's handle on the table of jobs. Its clones share their signals and their faults.
#[derive(Clone)]
pub struct Jobs {
    pub(super) store: Arc<Store>,
    pub(super) compute: Compute,
    /// The most jobs that may be queued or running.
    pub(super) max_active: usize,
    /// How long a worker may be silent and still be counted.
    pub(super) ack_wait: Duration,
    /// Wakes those who wait on a job, whenever this process changes one.
    pub(in crate::server::jobs) changed: watch::Sender<()>,
    /// Wakes the runner, whenever this process queues a job.
    pub(in crate::server::jobs) created: Arc<Notify>,
    storage_faults: Arc<Mutex<HashMap<String, String>>>,
}

impl Jobs {
    pub fn new(store: &Arc<Store>, compute: &Compute, options: &Options) -> Self {
        Self {
            store: store.clone(),
            compute: compute.clone(),
            max_active: options.max_jobs,
            ack_wait: options.ack_wait,
            changed: watch::Sender::default(),
            created: Arc::default(),
            storage_faults: Arc::default(),
        }
    }

    /// The message of each job's last failed write, by the job's id. It stays until some of the
    /// job's work is saved. It is kept in memory, since the cache may not be writable.
    pub(super) fn storage_faults(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.storage_faults.lock().expect("nothing panics under the lock")
    }
}
