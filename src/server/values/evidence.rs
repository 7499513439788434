//! The identity of a computation, which tells a second count from the same runs summed again.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Names one attempt at a count. Every record bears the id of the attempt that made it, wherever
/// it is copied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AttemptId(#[serde(with = "hex")] [u8; 8]);

impl AttemptId {
    /// The id of every record that version 0.1.0 wrote. That version also drops the ids of records
    /// that it rewrites, so a run with this id may be the same as any other.
    pub const UNKNOWN: Self = Self([0; 8]);

    /// The id that all counts by an index share. Any two may have come from the same index, so
    /// they never confirm each other.
    pub const INDEX: Self = Self(*b"an index");

    pub fn random() -> Self {
        getrandom::u64().expect("the system has random numbers").into()
    }

    pub fn is_unknown(&self) -> bool {
        *self == Self::UNKNOWN
    }
}

impl From<u64> for AttemptId {
    fn from(number: u64) -> Self {
        Self(number.to_be_bytes())
    }
}

impl From<AttemptId> for u64 {
    fn from(id: AttemptId) -> Self {
        Self::from_be_bytes(id.0)
    }
}

impl fmt::Display for AttemptId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&hex::encode(self.0))
    }
}

/// The attempts whose runs were summed for a count. It is empty if the runs left no records, as
/// those of a stream do, since nothing can sum those again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence(BTreeSet<AttemptId>);

impl Evidence {
    /// The evidence of a count whose attempts are not known.
    pub fn unknown() -> Self {
        Self([AttemptId::UNKNOWN].into())
    }

    /// The evidence of a count by an index.
    pub fn of_index() -> Self {
        Self([AttemptId::INDEX].into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, attempt: AttemptId) {
        self.0.insert(attempt);
    }

    /// Whether no run can be in both.
    pub fn is_independent_of(&self, other: &Self) -> bool {
        let are_named = self.is_named() && other.is_named();
        self.is_empty() || other.is_empty() || (are_named && self.0.is_disjoint(&other.0))
    }

    /// Whether every run has an attempt id.
    pub fn is_named(&self) -> bool {
        !self.0.contains(&AttemptId::UNKNOWN)
    }

    /// The same evidence, without the runs that have no id.
    pub fn named(mut self) -> Self {
        self.0.remove(&AttemptId::UNKNOWN);
        self
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    /// The form that the cache stores: 8 bytes for each attempt, in order.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|attempt| attempt.0).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().copied().map(AttemptId).collect())
    }
}
