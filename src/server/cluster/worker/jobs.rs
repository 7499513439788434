//! The little that a worker remembers of the jobs that it has met.

use std::collections::VecDeque;

use tokio_util::sync::CancellationToken;

use crate::server::cluster::messages::as_refusal;

/// Forgetting a job costs at most some wasted tasks and a repeated line in the log.
const REMEMBERED: usize = 1024;

/// The most recently met is first.
#[derive(Default)]
pub struct Jobs(VecDeque<Job>);

#[derive(Default)]
pub struct Job {
    channel: String,
    /// Cancelled when the job ends.
    stop: CancellationToken,
    ended_attempt: Option<u64>,
    refusal: String,
}

impl Jobs {
    pub fn get(&mut self, channel: &str) -> &mut Job {
        let known = self.0.iter().position(|job| job.channel == channel);
        let job = known.and_then(|index| self.0.remove(index));
        self.0.truncate(REMEMBERED);
        self.0.push_front(job.unwrap_or_else(|| Job { channel: channel.into(), ..Job::default() }));
        &mut self.0[0]
    }
}

impl Job {
    /// Says when to drop a task of `attempt`, which may have been overtaken by the news of its end.
    pub fn stop_of(&self, attempt: u64) -> CancellationToken {
        let stop = self.stop.child_token();
        if self.ended_attempt == Some(attempt) {
            stop.cancel();
        }
        stop
    }

    /// Stops the tasks of every attempt so far, and says whether this is news. A cancelled job may
    /// be started again.
    pub fn end(&mut self, attempt: u64) -> bool {
        std::mem::take(&mut self.stop).cancel();
        self.refusal.clear();
        self.ended_attempt.replace(attempt) != Some(attempt)
    }

    /// Empty unless the worker refuses the job.
    pub fn refusal(&self) -> &str {
        &self.refusal
    }

    pub fn refuse(&mut self, reason: String) {
        if self.refusal.is_empty() {
            tracing::error!(channel = self.channel, "refusing a job: {reason}");
            self.refusal = as_refusal(reason);
        }
    }
}
