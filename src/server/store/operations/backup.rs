//! Backs the whole cache up, in one file that needs no log.

use std::path::Path;

use crate::server::store::file::write_copy;
use crate::server::store::handle::Store;
use crate::server::values::Error;

impl Store {
    /// Writes one snapshot to `path`, which must be empty or absent. Writers do not wait for it.
    pub fn back_up(&self, path: &Path) -> Result<(), Error> {
        self.read(|connection| {
            // `query_only` would also forbid writing the copy.
            connection.pragma_update(None, "query_only", false)?;
            let copied = write_copy(connection, path);
            connection.pragma_update(None, "query_only", true)?;
            copied
        })
        .map_err(|error| error.advising(format!("It was being copied to {}", path.display())))
    }
}
