//! The compact pages in which checkpoints keep the records of units.

use std::sync::Arc;

use prost::Message;

use crate::server::values::{AttemptId, PartialRun, Saved, StoredRun, UnitRecord, Witness};

/// One row of a checkpoint, as protobuf. Caches store it, so its tags never change.
#[derive(Message)]
struct Page {
    /// Each distinct list of witnesses in an attempt, once.
    #[prost(message, repeated, tag = 1)]
    lists: Vec<WitnessList>,
    #[prost(message, repeated, tag = 2)]
    records: Vec<PageRecord>,
    /// Only a checkpoint's last page has any.
    #[prost(message, repeated, tag = 3)]
    partials: Vec<StoredRun>,
}

/// The witnesses and the attempt that many of a page's records have in common.
#[derive(Message)]
struct WitnessList {
    #[prost(message, repeated, tag = 1)]
    witnesses: Vec<Witness>,
    #[prost(fixed64, tag = 2)]
    attempt: u64,
}

/// A unit's record. Protobuf has no 128-bit numbers, so its value is in two halves.
#[derive(Message)]
struct PageRecord {
    #[prost(uint32, tag = 1)]
    unit: u32,
    #[prost(uint64, tag = 2)]
    value_low: u64,
    #[prost(sint64, tag = 3)]
    value_high: i64,
    /// An index into the page's `lists`.
    #[prost(uint32, tag = 4)]
    list: u32,
    #[prost(int64, tag = 5)]
    cpu_microseconds: i64,
    #[prost(bool, tag = 6)]
    spot_checked: bool,
    #[prost(string, repeated, tag = 7)]
    rejected: Vec<String>,
}

impl Page {
    /// The index in `lists` of the witnesses and the attempt of `record`. They are added if new.
    fn list_for(&mut self, record: &UnitRecord) -> usize {
        let attempt = record.attempt.into();
        let matches =
            |list: &WitnessList| list.attempt == attempt && *list.witnesses == *record.witnesses;
        if let Some(index) = self.lists.iter().position(matches) {
            return index;
        }
        self.lists.push(WitnessList { witnesses: record.witnesses.to_vec(), attempt });
        self.lists.len() - 1
    }
}

pub fn encode_page(records: &[UnitRecord], partials: &[PartialRun]) -> Vec<u8> {
    let mut page =
        Page { partials: partials.iter().map(StoredRun::from).collect(), ..Page::default() };
    for record in records {
        let list = page.list_for(record);
        page.records.push(PageRecord {
            unit: record.unit,
            value_low: record.value as u64,
            value_high: (record.value >> 64) as i64,
            list: list as u32,
            cpu_microseconds: record.cpu_microseconds,
            spot_checked: record.spot_checked,
            rejected: record.rejected.iter().map(i128::to_string).collect(),
        });
    }
    page.encode_to_vec()
}

/// A `WitnessList` that the decoded records share.
struct SharedList {
    witnesses: Arc<[Witness]>,
    attempt: AttemptId,
}

/// None if the page or any of its records is malformed. An impossible partial run is left out.
pub fn decode_page(bytes: &[u8]) -> Option<Saved> {
    let page = Page::decode(bytes).ok()?;
    let lists: Vec<_> = page
        .lists
        .into_iter()
        .map(|list| SharedList { witnesses: list.witnesses.into(), attempt: list.attempt.into() })
        .collect();
    let mut records = Vec::with_capacity(page.records.len());
    for record in page.records {
        let list = lists.get(record.list as usize)?;
        let rejected = record.rejected.iter().map(|value| value.parse().ok());
        records.push(UnitRecord {
            unit: record.unit,
            value: i128::from(record.value_high) << 64 | i128::from(record.value_low),
            attempt: list.attempt,
            witnesses: list.witnesses.clone(),
            cpu_microseconds: record.cpu_microseconds,
            spot_checked: record.spot_checked,
            rejected: rejected.collect::<Option<_>>()?,
        });
    }
    Some(Saved { records, partials: page.partials.iter().filter_map(StoredRun::read).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(unit: u32, value: i128, worker: &str) -> UnitRecord {
        let witness = Witness { worker: worker.to_owned(), ..Witness::default() };
        UnitRecord {
            unit,
            value,
            attempt: u64::from(unit / 500 + u32::from(unit == 2)).into(),
            witnesses: [witness].into(),
            cpu_microseconds: 30_000_000,
            spot_checked: false,
            rejected: [].into(),
        }
    }

    #[test]
    fn pages_keep_negative_and_wide_values_and_their_witnesses() {
        let disputed = UnitRecord { rejected: [-1, 1 << 100].into(), ..record(4, 0, "a") };
        let records =
            [record(0, -5, "a"), record(9, i128::MAX, "b"), record(2, i128::MIN, "a"), disputed];
        assert_eq!(decode_page(&encode_page(&records, &[])).unwrap().records, records);
    }

    #[test]
    fn a_record_of_a_large_count_takes_under_20_bytes() {
        let records: Vec<_> = (900_000..901_000).map(|unit| record(unit, 1 << 38, "a")).collect();
        assert!(encode_page(&records, &[]).len() < 20 * records.len());
    }
}
