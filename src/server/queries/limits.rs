//! How much a direct call may compute.

use std::time::Duration;

use bytesize::ByteSize;
use humantime::format_duration;

use crate::board::Matrix;
use crate::server::options::Options;
use crate::server::shutdown::Shutdown;
use crate::server::values::{Error, Quota, Reason};

/// The server's bounds on the time, the memory and the number of direct calls.
#[derive(Clone)]
pub struct CallLimits {
    /// A call holds a permit here while it computes or waits to. Streams have a quota of their own.
    pub queue: Quota,
    pub max_time: Duration,
    /// The largest empty board that a direct call may count.
    max_empty_n: usize,
    threads: usize,
    memory: usize,
    pub(super) shutdown: Shutdown,
}

impl CallLimits {
    pub fn new(options: &Options, shutdown: &Shutdown) -> Self {
        Self {
            queue: Quota::new(options.max_queued, "calls that compute or wait to (--max-queued)"),
            max_time: options.max_call_time,
            max_empty_n: options.max_direct_n as usize,
            threads: options.threads.get(),
            memory: options.memory_bytes(),
            shutdown: shutdown.clone(),
        }
    }

    /// Awaits `work` for as long as a direct call may take, or until the server shuts down.
    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let limit = format_duration(self.max_time);
        let late = |_| {
            Reason::OutOfTime.because(format!(
                "the computation reached the limit of {limit} for a direct call (--max-call-time)"
            ))
        };
        tokio::select! {
            biased;
            () = self.shutdown.signal.cancelled() => Err(Error::shutting_down()),
            outcome = tokio::time::timeout(self.max_time, work) => outcome.map_err(late)?,
        }
    }

    /// Whether work should finish in time, even if it is underestimated.
    pub fn has_time_for(&self, rough_cpu_seconds: f64) -> bool {
        const MARGIN: f64 = 2.0;
        MARGIN * rough_cpu_seconds / self.threads as f64 <= self.max_time.as_secs_f64()
    }

    /// Refuses work that cannot finish in time, even if it is overestimated.
    pub fn admit(&self, rough_cpu_seconds: f64) -> Result<(), Error> {
        const MARGIN: f64 = 10.0;
        let seconds = rough_cpu_seconds / self.threads as f64;
        if seconds <= MARGIN * self.max_time.as_secs_f64() {
            return Ok(());
        }
        Err(Reason::TooLong.because(format!(
            "this would take roughly {seconds:.0e} seconds, far past the limit of {} for a direct \
             call (--max-call-time)",
            format_duration(self.max_time)
        )))
    }

    /// The most bytes that one call's work may hold. It is the whole budget, but at least 96 MiB
    /// however small that is.
    pub fn most_memory(&self) -> usize {
        self.memory.max(96 << 20)
    }

    /// Refuses work that needs more than `most_memory`.
    pub fn admit_memory(&self, bytes: usize) -> Result<(), Error> {
        if bytes <= self.most_memory() {
            return Ok(());
        }
        let needed = ByteSize(bytes as u64);
        let limit = ByteSize(self.memory as u64);
        Err(Reason::TooLong
            .because(format!("this needs {needed}, but the limit is {limit} (--memory)")))
    }

    /// Refuses an empty board that is too large.
    pub fn admit_size(&self, matrix: &Matrix) -> Result<(), Error> {
        let n = matrix.n();
        let limit = self.max_empty_n;
        if n <= limit || !matrix.is_full() {
            return Ok(());
        }
        Err(Reason::TooLong.because(format!(
            "n is {n}, but a direct call counts empty boards only up to n = {limit} (--max-direct-n)"
        )))
    }
}
