//! Runs a count. A count is a sum over numbered units, and direct calls, jobs and parts differ only
//! in which units they take, who computes them and where they keep the records.
//!
//! ```text
//! Routes ──runs──▶ DoubleCheck ──records──▶ CountRun ──▶ Ledger: the sum
//! (a thread's,     (when two must           (saves as    Checkpoints: the records
//!  or a worker's)   agree)                   it goes)
//! ```

mod checkpoints;
mod compute;
mod count_attempt;
mod double_check;
mod judge;
mod ledger;
mod routes;
mod source;
mod sweep;
#[cfg(test)]
mod tests;
mod total;

pub use checkpoints::Checkpoints;
pub use compute::Compute;
pub use count_attempt::{CountRun, Past};
pub use judge::Judge;
pub use ledger::{Ledger, keep_distinct};
pub use routes::Routes;
pub use source::{Finding, Source};
pub use sweep::{End, Interruptible, Sweep, load_of, with_cpu_time};
pub use total::{check_total, checked_total};
