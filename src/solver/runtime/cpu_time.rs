//! The CPU time of the calling thread, which stands still while the thread waits.
//!
//! It includes the time that GPUs have spent on the thread's work. So quotas, the cache's choice of
//! what to evict, and reported times all see what a count has cost.

use std::cell::Cell;
use std::time::Duration;

thread_local! {
    static GPU_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Reads the time. Only the difference of two readings on one thread means anything. It is a system
/// call, so keep it out of hot loops.
pub fn thread_cpu_time() -> Duration {
    cpu_time::ThreadTime::now().as_duration() + GPU_TIME.get()
}

/// Charges this thread with time that a GPU has spent on its work.
pub fn add_gpu_time(time: Duration) {
    GPU_TIME.set(GPU_TIME.get() + time);
}
