//! Runs blocking tasks on a bounded set of threads, fairly among clients and their requests.
//!
//! A task needs one of `threads` permits to run. It calls `Turn::proceed` as it goes, and there it
//! hands its permit to any task that is owed more time, and sleeps. There are more threads than
//! permits, so a short task never waits for the end of a long one. `memory` sees to it that it
//! does not wait for the long one's memory either.

mod account;
mod fair;
mod grant;
mod memory;
mod queue;
mod reservation;
#[cfg(test)]
mod tests;
mod threads;
mod turn;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::task::{Context, Poll};

use tokio::sync::oneshot;

use self::account::Account;
use self::queue::NewTask;
use self::threads::Scheduler;
pub use grant::Grant;
pub use memory::{Budget, Load};
pub use reservation::Reservation;
pub use turn::Turn;

use super::values::{Caller, Error};

/// Less than this is not worth a reservation.
const SMALL_BYTES: usize = 1 << 20;

pub struct Pool {
    scheduler: Arc<Scheduler>,
    threads: NonZeroUsize,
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

/// One request's claim on the pool. Its tasks begin in the order given.
#[derive(Clone)]
pub struct Share {
    scheduler: Arc<Scheduler>,
    account: Account,
    caller: Option<Caller>,
    threads: NonZeroUsize,
}

impl Share {
    /// How many tasks can run at once.
    pub fn threads(&self) -> usize {
        self.threads.get()
    }

    /// Waits until the budget has room for `bytes` that outlive any one task. None if they are few.
    pub async fn reserve(&self, bytes: usize) -> Result<Option<Grant>, Error> {
        if bytes < SMALL_BYTES {
            return Ok(None);
        }
        self.spawn(Load::Exactly(bytes), |turn| turn.grant.take()).await
    }

    /// Queues `task` now, whether or not the result is polled.
    pub fn spawn<T: Send + 'static>(
        &self,
        load: Load,
        task: impl FnOnce(&Turn) -> T + Send + 'static,
    ) -> Task<T> {
        let (sender, result) = oneshot::channel();
        let abandoned = Arc::new(AtomicBool::new(false));
        let run = Box::new(move |turn: &Turn| {
            // After a panic the sender is dropped unused, which is how the task learns of it.
            if let Ok(value) = catch_unwind(AssertUnwindSafe(|| task(turn))) {
                let _ = sender.send(value);
            }
        });
        let task = NewTask {
            account: self.account,
            caller: self.caller.clone(),
            load,
            abandoned: abandoned.clone(),
            run,
        };
        self.scheduler.submit(task);
        Task { result, abandoned }
    }
}

/// A task's result, or the news that it panicked, which harms no other task. Dropping it tells the
/// task to stop.
#[must_use]
pub struct Task<T> {
    result: oneshot::Receiver<T>,
    abandoned: Arc<AtomicBool>,
}

impl<T> Future for Task<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.result).poll(context).map_err(|_| Error::panicked())
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }
}
