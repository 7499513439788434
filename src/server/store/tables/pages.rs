//! The compact pages in which checkpoints keep the records of units.

use std::sync::Arc;

use prost::Message;

use crate::server::values::{PartialRun, Saved, StoredRun, UnitRecord, Witness};

#[derive(Message)]
struct Page {
    /// Each distinct list of witnesses in an attempt, once.
    #[prost(message, repeated, tag = 1)]
    lists: Vec<WitnessList>,
    #[prost(message, repeated, tag = 2)]
    lines: Vec<Line>,
    /// Only a checkpoint's last page has any.
    #[prost(message, repeated, tag = 3)]
    partials: Vec<StoredRun>,
}

#[derive(Message)]
struct WitnessList {
    #[prost(message, repeated, tag = 1)]
    witnesses: Vec<Witness>,
    #[prost(fixed64, tag = 2)]
    attempt: u64,
}

#[derive(Message)]
struct Line {
    #[prost(uint32, tag = 1)]
    unit: u32,
    #[prost(uint64, tag = 2)]
    value_low: u64,
    #[prost(sint64, tag = 3)]
    value_high: i64,
    #[prost(uint32, tag = 4)]
    list: u32,
    #[prost(int64, tag = 5)]
    cpu_microseconds: i64,
    #[prost(bool, tag = 6)]
    spot_checked: bool,
    #[prost(string, repeated, tag = 7)]
    rejected: Vec<String>,
}

pub fn encode_page(records: &[UnitRecord], partials: &[PartialRun]) -> Vec<u8> {
    let mut page =
        Page { partials: partials.iter().map(StoredRun::from).collect(), ..Page::default() };
    for record in records {
        let attempt = record.attempt.into();
        let is_its =
            |list: &WitnessList| list.attempt == attempt && *list.witnesses == *record.witnesses;
        let known = page.lists.iter().position(is_its);
        let list = known.unwrap_or_else(|| {
            page.lists.push(WitnessList { witnesses: record.witnesses.to_vec(), attempt });
            page.lists.len() - 1
        });
        page.lines.push(Line {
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

pub fn decode_page(bytes: &[u8]) -> Option<Saved> {
    let Page { lists, lines, partials } = Page::decode(bytes).ok()?;
    let lists: Vec<(Arc<[Witness]>, u64)> =
        lists.into_iter().map(|it| (it.witnesses.into(), it.attempt)).collect();
    let record = |line: Line| {
        let (witnesses, attempt) = lists.get(line.list as usize)?.clone();
        Some(UnitRecord {
            unit: line.unit,
            value: i128::from(line.value_high) << 64 | i128::from(line.value_low),
            attempt: attempt.into(),
            witnesses,
            cpu_microseconds: line.cpu_microseconds,
            spot_checked: line.spot_checked,
            rejected: line
                .rejected
                .iter()
                .map(|value| value.parse().ok())
                .collect::<Option<_>>()?,
        })
    };
    let records = lines.into_iter().map(record).collect::<Option<_>>()?;
    Some(Saved { records, partials: partials.iter().filter_map(StoredRun::read).collect() })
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
