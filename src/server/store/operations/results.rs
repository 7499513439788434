//! Looks finished answers up, and stores them.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use crate::server::store::handle::Store;
use crate::server::store::tables::{checkpoints, evidence, results, weighing};
use crate::server::values::{CheckpointId, Entry, Error, Key, Standing};

/// About what a result takes in memory, beside its problem and its boards.
const ROW_BYTES: usize = 400;

impl Store {
    /// The stored answer to each key, from one snapshot. A row that fails its checksum is absent.
    pub fn look_up<'k>(
        &self,
        keys: impl ExactSizeIterator<Item = &'k Key>,
    ) -> Result<Vec<Option<Entry>>, Error> {
        self.read(|connection| {
            // A single query is a snapshot already.
            let _snapshot =
                if keys.len() > 1 { Some(connection.unchecked_transaction()?) } else { None };
            let mut entries = Vec::with_capacity(keys.len());
            for key in keys {
                let found = results::get(connection, key)?;
                if let Some(found) = &found {
                    self.uses.note(found.id);
                }
                entries.push(found.map(|found| found.entry));
            }
            Ok(entries)
        })
    }

    /// Stores each answer, and gives the results as they then stand. Boards replace those that are
    /// there, and a count is compared. The same transaction removes the checkpoint that they
    /// supersede. It gives None if that cannot be done promptly, and is left for later.
    pub async fn record(
        &self,
        answers: Arc<Vec<(Key, Entry)>>,
        superseded: Option<CheckpointId>,
    ) -> Result<Option<Vec<Standing>>, Error> {
        let mut bytes = 0;
        let mut longest_microseconds: i64 = 0;
        for (key, entry) in answers.iter() {
            bytes += ROW_BYTES + key.problem.len() + entry.boards.len();
            longest_microseconds = entry.provenance.cpu_microseconds.max(longest_microseconds);
        }
        let cpu = Duration::from_micros(longest_microseconds.cast_unsigned());
        self.write_or_defer(bytes, cpu, move |connection| {
            if let Some(checkpoint) = superseded {
                checkpoints::delete(connection, &checkpoint)?;
            }
            answers
                .iter()
                .map(|(key, entry)| results::record(connection, key, entry.clone()))
                .collect()
        })
        .await
    }

    /// What `record` would give for one answer. It writes nothing.
    pub fn weigh(&self, key: &Key, entry: Entry) -> Result<Standing, Error> {
        self.read(|connection| {
            let _snapshot = connection.unchecked_transaction()?;
            match results::stored_count(connection, key)? {
                Some(stored) => Ok(weighing::weigh(connection, key, stored, entry)?.standing),
                None => Ok(Standing::new(entry)),
            }
        })
    }

    /// Whether there is a row for `key`, sound or not. It takes microseconds, whatever the row
    /// holds.
    pub fn has(&self, key: &Key) -> Result<bool, Error> {
        self.read(|connection| results::exists(connection, key))
    }

    /// Shows `visit` every sound result of one snapshot, with its evidence, until it breaks.
    pub fn scan(&self, mut visit: impl FnMut(Key, Entry) -> ControlFlow<()>) -> Result<(), Error> {
        self.read(|connection| {
            results::scan(connection, |id, row| {
                let Some((key, entry)) = row else {
                    tracing::warn!(id, "skipped a result that fails its checksum");
                    return Ok(ControlFlow::Continue(()));
                };
                let evidence = evidence::get(connection, &key, entry.count)?.sound();
                Ok(visit(key, Entry { evidence: evidence.unwrap_or_default(), ..entry }))
            })
        })
    }
}
