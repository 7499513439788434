//! The CPU time of the calling thread, which stands still while the thread waits.

use std::time::Duration;

/// Reads the time. Only the difference of two readings on one thread means anything. It is a system
/// call, so keep it out of hot loops.
pub fn thread_cpu_time() -> Duration {
    cpu_time::ThreadTime::now().as_duration()
}
