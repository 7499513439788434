//! Adds the results of an export, all or none.

use std::sync::Arc;

use rusqlite::Connection;

use crate::server::store::Store;
use crate::server::store::tables::results;
use crate::server::values::{Entry, Error, Key};

const MAX_CONFLICTS_NAMED: usize = 10;

/// What an import did, or would have done but for its conflicts.
#[derive(Default)]
pub struct Imported {
    pub added: u64,
    pub already_present: u64,
    pub conflict_count: u64,
    /// The first few.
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
        let caller = Arc::new(());
        let state = self.writer.state.clone();
        let waiting = Arc::downgrade(&caller);
        self.write(move |connection| {
            state.note_hold_up();
            let is_unwanted = || waiting.strong_count() == 0 || state.is_closing();
            let results =
                results.map(|it| if is_unwanted() { Err(Error::shutting_down()) } else { it });
            connection.execute_batch("SAVEPOINT import")?;
            let outcome = import(connection, results)?;
            if !outcome.as_ref().is_ok_and(|imported| imported.conflict_count == 0) {
                connection.execute_batch("ROLLBACK TO import")?;
            }
            connection.execute_batch("RELEASE import")?;
            Ok(outcome)
        })
        .await?
    }
}

/// A result that the cache has is no second computation of it, and so confirms nothing.
fn import(
    connection: &Connection,
    results: impl Iterator<Item = Result<(Key, Entry), Error>>,
) -> rusqlite::Result<Result<Imported, Error>> {
    let mut imported = Imported::default();
    for result in results {
        let (key, mut theirs) = match result {
            Ok(result) => result,
            Err(error) => return Ok(Err(error)),
        };
        let Some((_, ours)) = results::get(connection, &key)? else {
            theirs.provenance.imported = true;
            results::add(connection, &key, &theirs)?;
            imported.added += 1;
            continue;
        };
        let agrees = match key.kind.is_seeded() {
            true => (ours.count == 0) == (theirs.count == 0),
            false => ours.count == theirs.count && ours.boards == theirs.boards,
        };
        if agrees {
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
