//! Memory that a task has been given.

use super::memory::Load;

/// Some bytes of the budget. Dropping it gives them back.
pub struct Grant {
    /// Returns so many bytes to the budget.
    pub(super) give_back: Box<dyn Fn(usize) + Send + Sync>,
    pub(super) load: Load,
    pub(super) bytes: usize,
}

impl Grant {
    /// Gives back all that it has beyond `bytes`.
    pub fn shrink_to(&mut self, bytes: usize) {
        let surplus = self.bytes.saturating_sub(bytes);
        if surplus > 0 {
            self.bytes -= surplus;
            (self.give_back)(surplus);
        }
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
