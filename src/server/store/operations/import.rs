//! Adds the results of an export, all or none.

use std::sync::Arc;

use rusqlite::Connection;

use crate::server::store::handle::Store;
use crate::server::store::tables::results;
use crate::server::values::{Entry, Error, Key, Kind};

const MAX_CONFLICTS_NAMED: usize = 10;

/// What an import did, or would have done but for its conflicts.
#[derive(Default)]
pub struct Imported {
    pub added: u64,
    pub already_present: u64,
    pub conflict_count: u64,
    /// The first conflicts, up to `MAX_CONFLICTS_NAMED`.
    pub conflicts: Vec<Conflict>,
}

/// An imported answer that contradicts the cache.
pub struct Conflict {
    pub key: Key,
    pub ours: u128,
    pub theirs: u128,
}

impl Store {
    /// Adds all of `results`, or none if one is an error or contradicts the cache. It also adds
    /// none if its future is dropped, or the store begins to close.
    pub async fn import(
        &self,
        results: impl Iterator<Item = Result<(Key, Entry), Error>> + Send + 'static,
    ) -> Result<Imported, Error> {
        // `caller` lives as long as this future, so the writer can tell whether it still waits.
        let caller = Arc::new(());
        let waiting = Arc::downgrade(&caller);
        let state = self.writer.state.clone();
        self.write(move |connection| {
            state.note_hold_up();
            let is_unwanted = || waiting.strong_count() == 0 || state.is_closing();
            let results = results
                .map(|result| if is_unwanted() { Err(Error::shutting_down()) } else { result });
            // Other writes share the transaction, so a refused import undoes only its own part.
            connection.execute_batch("SAVEPOINT import")?;
            let outcome = add_results(connection, results)?;
            if !outcome.as_ref().is_ok_and(|imported| imported.conflict_count == 0) {
                connection.execute_batch("ROLLBACK TO import")?;
            }
            connection.execute_batch("RELEASE import")?;
            Ok(outcome)
        })
        .await?
    }
}

/// Adds the results that the cache lacks, and compares the others. One that the cache has is no
/// second computation of it, and so confirms nothing.
///
/// The outer error is the cache's, and fails the whole transaction. The inner one is the export's.
fn add_results(
    connection: &Connection,
    results: impl Iterator<Item = Result<(Key, Entry), Error>>,
) -> rusqlite::Result<Result<Imported, Error>> {
    let mut imported = Imported::default();
    for result in results {
        let (key, mut theirs) = match result {
            Ok(result) => result,
            Err(error) => return Ok(Err(error)),
        };
        let Some(ours) = results::get(connection, &key)?.map(|stored| stored.entry) else {
            theirs.provenance.imported = true;
            results::add(connection, &key, &theirs)?;
            imported.added += 1;
            continue;
        };
        if agree(key.kind, &ours, &theirs) {
            imported.already_present += 1;
            continue;
        }
        imported.conflict_count += 1;
        if imported.conflicts.len() < MAX_CONFLICTS_NAMED {
            imported.conflicts.push(Conflict { key, ours: ours.count, theirs: theirs.count });
        }
    }
    Ok(Ok(imported))
}

/// Whether both can be right. Seeded answers may differ, except in whether there is any board.
fn agree(kind: Kind, ours: &Entry, theirs: &Entry) -> bool {
    if kind.is_seeded() {
        (ours.count == 0) == (theirs.count == 0)
    } else {
        ours.count == theirs.count && ours.boards == theirs.boards
    }
}
