//! A whole copy of the cache, in one file that needs no log.

use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::server::store::Store;
use crate::server::values::Error;

impl Store {
    /// Writes one snapshot to `path`, which must be empty or absent. Writers do not wait for it.
    pub fn back_up(&self, path: &Path) -> Result<(), Error> {
        self.read(|connection| {
            // SQLite counts writing the copy as a write.
            connection.pragma_update(None, "query_only", false)?;
            let copied = write_copy(connection, path);
            connection.pragma_update(None, "query_only", true)?;
            copied
        })
        .map_err(|error| error.advising(format!("It was being copied to {}", path.display())))
    }
}

pub fn write_copy(source: &Connection, path: &Path) -> rusqlite::Result<()> {
    source.execute("VACUUM INTO ?", [ValueRef::Text(path.as_os_str().as_encoded_bytes())])?;
    // No server holds the jobs of the copy.
    let release = "UPDATE jobs SET lease_holder = NULL, lease_ends_unix_ms = NULL";
    Connection::open(path)?.execute_batch(release)
}
