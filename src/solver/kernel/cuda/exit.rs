//! Keeps the process from ending while a thread is inside the driver, which takes itself apart at exit.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use crate::solver::runtime::lock::lock;

/// A GPU that hangs must not keep the process alive.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

struct Threads {
    inside: usize,
    is_exiting: bool,
}

static THREADS: Mutex<Threads> = Mutex::new(Threads { inside: 0, is_exiting: false });
static CHANGED: Condvar = Condvar::new();

/// Once the process is exiting, this never returns.
pub(super) fn in_driver<T>(work: impl FnOnce() -> T) -> T {
    let waited = CHANGED.wait_while(lock(&THREADS), |threads| threads.is_exiting);
    waited.expect("nothing panics under the lock").inside += 1;
    let _inside = Inside;
    work()
}

/// Dropping it notes that a thread has left the driver, even by a panic.
struct Inside;

impl Drop for Inside {
    fn drop(&mut self) {
        lock(&THREADS).inside -= 1;
        CHANGED.notify_all();
    }
}

/// Waits for the batches that are running, and lets no other begin. Call it last of all.
pub fn leave_driver() {
    let mut threads = lock(&THREADS);
    threads.is_exiting = true;
    drop(CHANGED.wait_timeout_while(threads, LONGEST_WAIT, |threads| threads.inside > 0));
}
