//! A running `nqueens worker`.
//!
//! A worker has no API, so only its log shows what happens inside it. The wording that tests wait
//! for stands here, once.

use std::ops::{Deref, DerefMut, Range};

use super::process::Process;
use super::ran::Ran;

const BEGAN_A_TASK: &str = "began a task";

/// A worker's process. Dropping it is `kill -9`.
pub struct WorkerProcess(pub(super) Process);

/// A task that a worker has begun to compute.
#[derive(Debug)]
pub struct BegunTask {
    pub units: Range<u32>,
    /// How many partial runs came with the task, for the worker to go on from.
    pub partial_runs: usize,
}

impl WorkerProcess {
    /// Waits for the first task that the worker begins.
    pub async fn begins_a_task(&self) -> BegunTask {
        self.begins_a_task_after(0).await
    }

    /// Waits for the task that the worker begins after its first `earlier` ones.
    pub async fn begins_a_task_after(&self, earlier: usize) -> BegunTask {
        BegunTask::in_line(&self.logged_times(BEGAN_A_TASK, earlier + 1).await)
    }

    /// Waits until the worker begins a task that has one partial run to go on from.
    pub async fn resumes_a_unit(&self) {
        let mut earlier = 0;
        while self.begins_a_task_after(earlier).await.partial_runs != 1 {
            earlier += 1;
        }
    }

    /// The tasks that the worker has begun so far.
    pub fn tasks_begun(&self) -> Vec<BegunTask> {
        self.lines_logged(BEGAN_A_TASK).iter().map(|line| BegunTask::in_line(line)).collect()
    }

    /// Waits until the worker passes over a task that another is computing, and gives its units.
    pub async fn leaves_a_task_to_its_holder(&self) -> Range<u32> {
        units_in(&self.logged("left a task to its holder").await)
    }

    /// Waits until the worker has heard, so many `times` in all, that a job has ended.
    pub async fn hears_of_a_jobs_end(&self, times: usize) {
        self.logged_times("a job has ended", times).await;
    }

    /// Waits until an attempt to connect to the broker has failed.
    pub async fn fails_to_connect(&self) {
        self.logged("cannot connect to the broker").await;
    }

    /// Waits for a worker that exits by itself.
    pub async fn finish(self) -> Ran {
        self.0.finish().await
    }
}

impl Deref for WorkerProcess {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.0
    }
}

impl DerefMut for WorkerProcess {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.0
    }
}

impl BegunTask {
    fn in_line(line: &str) -> Self {
        Self { units: units_in(line), partial_runs: field(line, "resumed=").parse().unwrap() }
    }
}

fn units_in(line: &str) -> Range<u32> {
    let (start, end) = field(line, "units=").split_once("..").unwrap();
    start.parse().unwrap()..end.parse().unwrap()
}

/// The rest of the word of a log `line` that begins with `prefix`.
fn field<'a>(line: &'a str, prefix: &str) -> &'a str {
    let value = line.split(' ').find_map(|word| word.strip_prefix(prefix));
    value.unwrap_or_else(|| panic!("no {prefix} in {line:?}"))
}
