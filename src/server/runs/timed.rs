//! Measures the CPU time of work.

use std::time::Duration;

use crate::solver::thread_cpu_time;

/// A result, and the CPU time that it took.
pub struct Timed<T> {
    pub value: T,
    pub cpu: Duration,
}

/// Does `work` on this thread, and times it.
pub fn with_cpu_time<T>(work: impl FnOnce() -> T) -> Timed<T> {
    let before = thread_cpu_time();
    let value = work();
    Timed { value, cpu: thread_cpu_time() - before }
}
