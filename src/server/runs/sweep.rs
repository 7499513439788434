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

use crate::server::pool::{Load, Share, Task, Turn};
use crate::server::values::Error;
use crate::solver::{Pace, Plan, Stopped, thread_cpu_time};

const TASK_TIME: Duration = Duration::from_millis(8);

impl Pace for Turn<'_> {
    fn tick(&self) -> Result<(), Stopped> {
        if self.proceed() { Ok(()) } else { Err(Stopped) }
    }

    fn memory(&self) -> usize {
        self.granted()
    }
}

/// A turn that also stops once `is_wanted` says no.
pub struct Interruptible<'a> {
    pub turn: &'a Turn<'a>,
    pub is_wanted: &'a dyn Fn() -> bool,
}

impl Pace for Interruptible<'_> {
    fn tick(&self) -> Result<(), Stopped> {
        if self.turn.proceed() && (self.is_wanted)() { Ok(()) } else { Err(Stopped) }
    }

    fn memory(&self) -> usize {
        self.turn.granted()
    }
}

pub fn load_of(plan: &Plan) -> Load {
    match plan.memory_wanted() {
        0 => Load::Small,
        bytes => Load::UpTo(bytes),
    }
}

/// The result of `work`, and the CPU time that this thread spent on it.
pub fn with_cpu_time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let before = thread_cpu_time();
    (work(), thread_cpu_time() - before)
}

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

type Item<T> = dyn Fn(u64, &Interruptible) -> Result<T, Stopped> + Send + Sync;

/// One task's numbered results, and the CPU time that they took.
type TaskResults<T> = (Vec<(u64, T)>, Duration);

struct Shared<T> {
    next: AtomicU64,
    end: End,
    item: Box<Item<T>>,
}

/// Dropping a sweep stops its work.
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

    pub fn until(
        share: &Share,
        load: Load,
        start: u64,
        end: End,
        item: impl Fn(u64, &Interruptible) -> Result<T, Stopped> + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::new(Shared { next: start.into(), end, item: Box::new(item) });
        let (tasks, cpu) = Default::default();
        // A second task for each thread keeps it busy while the results of the first are collected.
        Self { share: share.clone(), load, max_tasks: 2 * share.threads(), shared, tasks, cpu }
    }

    pub fn one_at_a_time(self) -> Self {
        Self { max_tasks: 1, ..self }
    }

    /// Some more results, in no order, or None at the end. Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Vec<(u64, T)>>, Error> {
        let untaken = self.shared.end.get().saturating_sub(self.shared.next.load(Relaxed));
        let room = self.max_tasks - self.tasks.len();
        for _ in 0..untaken.min(room as u64) {
            let shared = self.shared.clone();
            let task = move |turn: &Turn| with_cpu_time(|| shared.run(turn));
            self.tasks.push(self.share.spawn(self.load, task));
        }
        let Some((results, cpu)) = self.tasks.next().await.transpose()? else { return Ok(None) };
        self.cpu += cpu;
        Ok(Some(results))
    }

    /// The CPU time of the results so far.
    pub fn cpu(&self) -> Duration {
        self.cpu
    }

    /// Every result in order, and the CPU time that they took.
    pub async fn collect(mut self) -> Result<(Vec<T>, Duration), Error> {
        let mut results = Vec::new();
        while let Some(more) = self.next().await? {
            results.extend(more);
        }
        let end = self.shared.end.get();
        results.retain(|&(index, _)| index < end);
        results.sort_unstable_by_key(|&(index, _)| index);
        Ok((results.into_iter().map(|(_, result)| result).collect(), self.cpu))
    }
}

impl<T> Shared<T> {
    fn run(&self, turn: &Turn) -> Vec<(u64, T)> {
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
