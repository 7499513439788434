//! Exact counts: a `single` one for a direct call, or a `batch` of many.

mod batch;
mod progress;
mod question;
mod read_ahead;
mod single;
mod tiny;

pub use batch::BatchItem;
pub use single::Counts;
