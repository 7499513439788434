//! Runs a function of a number over a range of numbers, on every thread of the pool.
//!
//! Each task takes the next number until it has run for a few milliseconds. So cheap items travel
//! in groups, dear ones alone, and all threads finish together, without any estimate of costs.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::pace::Interruptible;
use super::timed::{Timed, with_cpu_time};
use crate::server::pool::{Load, Share, Task, Turn};
use crate::server::values::Error;
use crate::solver::{Pace, Stopped};

/// A task takes no further number once it has run for this long.
const TASK_TIME: Duration = Duration::from_millis(8);

/// The end of a sweep's range. Lowering it stops the items past it, even those in progress.
#[derive(Clone)]
pub struct End(Arc<AtomicU64>);

impl End {
    pub fn at(end: u64) -> Self {
        Self(Arc::new(end.into()))
    }

    pub fn lower_to(&self, end: u64) {
        self.0.fetch_min(end, Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// The function that a sweep computes for each number.
type Item<T> = dyn Fn(u64, &Interruptible) -> Result<T, Stopped> + Send + Sync;

/// One task's numbered results, and the CPU time that they took.
type TaskResults<T> = Timed<Vec<(u64, T)>>;

/// What the tasks of a sweep have in common.
struct Shared<T> {
    /// The first number that no task has taken.
    next: AtomicU64,
    end: End,
    item: Box<Item<T>>,
}

/// A range of numbers that the pool is working through. It starts tasks only when it is asked for
/// results, and dropping it stops them.
pub struct Sweep<T> {
    share: Share,
    load: Load,
    max_tasks: usize,
    shared: Arc<Shared<T>>,
    tasks: FuturesUnordered<Task<TaskResults<T>>>,
    cpu: Duration,
}

impl<T: Send + 'static> Sweep<T> {
    pub fn new(
        share: &Share,
        load: Load,
        range: Range<u64>,
        item: impl Fn(u64, &Interruptible) -> Result<T, Stopped> + Send + Sync + 'static,
    ) -> Self {
        Self::until(share, load, range.start, End::at(range.end), item)
    }

    /// A sweep from `start` to an `end` that may be lowered as it goes.
    pub fn until(
        share: &Share,
        load: Load,
        start: u64,
        end: End,
        item: impl Fn(u64, &Interruptible) -> Result<T, Stopped> + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::new(Shared { next: start.into(), end, item: Box::new(item) });
        Self {
            share: share.clone(),
            load,
            // A second task for each thread keeps it busy while the first's results are collected.
            max_tasks: 2 * share.threads(),
            shared,
            tasks: FuturesUnordered::new(),
            cpu: Duration::ZERO,
        }
    }

    /// Keeps the sweep to one task, for items that have memory for only one.
    pub fn one_at_a_time(self) -> Self {
        Self { max_tasks: 1, ..self }
    }

    /// Some more results with their numbers, in no order, or None at the end. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Vec<(u64, T)>>, Error> {
        let untaken = self.shared.end.get().saturating_sub(self.shared.next.load(Relaxed));
        let room = self.max_tasks - self.tasks.len();
        for _ in 0..untaken.min(room as u64) {
            let shared = self.shared.clone();
            let task = move |turn: &Turn| with_cpu_time(|| shared.take_items(turn));
            self.tasks.push(self.share.spawn(self.load, task));
        }
        let Some(ended) = self.tasks.next().await else { return Ok(None) };
        let Timed { value: results, cpu } = ended?;
        self.cpu += cpu;
        Ok(Some(results))
    }

    /// The CPU time of the results so far.
    pub fn cpu(&self) -> Duration {
        self.cpu
    }

    /// Every result in order, and the CPU time that they took.
    pub async fn collect(mut self) -> Result<Timed<Vec<T>>, Error> {
        let mut results = Vec::new();
        while let Some(more) = self.next().await? {
            results.extend(more);
        }
        // Items past the end may have finished before it was lowered.
        let end = self.shared.end.get();
        results.retain(|&(index, _)| index < end);
        results.sort_unstable_by_key(|&(index, _)| index);
        Ok(Timed { value: results.into_iter().map(|(_, result)| result).collect(), cpu: self.cpu })
    }
}

impl<T> Shared<T> {
    /// Computes one number after another, until the task has had its time or is stopped.
    fn take_items(&self, turn: &Turn) -> Vec<(u64, T)> {
        let mut results = Vec::new();
        while results.is_empty() || turn.time_run() < TASK_TIME {
            let index = self.next.fetch_add(1, Relaxed);
            let pace = Interruptible { turn, is_wanted: &|| index < self.end.get() };
            match pace.tick().and_then(|()| (self.item)(index, &pace)) {
                Ok(result) => results.push((index, result)),
                Err(Stopped) => break,
            }
        }
        results
    }
}
