//! The pool's side of its loans: the values that it holds, and which of them to drop.

use std::sync::Arc;

/// A value of any type. It is held only so that it can be dropped.
pub type Value = Arc<dyn Send + Sync>;

struct LentTo {
    id: u64,
    bytes: usize,
    value: Value,
}

/// All the loans of a pool.
#[derive(Default)]
pub struct Lent {
    /// The largest is last.
    loans: Vec<LentTo>,
    /// How many loans have been made, which numbers the next one.
    made: u64,
}

impl Lent {
    pub fn bytes(&self) -> usize {
        self.loans.iter().map(|loan| loan.bytes).sum()
    }

    /// Holds `value`, and gives the id of its loan.
    pub fn add(&mut self, bytes: usize, value: Value) -> u64 {
        self.made += 1;
        let at = self.loans.partition_point(|loan| loan.bytes <= bytes);
        self.loans.insert(at, LentTo { id: self.made, bytes, value });
        self.made
    }

    /// Takes out the value of a loan, unless that has been recalled.
    pub fn remove(&mut self, id: u64) -> Option<Value> {
        let at = self.loans.iter().position(|loan| loan.id == id)?;
        Some(self.loans.remove(at).value)
    }

    /// Takes out the largest values, until the rest fit in `bytes`.
    pub fn recall_down_to(&mut self, bytes: usize) -> Vec<Value> {
        let mut recalled = Vec::new();
        while self.bytes() > bytes {
            recalled.extend(self.loans.pop().map(|loan| loan.value));
        }
        recalled
    }
}
