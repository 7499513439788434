//! Notices that the cache's file has been deleted or replaced, and saves what it held.
//!
//! An open file outlives its name, so SQLite would go on writing to it, and all would be lost when
//! the process ends.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::{Connection, TransactionBehavior};

use super::readers::Readers;
use crate::server::store::error::Fault;
use crate::server::store::file::{self, Identity, Sharing};
use crate::server::store::tables::merge;

/// How long to wait after a rescue has failed.
const RETRY_PERIOD: Duration = Duration::from_secs(10);

/// Remembers which file and log the writer has open, to compare them with what is at the path.
pub struct FileWatch {
    path: PathBuf,
    sharing: Sharing,
    file: Option<Identity>,
    log: Option<Identity>,
    readers: Arc<Readers>,
    last_failure: Option<Instant>,
}

/// The file that now has the cache's name, after a rescue.
struct Rescued {
    connection: Connection,
    /// How many rows were added to it.
    rows: usize,
}

impl FileWatch {
    /// Watches the file that is now at `path`, which the caller must have open.
    pub fn new(path: &Path, sharing: Sharing, readers: Arc<Readers>) -> Self {
        let file = Identity::of(path);
        let log = Identity::of_log(path);
        Self { path: path.to_owned(), sharing, file, log, readers, last_failure: None }
    }

    /// If the file of `old` has lost its name, adds its rows to the one that has the name now, and
    /// gives a connection to that. None means that the writer goes on with `old`.
    pub fn successor_of(&mut self, old: &Connection) -> Option<Connection> {
        let is_resting = self.last_failure.is_some_and(|it| it.elapsed() < RETRY_PERIOD);
        if is_resting || !self.has_lost_its_name() {
            return None;
        }
        let path = self.path.display().to_string();
        match self.rescue(old) {
            Ok(Rescued { connection, rows }) => {
                *self = Self::new(&self.path, self.sharing, self.readers.clone());
                self.readers.turn_to(self.file);
                tracing::warn!(
                    rows,
                    "the cache {path} was deleted or replaced while in use, and what it held has \
                     been written there again. To empty a cache, stop its servers first"
                );
                Some(connection)
            }
            Err(fault) => {
                tracing::error!(
                    "the cache {path} was deleted or replaced while in use, and the new one \
                     {fault}. Until that is mended, what it holds lasts only as long as this process"
                );
                self.last_failure = Some(Instant::now());
                None
            }
        }
    }

    /// Whether the path names another file, or none. A path that cannot be looked at for the moment
    /// proves nothing.
    fn has_lost_its_name(&self) -> bool {
        match Identity::of(&self.path) {
            None => self.file.is_some() && matches!(self.path.try_exists(), Ok(false)),
            other => other != self.file,
        }
    }

    fn rescue(&self, old: &Connection) -> Result<Rescued, Fault> {
        // If the file was only moved, this makes it whole without its log.
        let _ = old.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
        file::leave_log_at_close(old, true)?;
        let mut new = file::open(&self.path, self.sharing, self.log)?;
        let transaction = new.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let rows = merge::add_rows(old, &transaction, |cause| {
            tracing::error!("not all of a corrupt cache could be saved: {cause}");
            Ok(())
        })?;
        transaction.commit()?;
        Ok(Rescued { connection: new, rows })
    }
}
