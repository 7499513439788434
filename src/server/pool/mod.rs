//! Runs blocking tasks on a bounded set of threads, fairly among clients and their requests.
//!
//! A task needs one of `threads` permits to run. It calls `Turn::proceed` as it goes, and there it
//! hands its permit to any task that is owed more time, and sleeps. There are more threads than
//! permits, so a short task never waits for the end of a long one. `memory` sees to it that it
//! does not wait for the long one's memory either.

mod account;
mod fair;
mod grant;
mod lent;
mod loan;
mod memory;
mod queue;
mod reservation;
mod share;
mod task;
#[cfg(test)]
mod tests;
mod threads;
mod turn;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use self::account::Account;
use self::threads::Scheduler;
use crate::server::values::Caller;
pub use grant::Grant;
pub use loan::Loan;
pub use memory::{Budget, Load};
pub use reservation::Reservation;
pub use share::Share;
pub use task::Task;
pub use turn::Turn;

/// The threads and the memory of one process. Once it is dropped, each thread ends when it is idle.
pub struct Pool {
    scheduler: Arc<Scheduler>,
    threads: NonZeroUsize,
    /// How many shares have been made, which numbers the next one.
    requests: AtomicU64,
}

impl Pool {
    pub fn new(threads: NonZeroUsize, budget: Budget) -> Self {
        Self {
            scheduler: Arc::new(Scheduler::new(threads.get(), budget)),
            threads,
            requests: 0.into(),
        }
    }

    /// The share of a new request of `caller`.
    pub fn share(&self, caller: &Caller) -> Share {
        self.new_share(Some(caller.clone()))
    }

    /// A reservation for `caller`, which holds nothing yet.
    pub fn reservation(&self, caller: &Caller) -> Reservation {
        Reservation::new(self.share(caller))
    }

    /// Keeps `value`, which takes up to `bytes`, until a task needs the memory. None if the budget
    /// does not have so much to spare.
    pub fn lend<T: Send + Sync + 'static>(&self, bytes: usize, value: T) -> Option<Loan<T>> {
        let held = Arc::new(value);
        let value = Arc::downgrade(&held);
        let id = self.scheduler.lend(bytes, held)?;
        Some(Loan { scheduler: self.scheduler.clone(), id, value })
    }

    /// A share of the time that no client wants.
    pub fn background_share(&self) -> Share {
        self.new_share(None)
    }

    fn new_share(&self, caller: Option<Caller>) -> Share {
        let client = caller.as_ref().map(|caller| caller.client);
        let account = Account { client, request: self.requests.fetch_add(1, Ordering::Relaxed) };
        Share { scheduler: self.scheduler.clone(), account, caller, threads: self.threads }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.scheduler.close();
    }
}
