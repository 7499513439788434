//! Memory that a task has been given.

use std::sync::Arc;

use super::memory::Load;
use super::queue::Account;
use super::threads::Scheduler;

/// Dropping it gives the memory back.
pub struct Grant {
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) account: Account,
    pub(super) load: Load,
    pub(super) bytes: usize,
}

impl Grant {
    pub fn shrink_to(&mut self, bytes: usize) {
        let surplus = self.bytes.saturating_sub(bytes);
        if surplus > 0 {
            self.bytes -= surplus;
            self.scheduler.give_back(self.account, self.load, surplus);
        }
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
