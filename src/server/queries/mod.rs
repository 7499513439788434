//! Direct calls: a type for each kind of question.
//!
//! Dropping the future of any method stops the work that only it was waiting for. A method that
//! streams sends into a bounded channel, and computes little further than the channel has room for.

mod count;
mod estimate;
mod find;
mod heat_map;
mod limits;
mod puzzles;
mod resume_token;
mod sample;
mod sending;
mod stream;

pub use count::{BatchItem, Counts};
pub use estimate::{Effort, EstimateQuery, Estimates};
pub use find::{FindQuery, Finds, Found, Verdict};
pub use heat_map::HeatMaps;
pub use limits::CallLimits;
pub use puzzles::{MAX_PUZZLES, PuzzleBatch, Puzzles};
pub use sample::{SampleQuery, Samples};
pub use sending::Batch;
pub use stream::{StreamQuery, Streams};
