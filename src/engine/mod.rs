//! Answers questions: looks in the cache, else joins the same work in flight, else computes, stores
//! and answers.
//!
//! Dropping the future of any method stops the work that only it was waiting for. A method that
//! streams sends into a bounded channel, and computes no further than the channel has room for.

mod activity;
mod bench;
mod bound;
mod cache;
mod count;
mod error;
mod estimate;
mod files;
mod find;
mod fleet;
mod heat_map;
mod jobs;
mod limits;
mod options;
mod parts;
mod planned;
mod provenance;
mod recording;
mod resuming;
mod sample;
mod stream;
mod sweep;
mod units;
mod worker;

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::activity::Counters;
pub use self::activity::{Activity, JobCensus};
pub use self::bench::bench;
pub use self::bound::{Bound, Place};
pub use self::count::{BatchItem, CountQuery, Counted};
pub use self::error::{Error, Reason};
pub use self::estimate::Effort;
pub use self::find::Outcome;
#[cfg(any(fuzzing, test))]
pub use self::fleet::fuzzing::hear_anything;
pub use self::jobs::JobExport;
pub use self::limits::{check_countable, countable};
pub use self::options::Options;
pub use self::parts::{Part, run_part};
pub use self::planned::requested_version;
pub use self::sample::SampleQuery;
pub use self::stream::{Batch, StreamQuery};
pub use self::units::Progress;
pub use self::worker::run_worker;
use crate::cluster::Broker;
pub use crate::pool::Client;
use crate::pool::Pool;
use crate::solver::Solver;
pub use crate::solver::{Interval, Kernel, PlanVersion, Tally, Timing};
use crate::store::{Entry, Key, Store};
pub use crate::store::{Job, JobState, JobWorker, Provenance, UnitRecord};

/// The most bytes of boards that are stored for one question.
const MAX_STORED_BOARD_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheMode {
    Use,
    /// Compute again, and compare with the cache.
    Recompute,
    /// Never compute.
    Only,
}

pub struct Engine {
    options: Options,
    solver: Solver,
    pool: Pool,
    store: Store,
    broker: Option<Broker>,
    /// A call holds a place here while it computes or waits to. Streams have a bound of their own.
    queue: Bound,
    /// Reads of the whole cache take turns, and leave the blocking threads to everything else.
    scans: Arc<Semaphore>,
    flights: count::Flights,
    job_signals: jobs::Signals,
    /// Work that outlives its callers for long enough to save a checkpoint.
    tasks: TaskTracker,
    stopping: CancellationToken,
    counters: Counters,
}

impl Engine {
    /// Call it inside the runtime, and `close` at the end.
    pub fn open(options: &Options) -> Result<Arc<Self>, Error> {
        let engine = Arc::new(Self {
            options: options.clone(),
            solver: options.solver()?,
            pool: Pool::new(options.threads),
            broker: options.broker.as_ref().map(options::connect).transpose()?,
            store: Store::open(&options.cache, options.max_cache_size)?,
            queue: Bound::new(options.max_queued, "calls that compute or wait to (--max-queued)"),
            scans: Arc::new(Semaphore::new(2)),
            flights: Default::default(),
            job_signals: Default::default(),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
            counters: Counters::default(),
        });
        let (cache, kernel) = (engine.store.path(), engine.solver.kernel());
        tracing::info!(?cache, %kernel, threads = options.threads, "ready");
        if options.run_jobs {
            engine.tasks.spawn(engine.clone().run_jobs());
        }
        Ok(engine)
    }

    /// Stops all work, saves its checkpoints and closes the cache.
    pub async fn close(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        self.store.close().await;
    }

    /// Ends when `close` is called.
    pub async fn stopping(&self) {
        self.stopping.cancelled().await;
    }

    /// A cache that cannot be read is a miss, so the caller still gets an answer.
    fn look_up_all<'k>(&self, keys: impl ExactSizeIterator<Item = &'k Key>) -> Vec<Option<Entry>> {
        let count = keys.len();
        self.store.look_up(keys).unwrap_or_else(|error| {
            tracing::error!("{error}");
            vec![None; count]
        })
    }

    /// One read takes microseconds and never waits for a writer, so it stays on this thread.
    fn look_up(&self, key: &Key) -> Option<Entry> {
        self.look_up_all(std::iter::once(key)).pop().flatten()
    }

    /// Counts a request's lookup in the statistics.
    fn noted<T>(&self, lookup: Option<T>) -> Option<T> {
        if lookup.is_some() { &self.counters.hits } else { &self.counters.misses }.add(1);
        lookup
    }

    /// A cache that cannot be written costs the caller nothing.
    async fn store_boards(&self, key: Key, entry: Entry) {
        if let Err(error) = self.store.put(key, entry).await {
            tracing::error!("a result was not stored: {error}");
        }
    }

    /// Runs long reads off the async threads.
    async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let engine = self.clone();
        Ok(tokio::task::spawn_blocking(move || work(&engine)).await?)
    }
}
