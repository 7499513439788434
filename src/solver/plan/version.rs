//! The versions of plans. Checkpoints, parts and tasks rest on the numbering and the value of every
//! unit, so a change to either is a new version, and every released one stays runnable.

use std::fmt;

/// A set of rules for making plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PlanVersion {
    /// Counts by the join of halves, or by the search.
    V1 = 1,
    /// Adds counting by colours.
    V2 = 2,
}

impl PlanVersion {
    /// Every version, oldest first.
    pub const ALL: [Self; 2] = [Self::V1, Self::V2];
    pub const NEWEST: Self = Self::V2;

    /// The number by which files and messages name the version.
    pub fn number(self) -> u32 {
        self as u32
    }

    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|version| version.number() == number)
    }
}

impl fmt::Display for PlanVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.number().fmt(formatter)
    }
}
