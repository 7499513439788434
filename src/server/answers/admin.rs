//! Inspects the cache, and carries its results to another.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};
use std::ops::ControlFlow;
use std::sync::Arc;

use bytes::Bytes;
use futures::{Stream, StreamExt};
use tokio::sync::{Semaphore, mpsc};
use tokio::task::spawn_blocking;

use crate::board::Matrix;
use crate::server::files::export::{self, refusal};
use crate::server::store::{CacheContents, Check, Imported, Store};
use crate::server::values::{Error, Key, Reason};

const CHUNK_BYTES: usize = 1 << 20;
/// The largest import, as a multiple of the cache's limit. An export is up to about three times the
/// size of its cache.
const MAX_IMPORT_IN_CACHE_SIZES: u64 = 4;
/// An import of this many bytes is allowed however small the cache is.
const LEAST_IMPORT_LIMIT: u64 = 1 << 30;
/// How many reads of the whole cache may go on at once.
const MAX_SCANS: usize = 2;

/// The operations on the cache as a whole.
pub struct CacheAdmin {
    store: Arc<Store>,
    /// The cache's limit, in bytes.
    pub max_size: u64,
    /// Reads of the whole cache take turns, and leave the blocking threads to everything else.
    scans: Arc<Semaphore>,
}

impl CacheAdmin {
    pub fn new(store: &Arc<Store>, max_size: u64) -> Self {
        Self { store: store.clone(), max_size, scans: Arc::new(Semaphore::new(MAX_SCANS)) }
    }

    pub async fn contents(&self) -> Result<CacheContents, Error> {
        self.scan(Store::contents).await
    }

    pub async fn check(&self) -> Result<Check, Error> {
        self.scan(Store::check).await
    }

    /// Reads the whole cache when its turn comes. Such a read cannot be stopped, so it keeps its
    /// turn even if its caller leaves.
    async fn scan<T: Send + 'static>(
        &self,
        read: fn(&Store) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let turn = self.scans.clone().acquire_owned().await.expect("it is never closed");
        let read_in_turn = move |store: &Store| {
            let _turn = turn;
            read(store)
        };
        self.store.blocking(read_in_turn).await
    }

    /// Sends a snapshot of every undisputed result.
    pub async fn export(&self, chunks: &mpsc::Sender<Bytes>) -> Result<(), Error> {
        send(self.scan(write_export).await?, chunks).await
    }

    /// Sends a snapshot of the whole file.
    pub async fn back_up(&self, chunks: &mpsc::Sender<Bytes>) -> Result<(), Error> {
        send(self.scan(write_backup).await?, chunks).await
    }

    /// Adds all the results of an export, or none. It goes through a temporary file, so that a slow
    /// sender never holds the cache's lock.
    pub async fn import(
        &self,
        mut chunks: impl Stream<Item = Result<Bytes, Error>> + Unpin,
    ) -> Result<Imported, Error> {
        let limit = self.max_size.saturating_mul(MAX_IMPORT_IN_CACHE_SIZES);
        let limit = limit.max(LEAST_IMPORT_LIMIT);
        let mut file = tempfile::tempfile().map_err(spool_failure)?;
        let mut size = 0;
        while let Some(chunk) = chunks.next().await.transpose()? {
            size += chunk.len() as u64;
            if size > limit {
                return Err(refusal(format!("it is over {limit} bytes; raise --max-cache-size")));
            }
            let written = spawn_blocking(move || file.write_all(&chunk).map(|()| file));
            file = written.await?.map_err(spool_failure)?;
        }
        file.rewind().map_err(spool_failure)?;
        let imported = self.store.import(export::Results::open(BufReader::new(file))?).await?;
        if imported.conflict_count > 0 { Err(conflict_report(&imported)) } else { Ok(imported) }
    }
}

/// Sends a temporary file in chunks. A snapshot goes through such a file, because holding it open
/// for a slow reader would make the cache's log grow.
async fn send(file: File, chunks: &mpsc::Sender<Bytes>) -> Result<(), Error> {
    let file = Arc::new(file);
    loop {
        let file = file.clone();
        let chunk = spawn_blocking(move || read_chunk(&file)).await?.map_err(spool_failure)?;
        if chunk.is_empty() {
            return Ok(());
        }
        chunks.send(chunk.into()).await?;
    }
}

fn write_backup(store: &Store) -> Result<File, Error> {
    let file = tempfile::NamedTempFile::new().map_err(spool_failure)?;
    store.back_up(file.path())?;
    Ok(file.into_file())
}

fn write_export(store: &Store) -> Result<File, Error> {
    let mut file = tempfile::tempfile().map_err(spool_failure)?;
    let mut writer = export::Writer::start();
    let mut written = Ok(());
    store.scan(|key, entry| {
        match entry.rival {
            None => writer.add(key, entry),
            Some(_) => tracing::warn!("a count that is in conflict was not exported"),
        }
        if writer.bytes.len() >= CHUNK_BYTES {
            written = file.write_all(&std::mem::take(&mut writer.bytes));
        }
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    written.map_err(spool_failure)?;
    writer.end();
    file.write_all(&writer.bytes).map_err(spool_failure)?;
    file.rewind().map_err(spool_failure)?;
    Ok(file)
}

/// The next chunk, which is empty at the end of the file.
fn read_chunk(file: &File) -> io::Result<Vec<u8>> {
    let mut chunk = Vec::new();
    io::copy(&mut io::Read::take(file, CHUNK_BYTES as u64), &mut chunk)?;
    Ok(chunk)
}

/// The error for a temporary file that cannot be made, written or read.
fn spool_failure(error: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Reason::StorageFailed
        .because(format!("a temporary file in {} failed: {error}", folder.display()))
}

fn conflict_report(imported: &Imported) -> Error {
    let mut message = format!(
        "nothing was imported, because {} of the export's results conflict with the cache",
        imported.conflict_count
    );
    for conflict in &imported.conflicts {
        let board = describe_board(&conflict.key);
        let kind = conflict.key.kind.name();
        let ours = conflict.ours;
        let theirs = conflict.theirs;
        message += &format!("; {kind} of {board}: the cache has {ours} and the export {theirs}");
    }
    Reason::ImportConflict.because(message)
}

fn describe_board(key: &Key) -> String {
    match Matrix::from_bytes(&key.problem) {
        Some(matrix) if matrix.is_full() => format!("n = {}", matrix.n()),
        Some(matrix) => {
            format!("n = {} with {} open squares", matrix.n(), matrix.squares().count())
        }
        None => "a large board".to_owned(),
    }
}
