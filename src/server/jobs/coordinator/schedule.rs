//! Decides which units go out next, to whom and in what ranges. It does no I/O and reads no clock.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::{Duration, Instant};

use super::capacity::{Capacity, Taker};
use crate::server::cluster::MAX_TASK_UNITS;
use crate::server::runs::{Finding, Judge};
use crate::server::values::{Error, Route, UnitRecord};

/// The work in a task for the broker: enough to hide the round trip, and little to lose.
const REMOTE_SECONDS: f64 = 3.0;
/// The work in a task for this server's own threads, which has no round trip to hide.
const LOCAL_SECONDS: f64 = 0.1;
/// The tasks that are out for each remote thread: one in hand and one in the queue.
const WINDOW_PER_THREAD: usize = 2;
const MAX_WINDOW: usize = 1 << 17;
/// A task holds at most a thread's share of what is left, divided by this, so all end together.
const TAPER: usize = 4;
/// A task is late once it has been out for twice its expected time, plus this.
const LATENESS: Duration = Duration::from_millis(500);
/// No new unit is begun while this many wait for a taker other than the one who asks.
const MAX_BACKLOG: usize = 64;

/// A task as the schedule hands it out.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub number: u64,
    pub units: Range<u32>,
    pub route: Route,
    /// The workers that must not take it.
    pub avoid: Vec<String>,
}

/// A task that has been handed out, and is not closed yet.
struct Outstanding {
    units: Range<u32>,
    route: Route,
    taker: Taker,
    /// When it went out. This is None once its units have been queued to go out again.
    since: Option<Instant>,
}

/// A run that a unit needs.
#[derive(Clone, Copy, PartialEq, Eq)]
struct WantedRun {
    unit: u32,
    route: Route,
}

/// Consecutive units that have been taken from a queue, to go out as one task.
struct Taken {
    units: Range<u32>,
    route: Route,
    avoid: Vec<String>,
}

/// The units of a job that wait to go out, and the tasks that are out.
pub struct Schedule {
    pub judge: Judge,
    /// Units that have never been out.
    fresh: VecDeque<u32>,
    /// Second runs, and runs that must be tried again. They go first.
    urgent: VecDeque<WantedRun>,
    /// The tasks that are out, by their numbers.
    outstanding: BTreeMap<u64, Outstanding>,
    /// How many of the outstanding tasks went to the broker. They are the job's window.
    remote_tasks: usize,
    tasks_made: u64,
    /// The expected time of a run. It follows the latest runs, since neighbouring units cost about
    /// the same.
    unit_seconds: f64,
    runs_timed: usize,
}

impl Schedule {
    /// Begins with the `start`th of the missing units, counting round and round.
    pub fn new(judge: Judge, unit_seconds: f64, start: u64) -> Self {
        let missing = (0..judge.units()).filter(|&unit| judge.wanted(unit).is_some());
        let mut fresh = VecDeque::from_iter(missing);
        fresh.rotate_left((start % fresh.len().max(1) as u64) as usize);
        Self {
            judge,
            fresh,
            urgent: VecDeque::new(),
            outstanding: BTreeMap::new(),
            remote_tasks: 0,
            tasks_made: 0,
            unit_seconds,
            runs_timed: 0,
        }
    }

    /// The next task for `taker`, unless there is none or the broker's window is full.
    pub fn assign(&mut self, taker: Taker, capacity: Capacity, now: Instant) -> Option<Assignment> {
        let window = MAX_WINDOW.min(WINDOW_PER_THREAD * capacity.workers.able_threads());
        if taker == Taker::Remote && self.remote_tasks >= window {
            return None;
        }
        let size = self.task_size(taker, capacity);
        let Taken { units, route, avoid } = match self.take_urgent(taker, capacity, size) {
            Some(taken) => taken,
            None if self.urgent.len() >= MAX_BACKLOG => return None,
            None => Taken { units: self.take_fresh(size)?, route: Route::First, avoid: Vec::new() },
        };
        self.tasks_made += 1;
        self.remote_tasks += usize::from(taker == Taker::Remote);
        let task = Outstanding { units: units.clone(), route, taker, since: Some(now) };
        self.outstanding.insert(self.tasks_made, task);
        Some(Assignment { number: self.tasks_made, units, route, avoid })
    }

    /// Takes runs of units, and closes their task if it is one of this schedule's.
    pub fn hear(
        &mut self,
        task: Option<u64>,
        route: Route,
        runs: impl IntoIterator<Item = UnitRecord>,
    ) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        for run in runs {
            self.time(&run);
            let unit = run.unit;
            let ruling = self.judge.hear(route, run)?;
            findings.extend(ruling.finding);
            if let Some(route) = ruling.wanted {
                self.urgent.push_back(WantedRun { unit, route });
            }
        }
        if let Some(number) = task {
            self.close(number);
        }
        Ok(findings)
    }

    /// Ends a task. The runs that it was to bring, and that are still wanted, go out again.
    pub fn close(&mut self, number: u64) {
        let Some(task) = self.outstanding.remove(&number) else { return };
        let Outstanding { units, route, taker, since } = task;
        self.remote_tasks -= usize::from(taker == Taker::Remote);
        if since.is_some() {
            let missing = units.filter(|&unit| self.judge.wanted(unit) == Some(route));
            self.urgent.extend(missing.map(|unit| WantedRun { unit, route }));
        }
    }

    /// Offers the units of late tasks to the threads that are idle. It does so only when no new
    /// unit can go out: at the end of a job, or while the backlog is full.
    pub fn repeat_tail(&mut self, capacity: Capacity, now: Instant) {
        if !self.fresh.is_empty() && self.urgent.len() < MAX_BACKLOG {
            return;
        }
        self.forget_moot_tasks();
        let local_tasks = self.outstanding.len() - self.remote_tasks;
        let idle_threads = capacity.workers.able_threads().saturating_sub(self.remote_tasks)
            + capacity.local_threads.saturating_sub(local_tasks);
        let late = self.outstanding.values_mut().filter(|it| it.is_late(self.unit_seconds, now));
        for task in late.take(idle_threads) {
            tracing::debug!(units = ?task.units, "handing out a late task again");
            task.since = None;
            let route = task.route;
            self.urgent.extend(task.units.clone().map(|unit| WantedRun { unit, route }));
        }
    }

    /// Stops waiting for the tasks that could bring no run that is still wanted.
    fn forget_moot_tasks(&mut self) {
        self.outstanding.retain(|_, task| {
            task.units.clone().any(|unit| self.judge.wanted(unit) == Some(task.route))
        });
        self.remote_tasks =
            self.outstanding.values().filter(|task| task.taker == Taker::Remote).count();
    }

    /// Moves `unit_seconds` towards the time of `run`. It is the plain mean of the first 16 runs,
    /// and a moving mean after that.
    fn time(&mut self, run: &UnitRecord) {
        self.runs_timed += 1;
        let seconds = run.cpu_microseconds as f64 / 1e6;
        self.unit_seconds += (seconds - self.unit_seconds) / self.runs_timed.min(16) as f64;
    }

    /// The most units that the next task for `taker` should have.
    fn task_size(&self, taker: Taker, capacity: Capacity) -> usize {
        let seconds = if taker == Taker::Local { LOCAL_SECONDS } else { REMOTE_SECONDS };
        let by_time = (seconds / self.unit_seconds) as usize;
        let by_share = (self.fresh.len() + self.urgent.len()) / (TAPER * capacity.threads().max(1));
        // The plan's own estimate is rough, so tasks grow only as runs are timed.
        by_time.min(by_share).min(self.runs_timed).clamp(1, MAX_TASK_UNITS as usize)
    }

    /// Takes the first urgent run that suits `taker`, and those behind it that fit in the same
    /// task: the next units, by the same route, with the same workers to avoid.
    fn take_urgent(&mut self, taker: Taker, capacity: Capacity, size: usize) -> Option<Taken> {
        let index = self.find_urgent(taker, capacity)?;
        let WantedRun { unit: first, route } = self.urgent[index];
        let avoid = capacity.avoidable(self.judge.unfit_for(first));
        let mut count = 0;
        for (&queued, unit) in self.urgent.range(index..).zip(first..).take(size) {
            let fits = queued == WantedRun { unit, route }
                && self.judge.wanted(unit) == Some(route)
                && capacity.avoidable(self.judge.unfit_for(unit)) == avoid;
            if !fits {
                break;
            }
            count += 1;
        }
        self.urgent.drain(index..index + count);
        let avoid = avoid.into_iter().map(String::from).collect();
        Some(Taken { units: first..first + count as u32, route, avoid })
    }

    /// The index of the first urgent run that suits `taker`, among the first `MAX_BACKLOG`. On the
    /// way it drops those that are no longer wanted.
    fn find_urgent(&mut self, taker: Taker, capacity: Capacity) -> Option<usize> {
        let mut index = 0;
        while index < MAX_BACKLOG {
            let &WantedRun { unit, route } = self.urgent.get(index)?;
            if self.judge.wanted(unit) != Some(route) {
                self.urgent.remove(index);
            } else if capacity.suits(taker, &capacity.avoidable(self.judge.unfit_for(unit))) {
                return Some(index);
            } else {
                index += 1;
            }
        }
        None
    }

    /// Takes up to `size` consecutive fresh units. It drops those in front that no longer need a
    /// first run, as when the report of an earlier attempt has come.
    fn take_fresh(&mut self, size: usize) -> Option<Range<u32>> {
        let is_wanted = |unit| self.judge.wanted(unit) == Some(Route::First);
        let mut first = self.fresh.pop_front()?;
        while !is_wanted(first) {
            first = self.fresh.pop_front()?;
        }
        let mut units = first..first + 1;
        while units.len() < size && self.fresh.front() == Some(&units.end) && is_wanted(units.end) {
            self.fresh.pop_front();
            units.end += 1;
        }
        Some(units)
    }
}

impl Outstanding {
    /// Whether it is overdue, and has not been repeated yet.
    fn is_late(&self, unit_seconds: f64, now: Instant) -> bool {
        let Some(since) = self.since else { return false };
        let allowed_seconds = 2.0 * unit_seconds * self.units.len() as f64;
        now.saturating_duration_since(since + LATENESS).as_secs_f64() > allowed_seconds
    }
}
