//! The versions of the schema, and the migration from each to the next.

use rusqlite::{Connection, TransactionBehavior};

use crate::server::store::error::Fault;

/// Marks a SQLite file as a cache.
pub const APPLICATION_ID: [u8; 4] = *b"NQns";
/// The script at index `i` takes the schema from version `i` to `i + 1`.
const MIGRATIONS: [&str; 2] = [include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];
pub const NEWEST: usize = MIGRATIONS.len();

/// The version of the file's schema, which is 0 while the file is empty. It refuses a newer one.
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

/// Brings the file to the newest schema in one transaction. If it has an earlier one, `keep_copy`
/// is called first, under the transaction's lock.
///
/// A new file gets its schema before its log, so that its header marks it as a cache from the first
/// write.
pub fn migrate(
    connection: &mut Connection,
    keep_copy: impl FnOnce() -> Result<(), Fault>,
) -> Result<(), Fault> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // The version is read again under the lock, since another process may have migrated the file.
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
