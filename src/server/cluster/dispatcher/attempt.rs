//! What stays the same while a server runs a job.

use std::time::Duration;

use crate::server::cluster::messages::{RollCall, Task};

/// One server's attempt at one job. Messages know it by their `sitting` field.
#[derive(Clone)]
pub struct Attempt {
    /// The job's id, for logs.
    pub job: String,
    /// What all its tasks have in common.
    pub template: Task,
    /// The longest that a report waits to be committed.
    pub checkpoint_interval: Duration,
}

impl Attempt {
    /// How long a worker may be silent before its task goes to another.
    pub fn ack_wait(&self) -> Duration {
        Duration::from_millis(self.template.ack_wait_ms.into())
    }

    pub(super) fn roll_call(&self) -> RollCall {
        let Task { ref channel, sitting, plan_version, .. } = self.template;
        let channel = channel.clone();
        let job = self.job.clone();
        RollCall { channel, sitting, job, plan_version, ended: false }
    }
}
