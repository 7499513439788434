//! The little that a worker remembers of the jobs that it has met.

use std::collections::VecDeque;

use tokio_util::sync::CancellationToken;

use crate::server::cluster::messages::as_refusal;

/// About how many jobs are remembered. Forgetting one costs at most some wasted tasks and a
/// repeated line in the log.
const REMEMBERED: usize = 1024;

/// The jobs that a worker has met, with the most recent first.
#[derive(Default)]
pub struct KnownJobs(VecDeque<KnownJob>);

/// What a worker knows of one job.
#[derive(Default)]
pub struct KnownJob {
    channel: String,
    /// Cancelled when the job ends.
    stop: CancellationToken,
    /// The attempt whose end was announced last.
    ended_attempt: Option<u64>,
    refusal: String,
}

impl KnownJobs {
    /// The job of `channel`, which becomes the most recent. An unknown one is added.
    pub fn get(&mut self, channel: &str) -> &mut KnownJob {
        let known = self.0.iter().position(|job| job.channel == channel);
        let job = known.and_then(|index| self.0.remove(index));
        self.0.truncate(REMEMBERED);
        self.0.push_front(
            job.unwrap_or_else(|| KnownJob { channel: channel.into(), ..KnownJob::default() }),
        );
        &mut self.0[0]
    }
}

impl KnownJob {
    /// A token that is cancelled when a task of `attempt` should be dropped. It is cancelled
    /// already if the news of the attempt's end has overtaken the task.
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

    /// Why the worker refuses the job. It is empty if it does not.
    pub fn refusal(&self) -> &str {
        &self.refusal
    }

    /// Refuses the job until it ends. The first reason is kept.
    pub fn refuse(&mut self, reason: String) {
        if self.refusal.is_empty() {
            tracing::error!(channel = self.channel, "refusing a job: {reason}");
            self.refusal = as_refusal(reason);
        }
    }
}
