//! Exact counts: a `single` one for a direct call, or a `batch` of many. Small sizes that are
//! counted often get `indexes`.

mod batch;
mod indexes;
mod progress;
mod question;
mod read_ahead;
mod single;
mod tiny;
mod waiting;

pub use single::Counts;
pub use waiting::BatchItem;
