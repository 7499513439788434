//! How a request gets time and memory from the pool.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tokio::sync::oneshot;

use super::account::Account;
use super::grant::Grant;
use super::memory::Load;
use super::queue::NewTask;
use super::task::Task;
use super::threads::Scheduler;
use super::turn::Turn;
use crate::server::values::{Caller, Error};

/// Less than this is not worth a reservation.
pub const SMALL_BYTES: usize = 1 << 20;

/// One request's claim on the pool. Its tasks begin in the order given.
#[derive(Clone)]
pub struct Share {
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) account: Account,
    /// Who is charged for its CPU time. Background work has no caller.
    pub(super) caller: Option<Caller>,
    pub(super) threads: NonZeroUsize,
}

impl Share {
    /// How many tasks can run at once.
    pub fn threads(&self) -> usize {
        self.threads.get()
    }

    /// Waits until the budget has room for `bytes` that outlive any one task. None if they are too
    /// few to be worth reserving.
    pub async fn reserve(&self, bytes: usize) -> Result<Option<Grant>, Error> {
        if bytes < SMALL_BYTES {
            return Ok(None);
        }
        // A reservation queues like any task, and the task only hands over its grant.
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
