//! Copies a whole cache into one file that needs no log.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::names::with_suffix;
use crate::server::store::error::Fault;
use crate::server::system::durable;

/// Writes one snapshot of `source` to `path`, which must be empty or absent.
pub fn write_copy(source: &Connection, path: &Path) -> rusqlite::Result<()> {
    source.execute("VACUUM INTO ?", [ValueRef::Text(path.as_os_str().as_encoded_bytes())])?;
    // No server holds the jobs of the copy.
    let release = "UPDATE jobs SET lease_holder = NULL, lease_ends_unix_ms = NULL";
    Connection::open(path)?.execute_batch(release)
}

/// Keeps a copy of `source` beside `path`, before a migration. A migration is one way, and the
/// earlier release can still open the copy. The caller holds a lock that keeps other processes from
/// doing the same.
pub fn keep_copy(source: &Connection, path: &Path) -> Result<(), Fault> {
    let draft = durable::draft_of(path);
    let copy = free_name_for_copy(path);
    if let Err(fault) = write_through_draft(source, &draft, &copy) {
        let _ = remove_draft(&draft);
        return Err(fault);
    }
    tracing::warn!("migrating the cache; a copy for the earlier release is in {}", copy.display());
    Ok(())
}

fn free_name_for_copy(path: &Path) -> PathBuf {
    (1u32..)
        .map(|number| with_suffix(path, &format!(".before-migration-{number}")))
        .find(|name| name.symlink_metadata().is_err())
        .expect("some name is free")
}

/// The copy gets its name only once it is whole and on the disk.
fn write_through_draft(source: &Connection, draft: &Path, copy: &Path) -> Result<(), Fault> {
    remove_draft(draft)?;
    write_copy(source, draft)?;
    durable::sync(&File::options().write(true).open(draft)?)?;
    Ok(durable::rename(draft, copy)?)
}

fn remove_draft(draft: &Path) -> io::Result<()> {
    durable::remove(&with_suffix(draft, "-journal"))?;
    durable::remove(draft)
}
