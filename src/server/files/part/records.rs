//! The lines that follow a part's header.

use serde::{Deserialize, Serialize};

use super::header::Header;
use crate::server::files::lines;
use crate::server::values::{AttemptId, PartialRun, StoredRun, UnitRecord, Witness};

/// A unit's record. Values are strings, since many readers of JSON would round them.
#[derive(Serialize, Deserialize)]
pub struct Line {
    pub unit: u32,
    pub value: String,
    #[serde(default, skip_serializing_if = "AttemptId::is_unknown")]
    pub attempt: AttemptId,
    pub witnesses: Vec<Witness>,
    pub cpu_microseconds: i64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spot_checked: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejected_values: Vec<String>,
}

/// All the partial runs at one moment.
#[derive(Serialize, Deserialize)]
pub struct PartialLine {
    pub partial: Vec<StoredRun>,
}

impl Header {
    /// The lines for `records` in a file with this header.
    pub fn record_bytes(&self, records: &[UnitRecord]) -> Vec<u8> {
        let salt = self.salt();
        let mut bytes = Vec::new();
        for record in records {
            let line = Line {
                unit: record.unit,
                value: record.value.to_string(),
                attempt: record.attempt,
                witnesses: record.witnesses.to_vec(),
                cpu_microseconds: record.cpu_microseconds,
                spot_checked: record.spot_checked,
                rejected_values: record.rejected.iter().map(i128::to_string).collect(),
            };
            lines::write(&mut bytes, &line, salt);
        }
        bytes
    }

    /// The line for `partials` in a file with this header.
    pub fn partial_bytes(&self, partials: &[PartialRun]) -> Vec<u8> {
        let line = PartialLine { partial: partials.iter().map(StoredRun::from).collect() };
        let mut bytes = Vec::new();
        lines::write(&mut bytes, &line, self.salt());
        bytes
    }
}
