//! How an engine is set up.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use super::cluster::Settings;
use super::pool::{Budget, Pool};
use super::system::memory_limit;
use super::values::{Error, Reason};
use crate::solver::{Kernel, Solver};

/// The settings of an engine.
#[derive(Clone, Debug)]
pub struct Options {
    /// The cache's file. It and its folder are created if need be.
    pub cache: PathBuf,
    /// Whether to leave the cache's file as it is, even if it is absent or of an earlier release.
    pub only_reads_cache: bool,
    pub threads: NonZeroUsize,
    /// The kernel to use, or None for the best that the CPU has.
    pub kernel: Option<Kernel>,
    /// Bytes for the solver, all threads together.
    pub memory: u64,
    /// The largest empty board that a direct call may compute.
    pub max_direct_n: u32,
    pub max_call_time: Duration,
    /// How many direct calls may compute or wait to, streams aside.
    pub max_queued: usize,
    /// How many jobs may be queued or running.
    pub max_jobs: usize,
    /// The cache's limit, in bytes.
    pub max_cache_size: u64,
    /// How often a count saves its new records.
    pub checkpoint_interval: Duration,
    /// Whether this engine runs the jobs in its cache.
    pub run_jobs: bool,
    /// With a broker, jobs are shared with its workers.
    pub broker: Option<Settings>,
    /// How long a worker may be silent before its tasks go to another.
    pub ack_wait: Duration,
    /// Whether this engine's threads compute jobs. If not, jobs are left to the workers, and the
    /// threads to direct calls.
    pub computes_jobs: bool,
}

impl Options {
    pub const DEFAULT_MAX_DIRECT_N: u32 = 24;
    pub const DEFAULT_MAX_CALL_TIME: Duration = Duration::from_secs(3600);
    pub const DEFAULT_MAX_QUEUED: usize = 1024;
    pub const DEFAULT_MAX_JOBS: usize = 1000;
    pub const DEFAULT_MAX_CACHE_SIZE: u64 = 1 << 30;
    pub const DEFAULT_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
    pub const DEFAULT_ACK_WAIT: Duration = Duration::from_secs(30);

    /// The solver's default, but at most half of a container's limit. The other half is for all
    /// that `memory` does not cover.
    pub fn default_memory() -> u64 {
        static LIMIT: LazyLock<Option<u64>> = LazyLock::new(memory_limit::of_this_process);
        LIMIT.map_or(u64::MAX, |limit| limit / 2).min(Solver::DEFAULT_MEMORY as u64)
    }

    /// The default settings, with this cache.
    pub fn new(cache: PathBuf) -> Self {
        Self {
            cache,
            only_reads_cache: false,
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            kernel: None,
            memory: Self::default_memory(),
            max_direct_n: Self::DEFAULT_MAX_DIRECT_N,
            max_call_time: Self::DEFAULT_MAX_CALL_TIME,
            max_queued: Self::DEFAULT_MAX_QUEUED,
            max_jobs: Self::DEFAULT_MAX_JOBS,
            max_cache_size: Self::DEFAULT_MAX_CACHE_SIZE,
            checkpoint_interval: Self::DEFAULT_CHECKPOINT_INTERVAL,
            run_jobs: false,
            broker: None,
            ack_wait: Self::DEFAULT_ACK_WAIT,
            computes_jobs: true,
        }
    }

    /// Makes a pool with these threads and this memory.
    pub fn pool(&self) -> Pool {
        // Only a server that runs jobs has a port, and so more than one client.
        Pool::new(self.threads, Budget { bytes: self.memory_bytes(), is_shared: self.run_jobs })
    }

    pub fn memory_bytes(&self) -> usize {
        usize::try_from(self.memory).unwrap_or(usize::MAX)
    }

    /// A solver that keeps to one thread's part of the memory.
    pub fn solver(&self) -> Result<Solver, Error> {
        let threads = self.threads.get();
        let per_thread = self.memory_bytes() / threads;
        if per_thread < Solver::MIN_MEMORY {
            let memory = self.memory;
            let least = Solver::MIN_MEMORY >> 10;
            return Err(Reason::InvalidOption.because(format!(
                "--memory is {memory} bytes, but each of the {threads} threads needs {least} KiB"
            )));
        }
        Solver::new(self.kernel, per_thread).map_err(|error| Reason::InvalidOption.because(error))
    }
}
