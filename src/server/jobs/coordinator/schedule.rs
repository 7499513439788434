//! Decides which units go out next, to whom and in what ranges. It does no I/O and reads no clock.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::{Duration, Instant};

use super::workers::KnownWorkers;
use crate::server::cluster::MAX_TASK_UNITS;
use crate::server::runs::{Finding, Judge};
use crate::server::values::{Error, Route, UnitRecord};

/// The work in a task for the broker: enough to hide the round trip, and little to lose.
const REMOTE_SECONDS: f64 = 3.0;
const LOCAL_SECONDS: f64 = 0.1;
/// The tasks that are out for each remote thread: one in hand and one in the queue.
const WINDOW_PER_THREAD: usize = 2;
const MAX_WINDOW: usize = 1 << 17;
/// A task holds at most a thread's share of what is left, divided by this, so all end together.
const TAPER: usize = 4;
/// A task is late after twice its expected time, and this.
const LATENESS: Duration = Duration::from_millis(500);
/// No new unit is begun while this many wait for a taker other than the one who asks.
const MAX_BACKLOG: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taker {
    /// A thread of this server.
    Local,
    /// Whichever worker the broker picks.
    Remote,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub number: u64,
    pub units: Range<u32>,
    pub route: Route,
    /// The workers that must not take it.
    pub avoid: Vec<String>,
}

struct Outstanding {
    units: Range<u32>,
    route: Route,
    taker: Taker,
    /// None once its units have been handed out again.
    since: Option<Instant>,
}

/// Who could run a unit now.
#[derive(Clone, Copy)]
pub struct Capacity<'a> {
    pub workers: &'a KnownWorkers,
    pub local_name: &'a str,
    pub local_threads: usize,
    /// Workers may be there that have not had time to say so.
    pub expects_more: bool,
}

pub struct Schedule {
    pub judge: Judge,
    /// Units that have never been out.
    fresh: VecDeque<u32>,
    /// Second runs, and runs that must be tried again. They go first.
    urgent: VecDeque<(u32, Route)>,
    outstanding: BTreeMap<u64, Outstanding>,
    remote_tasks: usize,
    tasks_made: u64,
    /// Follows the latest runs, since neighbouring units cost about the same.
    unit_seconds: f64,
    runs_timed: usize,
}

impl Capacity<'_> {
    /// As many of `unfit` as can be left out while somebody remains.
    fn avoidable<'n>(&self, mut unfit: Vec<&'n str>) -> Vec<&'n str> {
        let is_local = |name| self.local_threads > 0 && name == self.local_name;
        unfit.retain(|&name| is_local(name) || self.workers.is_able(name));
        // A worker with the server's own name cannot be told from it.
        let is_another = self.local_threads > 0 && !self.workers.is_able(self.local_name);
        let all = self.workers.able_workers() + usize::from(is_another);
        unfit.truncate((all + usize::from(self.expects_more)).saturating_sub(1));
        unfit
    }

    fn suits(&self, taker: Taker, avoid: &[&str]) -> bool {
        let avoided_workers = avoid.iter().filter(|name| self.workers.is_able(name)).count();
        match taker {
            Taker::Local => !avoid.contains(&self.local_name),
            Taker::Remote => avoided_workers < self.workers.able_workers(),
        }
    }

    fn threads(&self) -> usize {
        self.workers.able_threads() + self.local_threads
    }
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
        let (units, route, avoid) = match self.take_urgent(taker, capacity, size) {
            Some(taken) => taken,
            None if self.urgent.len() >= MAX_BACKLOG => return None,
            None => (self.take_fresh(size)?, Route::First, Vec::new()),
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
            self.runs_timed += 1;
            let unit = run.unit;
            let seconds = run.cpu_microseconds as f64 / 1e6;
            self.unit_seconds += (seconds - self.unit_seconds) / self.runs_timed.min(16) as f64;
            let verdict = self.judge.hear(route, run)?;
            findings.extend(verdict.finding);
            self.urgent.extend(verdict.wanted.map(|route| (unit, route)));
        }
        task.into_iter().for_each(|number| self.close(number));
        Ok(findings)
    }

    /// Ends a task. The runs that it was to bring, and that are still wanted, go out again.
    pub fn close(&mut self, number: u64) {
        if let Some(Outstanding { units, route, taker, since }) = self.outstanding.remove(&number) {
            self.remote_tasks -= usize::from(taker == Taker::Remote);
            if since.is_some() {
                let missing = units.filter(|&unit| self.judge.wanted(unit) == Some(route));
                self.urgent.extend(missing.map(|unit| (unit, route)));
            }
        }
    }

    /// At the end of a job, offers the units of late tasks to the threads that are idle.
    pub fn repeat_tail(&mut self, capacity: Capacity, now: Instant) {
        if !self.fresh.is_empty() && self.urgent.len() < MAX_BACKLOG {
            return;
        }
        let is_moot = |task: &Outstanding| {
            task.units.clone().all(|unit| self.judge.wanted(unit) != Some(task.route))
        };
        self.outstanding.retain(|_, task| !is_moot(task));
        self.remote_tasks =
            self.outstanding.values().filter(|it| it.taker == Taker::Remote).count();
        let local_tasks = self.outstanding.len() - self.remote_tasks;
        let idle_threads = capacity.workers.able_threads().saturating_sub(self.remote_tasks)
            + capacity.local_threads.saturating_sub(local_tasks);
        let is_late = |task: &&mut Outstanding| {
            let allowed = 2.0 * self.unit_seconds * task.units.len() as f64;
            let age = |since| now.saturating_duration_since(since + LATENESS).as_secs_f64();
            task.since.is_some_and(|since| age(since) > allowed)
        };
        for task in self.outstanding.values_mut().filter(is_late).take(idle_threads) {
            tracing::debug!(units = ?task.units, "handing out a late task again");
            task.since = None;
            self.urgent.extend(task.units.clone().map(|unit| (unit, task.route)));
        }
    }

    fn task_size(&self, taker: Taker, capacity: Capacity) -> usize {
        let seconds = if taker == Taker::Local { LOCAL_SECONDS } else { REMOTE_SECONDS };
        let by_time = (seconds / self.unit_seconds) as usize;
        let by_share = (self.fresh.len() + self.urgent.len()) / (TAPER * capacity.threads().max(1));
        // The plan's own estimate is rough, so tasks grow only as runs are timed.
        by_time.min(by_share).min(self.runs_timed).clamp(1, MAX_TASK_UNITS as usize)
    }

    fn take_urgent(
        &mut self,
        taker: Taker,
        capacity: Capacity,
        size: usize,
    ) -> Option<(Range<u32>, Route, Vec<String>)> {
        let judge = &self.judge;
        let mut index = 0;
        let avoid_for = |unit| capacity.avoidable(judge.unfit_for(unit));
        let (first, route) = loop {
            let &(unit, route) = self.urgent.get(index).filter(|_| index < MAX_BACKLOG)?;
            if judge.wanted(unit) != Some(route) {
                self.urgent.remove(index);
            } else if capacity.suits(taker, &avoid_for(unit)) {
                break (unit, route);
            } else {
                index += 1;
            }
        };
        let avoid = avoid_for(first);
        let follows = |&(&entry, unit): &(&(u32, Route), u32)| {
            entry == (unit, route) && judge.wanted(unit) == Some(route) && avoid_for(unit) == avoid
        };
        let count = self.urgent.range(index..).zip(first..).take(size).take_while(follows).count();
        self.urgent.drain(index..index + count);
        Some((first..first + count as u32, route, avoid.into_iter().map(Into::into).collect()))
    }

    fn take_fresh(&mut self, size: usize) -> Option<Range<u32>> {
        let is_wanted = |unit| self.judge.wanted(unit) == Some(Route::First);
        let first = std::iter::from_fn(|| self.fresh.pop_front()).find(|&unit| is_wanted(unit))?;
        let follows = |&(&entry, unit): &(&u32, u32)| entry == unit && is_wanted(unit);
        let more = self.fresh.iter().zip(first + 1..).take(size - 1).take_while(follows).count();
        self.fresh.drain(..more);
        Some(first..first + 1 + more as u32)
    }
}
