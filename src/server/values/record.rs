//! The evidence for one unit of a count.

use std::sync::Arc;

use prost::Message;
use serde::{Deserialize, Serialize};

use super::{AttemptId, PartialRun};

/// The two ways in which a double check computes each unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    First,
    Second,
}

impl Route {
    pub fn second_if(is_second: bool) -> Self {
        if is_second { Self::Second } else { Self::First }
    }
}

/// Who ran a unit.
#[derive(Clone, PartialEq, Eq, Message, Serialize, Deserialize)]
pub struct Witness {
    #[prost(string, tag = 1)]
    pub worker: String,
    #[prost(string, tag = 2)]
    pub kernel: String,
    #[prost(string, tag = 3)]
    pub program_version: String,
}

/// A finished unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnitRecord {
    pub unit: u32,
    pub value: i128,
    pub attempt: AttemptId,
    /// The runs that gave `value`: one, or two after a double check.
    pub witnesses: Arc<[Witness]>,
    pub cpu_microseconds: i64,
    pub spot_checked: bool,
    /// Other values that runs gave before the unit was settled.
    pub rejected: Box<[i128]>,
}

/// What a checkpoint holds, or what is added to one. Records add up, and partial runs replace the earlier ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Saved {
    pub records: Vec<UnitRecord>,
    pub partials: Vec<PartialRun>,
}

/// Names one count's records.
#[derive(Clone, Debug)]
pub struct CheckpointId {
    /// Empty for a direct call. A job's records outlive its count, so a recount must not see them.
    pub job: String,
    /// A digest of the problem, the options and the numbering of units.
    pub plan: Vec<u8>,
}
