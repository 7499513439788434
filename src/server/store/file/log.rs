//! Looks after the write-ahead log, in which commits stay until SQLite folds them into the file.

use std::fs::File;
use std::io;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::identity::Identity;
use super::names::companion;
use crate::server::system::durable;

/// Sets whether `connection` leaves the log alone when it closes. By default the last connection to
/// close folds the log into the file, and deletes it.
pub fn leave_log_at_close(connection: &Connection, leaves: bool) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leaves).map(drop)
}

pub fn has_commits_in_log(path: &Path) -> bool {
    companion(path, "-wal").metadata().is_ok_and(|it| it.len() > 0)
}

/// Removes the write-ahead log and its index.
pub fn remove_log(path: &Path) -> io::Result<()> {
    durable::remove(&companion(path, "-shm"))?;
    durable::remove(&companion(path, "-wal"))
}

/// Removes the log of a cache that was deleted or replaced, and creates the file if it is absent. A
/// process may still be writing that log, and SQLite would take it for that of the new file.
pub fn clear_old_log(folder: &Path, path: &Path, old_log: Option<Identity>) -> io::Result<()> {
    let is_old = || !path.exists() || (old_log.is_some() && Identity::of_log(path) == old_log);
    if !is_old() {
        return Ok(());
    }
    // Without the lock, one process could remove the log that another has just begun.
    let _lock = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    if is_old() {
        remove_log(path)?;
        if !path.exists() {
            File::options().append(true).create(true).open(path)?;
        }
    }
    Ok(())
}
