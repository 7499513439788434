//! A count split among machines that share nothing but files.
//!
//! `compute` works on one part, and writes its `journal`. `split` reads a set of such files, for
//! `status`, `merge` and `audit`.

mod audit;
mod compute;
mod journal;
mod merge;
mod split;
mod status;
mod writing;

pub use audit::{Audit, CONFIDENCE, Recomputed, Selection, audit};
pub use compute::{Part, run_part};
pub use merge::{Merged, merge};
pub use status::{Status, status};
