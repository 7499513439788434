//! The `Store` itself: opening it, reading from it and closing it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::Connection;
use tokio::sync::Semaphore;

use super::connections::{FileWatch, LONG_LOCK, OpenFile, Readers, Writer};
use super::error::Fault;
use super::file::{Opened, Writable};
use super::tables::eviction;
use super::tables::uses::Uses;
use crate::server::values::Error;

/// The most that deferred writes may hold. Past it, answers are not stored.
pub const MAX_DEFERRED_BYTES: usize = 64 << 20;

/// An open cache. What can be asked of it is in `operations`.
pub struct Store {
    pub(super) path: PathBuf,
    pub(super) readers: Arc<Readers>,
    pub(super) uses: Arc<Uses>,
    pub(super) writer: Writer,
    /// A permit for each byte that more deferred writes may hold.
    pub(super) deferred: Arc<Semaphore>,
}

impl Store {
    /// Opens the cache at `path`, or creates it and its folder. One that cannot be written still
    /// serves what it holds.
    pub fn open(path: &Path, max_size: u64) -> Result<Self, Error> {
        Self::start(path, max_size, Opened::to_write).map_err(|fault| fault.at(path))
    }

    /// Opens the cache without creating or migrating it. Every write then fails.
    pub fn open_to_read(path: &Path) -> Result<Self, Error> {
        Self::start(path, u64::MAX, Opened::to_read).map_err(|fault| fault.at(path))
    }

    fn start(
        path: &Path,
        max_size: u64,
        open: fn(&Path) -> Result<Opened, Fault>,
    ) -> Result<Self, Fault> {
        // SQLite gives a meaning to some relative names, such as "file:cache".
        let path = std::path::absolute(path)?;
        let Opened { access, writable, claim } = open(&path)?;
        let readers = Arc::new(Readers::open(&path, access)?);
        let file = match writable {
            Ok(Writable { connection, sharing }) => {
                let watch = Some(FileWatch::new(&path, sharing, readers.clone()));
                OpenFile { connection, refusal: None, watch, claim }
            }
            Err(fault) => {
                let connection = access.reader(&path)?;
                OpenFile { connection, refusal: Some(fault), watch: None, claim }
            }
        };
        let uses = Arc::new(Uses::default());
        let writer = Writer::start(file, uses.clone(), max_size)?;
        let deferred = Arc::new(Semaphore::new(MAX_DEFERRED_BYTES));
        Ok(Self { path, readers, uses, writer, deferred })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn failed_writes(&self) -> u64 {
        self.writer.state.failures()
    }

    /// Whether writes have been waiting for some seconds.
    pub fn is_held_up(&self) -> bool {
        self.writer.state.held_up_for().is_some_and(|time| time >= LONG_LOCK)
    }

    /// The bytes in use, which is what the size limit applies to.
    pub fn size(&self) -> Result<u64, Error> {
        self.read(eviction::size_in_use)
    }

    /// Abandons imports, and from now on waits only a moment for another process's lock.
    pub fn begin_closing(&self) {
        self.writer.state.begin_closing();
    }

    /// Finishes the queued writes. The last connection to close folds the log into the file.
    pub async fn close(&self) {
        self.readers.close_idle();
        self.writer.close().await;
    }

    /// Does a long read off the async threads.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let store = self.clone();
        tokio::task::spawn_blocking(move || read(&store)).await?
    }

    /// Does `query` on the caller's thread, with a connection that only reads.
    pub(super) fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        self.readers.read(query).map_err(|fault| fault.at(&self.path))
    }
}
