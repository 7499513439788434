//! The cache: all the SQL. On a local disk, several processes may share one file.
//!
//! Reads are synchronous, and never wait for a write. Writes are asynchronous, and `writing`
//! says when they end.

mod connections;
mod error;
mod file;
mod location;
mod operations;
mod sorter;
mod tables;
mod writing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::Connection;
use tokio::sync::Semaphore;

use self::connections::readers::Readers;
use self::connections::rescue::FileWatch;
use self::connections::writer::{OpenFile, Writer};
use self::error::Fault;
use self::file::open::Access;
use self::file::sharing::{Claim, Sharing};
use self::tables::uses::Uses;
pub use file::open::is_backup;
pub use location::default_path;
pub use operations::check::{Check, Contents};
pub use operations::import::Imported;
pub use sorter::{Listed, SortError, Sorter};
pub use tables::jobs::{JobRow, Lease};
pub use tables::merge::Adopted;

use super::system::durable;
use super::values::Error;

pub struct Store {
    path: PathBuf,
    readers: Arc<Readers>,
    uses: Arc<Uses>,
    writer: Writer,
    /// A permit for each byte that more deferred writes may hold.
    deferred: Arc<Semaphore>,
}

impl Store {
    /// Opens the cache at `path`, or creates it and its folder. One that cannot be written still
    /// serves what it holds.
    pub fn open(path: &Path, max_size: u64) -> Result<Self, Error> {
        Self::start(path, max_size, open_to_write)
    }

    /// Neither creates the file nor migrates it. Every write fails.
    pub fn open_to_read(path: &Path) -> Result<Self, Error> {
        Self::start(path, u64::MAX, open_to_read)
    }

    fn start(
        path: &Path,
        max_size: u64,
        open: fn(&Path) -> Result<Opened, Fault>,
    ) -> Result<Self, Error> {
        let start = || {
            // SQLite gives a meaning to some relative names, such as "file:cache".
            let path = std::path::absolute(path)?;
            let Opened { access, writable, claim } = open(&path)?;
            let readers = Arc::new(Readers::open(&path, access)?);
            let file = match writable {
                Ok((connection, sharing)) => {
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
            let deferred = Arc::new(Semaphore::new(writing::MAX_DEFERRED_BYTES));
            Ok(Self { path, readers, uses, writer, deferred })
        };
        start().map_err(|fault: Fault| fault.at(path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn failed_writes(&self) -> u64 {
        self.writer.state.failures()
    }

    /// Whether writes have been waiting for some seconds.
    pub fn is_held_up(&self) -> bool {
        self.writer.state.held_up_for().is_some_and(|time| time >= connections::writer::LONG_LOCK)
    }

    /// In bytes, as the limit counts them.
    pub fn size(&self) -> Result<u64, Error> {
        self.read(tables::eviction::size_in_use)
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

    /// Runs long reads off the async threads.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let store = self.clone();
        tokio::task::spawn_blocking(move || read(&store)).await?
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        self.readers.read(query).map_err(|fault| fault.at(&self.path))
    }
}

struct Opened {
    access: Access,
    /// The connection for writing, or why there is none.
    writable: Result<(Connection, Sharing), Fault>,
    claim: Option<Claim>,
}

fn open_to_write(path: &Path) -> Result<Opened, Fault> {
    let sharing = Sharing::of(path);
    let open = || {
        std::fs::create_dir_all(durable::folder_of(path))?;
        let claim = sharing.claim(path)?;
        let connection = file::open::open(path, sharing, None)?;
        Ok(Opened { access: Access::Live(sharing), writable: Ok((connection, sharing)), claim })
    };
    match open() {
        Err(fault @ Fault::Unwritable(_)) => {
            let access = Access::without_writing(path)?;
            tracing::warn!("{}; nothing will be stored", fault.clone().at(path));
            Ok(Opened { access, writable: Err(fault), claim: None })
        }
        opened => opened,
    }
}

fn open_to_read(path: &Path) -> Result<Opened, Fault> {
    let sharing = Sharing::of(path);
    let (access, claim) = match path.exists().then(|| sharing.claim(path)) {
        None => (Access::Absent, None),
        Some(Ok(claim)) => (Access::to_read(path, sharing)?, claim),
        Some(Err(Fault::Unwritable(_))) => (Access::without_writing(path)?, None),
        Some(Err(fault)) => return Err(fault),
    };
    let refusal = Fault::Unwritable("it was opened to be read".to_owned());
    Ok(Opened { access, writable: Err(refusal), claim })
}
