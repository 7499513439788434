//! The versions of the schema, and the migration from each to the next.

use std::fs::File;
use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use super::open::with_suffix;
use crate::server::store::error::Fault;
use crate::server::store::operations::backup::write_copy;
use crate::server::system::durable;

/// Marks a SQLite file as a cache.
pub const APPLICATION_ID: [u8; 4] = *b"NQns";
/// The script at index `i` takes the schema from version `i` to `i + 1`.
const MIGRATIONS: [&str; 2] = [include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];
pub const NEWEST: usize = MIGRATIONS.len();

/// 0 for a file that is still empty.
pub fn version(connection: &Connection) -> Result<usize, Fault> {
    let version: i32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    match version.cast_unsigned() as usize {
        newer if newer > NEWEST => Err(Fault::Newer(newer)),
        known => Ok(known),
    }
}

/// Whether opening the file to write would migrate it.
pub fn is_outdated(connection: &Connection) -> Result<bool, Fault> {
    Ok((1..NEWEST).contains(&version(connection)?))
}

/// Lets a file of any schema be read as one of the newest. It writes nothing to the file.
pub fn read_as_current(connection: &Connection) -> Result<(), Fault> {
    if version(connection)? == 1 {
        connection.execute_batch(
            "PRAGMA temp_store = MEMORY;
             CREATE TEMP TABLE IF NOT EXISTS evidence (id, kind, problem, count, checksum, attempts)",
        )?;
    }
    Ok(())
}

/// A new file gets its schema before its log, so that its header names it from the first write.
pub fn migrate(
    connection: &mut Connection,
    keep_copy: impl FnOnce() -> Result<(), Fault>,
) -> Result<(), Fault> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have got here first.
    if is_outdated(&transaction)? {
        keep_copy()?;
    }
    for script in &MIGRATIONS[version(&transaction)?..] {
        transaction.execute_batch(script)?;
    }
    transaction.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    transaction.pragma_update(None, "user_version", NEWEST as u32)?;
    Ok(transaction.commit()?)
}

/// A migration is one way, so the earlier release gets a copy that it can open, beside `path`. The caller
/// holds a lock that keeps other processes from doing the same.
pub fn keep_copy(source: &Connection, path: &Path) -> Result<(), Fault> {
    let draft = durable::draft_of(path);
    let remove_draft =
        || durable::remove(&with_suffix(&draft, "-journal")).and_then(|()| durable::remove(&draft));
    let name = |number| with_suffix(path, &format!(".before-migration-{number}"));
    let is_free = |name: &std::path::PathBuf| name.symlink_metadata().is_err();
    let copy = (1u32..).map(name).find(is_free).expect("some name is free");
    let write = || -> Result<(), Fault> {
        remove_draft()?;
        write_copy(source, &draft)?;
        durable::sync(&File::options().write(true).open(&draft)?)?;
        Ok(durable::rename(&draft, &copy)?)
    };
    write().inspect_err(|_| drop(remove_draft()))?;
    tracing::warn!("migrating the cache; a copy for the earlier release is in {}", copy.display());
    Ok(())
}
