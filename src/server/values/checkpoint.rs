//! What is kept of a count, so that it can go on after a stop.

use super::{PartialRun, UnitRecord};

/// What a checkpoint holds, or what is added to one. Records add up, and partial runs replace the
/// earlier ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Saved {
    pub records: Vec<UnitRecord>,
    pub partials: Vec<PartialRun>,
}

/// Names one count's checkpoint.
#[derive(Clone, Debug)]
pub struct CheckpointId {
    /// The job's id, or empty for a direct call. A job's records outlive its count, so a recount
    /// must not see them.
    pub job: String,
    /// A digest of the problem, the options and the numbering of units.
    pub plan: Vec<u8>,
}
