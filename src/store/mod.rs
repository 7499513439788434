//! The cache: all the SQL. Several processes may share one file.
//!
//! Reads are synchronous, and never wait for a write. Writes are asynchronous, and end once they
//! are on disk.

mod audit;
mod checkpoints;
mod checksum;
mod entry;
mod error;
mod eviction;
mod file;
mod job;
mod jobs;
mod record;
mod results;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use rusqlite::Connection;

pub use audit::{Audit, Contents};
pub use checkpoints::LedgerId;
pub use checksum::{Checksum, checksum, digest};
pub use entry::{Entry, Key, Kind, Provenance};
pub use error::Error;
use error::Fault;
use file::Access;
pub use job::{Crew, Job, JobState, JobWorker};
pub use jobs::{JobRow, Lease};
pub use record::{UnitRecord, Witness};
pub use results::Imported;
use results::Uses;
use writer::Writer;

const MAX_IDLE_READERS: usize = 8;

pub struct Store {
    path: PathBuf,
    access: Access,
    idle_readers: Mutex<Vec<Connection>>,
    uses: Arc<Uses>,
    writer: Writer,
}

impl Store {
    /// Opens the cache at `path`, or creates it and its folder. One that cannot be written still
    /// serves what it holds.
    pub fn open(path: &Path, max_size: u64) -> Result<Self, Error> {
        let open = || {
            // SQLite gives a meaning to some relative names, such as ":memory:".
            let path = std::path::absolute(path)?;
            let uses = Arc::new(Uses::default());
            let (access, connection, refusal) = match file::open(&path) {
                Ok(connection) => (Access::Shared, connection, None),
                Err(fault @ Fault::Unwritable(_)) => {
                    let access = Access::without_writing(&path)?;
                    tracing::warn!("{}; nothing will be stored", fault.clone().at(&path));
                    (access, access.reader(&path)?, Some(fault))
                }
                Err(fault) => return Err(fault),
            };
            let writer = Writer::start(connection, refusal, uses.clone(), max_size)?;
            let idle_readers = Mutex::new(vec![access.reader(&path)?]);
            Ok(Self { path, access, idle_readers, uses, writer })
        };
        open().map_err(|fault: Fault| fault.at(path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Finishes the queued writes. The last connection to close folds the log into the file.
    pub async fn close(&self) {
        self.idle_readers().clear();
        self.writer.close().await;
    }

    fn idle_readers(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle_readers.lock().expect("nothing panics under the lock")
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        let read = || {
            let idle = self.idle_readers().pop();
            let connection = idle.map_or_else(|| self.access.reader(&self.path), Ok)?;
            let outcome = query(&connection);
            let mut idle = self.idle_readers();
            if idle.len() < MAX_IDLE_READERS {
                idle.push(connection);
            }
            Ok(outcome?)
        };
        read().map_err(|fault: Fault| fault.at(&self.path))
    }

    async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let written = self.writer.write(|connection| Ok(change(connection)?));
        written.await.map_err(|fault| fault.at(&self.path))
    }
}
