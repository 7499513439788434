//! Memory that nobody else wants for now, lent for a value that can be computed again.
//!
//! The pool holds the value, and drops it as soon as a task is given the memory. So a loan makes
//! no task wait, and none is given less for it.

use std::sync::{Arc, Weak};

use super::threads::Scheduler;

/// A claim on a value that lives in lent memory. Dropping it ends the loan.
pub struct Loan<T> {
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) id: u64,
    pub(super) value: Weak<T>,
}

impl<T> Loan<T> {
    /// A weak pointer to the value, which fails once the memory has been recalled. Upgrade it only
    /// for a moment, since the value's memory is then no longer counted.
    pub fn value(&self) -> &Weak<T> {
        &self.value
    }
}

impl<T> Drop for Loan<T> {
    fn drop(&mut self) {
        self.scheduler.end_loan(self.id);
    }
}
