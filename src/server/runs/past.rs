//! What earlier attempts at a count have left for this one.

use crate::server::values::{Partials, UnitRecord};

/// A value that a stored record gives its unit.
#[derive(Clone, Copy)]
pub struct UnitValue {
    pub unit: u32,
    pub value: i128,
}

impl UnitValue {
    pub fn of(record: &UnitRecord) -> Self {
        Self { unit: record.unit, value: record.value }
    }
}

/// The values and the partial runs of earlier attempts.
#[derive(Default)]
pub struct Past {
    /// The one value of each unit that is done.
    pub settled: Vec<UnitValue>,
    /// Every value of the units whose records disagree.
    pub disputed: Vec<UnitValue>,
    /// The runs that were left unfinished. This attempt keeps its own here too.
    pub partials: Partials,
}

impl Past {
    /// Names in `record` the stored values that it overrules, so that the dispute stays settled.
    pub(super) fn overruled_by(&self, mut record: UnitRecord) -> UnitRecord {
        for &UnitValue { unit, value } in &self.disputed {
            if unit == record.unit && value != record.value && !record.rejected.contains(&value) {
                record.rejected = [&record.rejected[..], &[value]].concat().into();
            }
        }
        record
    }
}
