//! The jobs in the cache. The cache is their only state, so any server on it can answer for any
//! job. `handle` defines `Jobs`, and most other files add one group of its methods.

mod counts;
mod creating;
mod ending;
mod export;
mod handle;
mod progress;
mod query;
mod reading;

pub use counts::JobCounts;
pub use export::JobExport;
pub use handle::{Jobs, POLL_PERIOD};
pub use query::query_of;
