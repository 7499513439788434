//! Opens the file, once it is sure that it is ours and sound.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::schema::{self, APPLICATION_ID};
use super::sharing::Sharing;
use crate::server::store::error::Fault;
use crate::server::system::durable;

/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// After a wait of this length, it is worth asking whether the file system has locks at all.
const SHORT_WAIT: Duration = Duration::from_millis(200);
/// Every command opens the cache, so only files this small have their structure checked first.
const MAX_BYTES_CHECKED_AT_START: u64 = 8 << 20;

/// Tells a file from another that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity(u64, u64);

impl Identity {
    pub fn of(path: &Path) -> Option<Self> {
        Self::in_metadata(path.metadata().ok()?)
    }

    pub fn of_open(file: &File) -> Option<Self> {
        Self::in_metadata(file.metadata().ok()?)
    }

    pub fn of_log(path: &Path) -> Option<Self> {
        Self::of(&companion(path, "-wal"))
    }

    #[cfg(unix)]
    fn in_metadata(metadata: Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self(metadata.dev(), metadata.ino()))
    }

    /// Elsewhere an open file cannot lose its name.
    #[cfg(not(unix))]
    fn in_metadata(_: Metadata) -> Option<Self> {
        None
    }
}

/// Whether both are names of one file that exists.
pub fn is_same(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|it| it == first))
        || Identity::of(first).is_some_and(|first| Identity::of(second) == Some(first))
}

/// The connection for writing. A file that is refused is left as it was. `old_log` is that of the
/// file that had this name before.
pub fn open(path: &Path, sharing: Sharing, old_log: Option<Identity>) -> Result<Connection, Fault> {
    let folder = durable::folder_of(path);
    fs::create_dir_all(folder)?;
    clear_old_log(folder, path, old_log)?;
    let mut connection = accept(path, sharing, OpenFlags::SQLITE_OPEN_CREATE)?;
    if schema::version(&connection)? < schema::NEWEST {
        // The lock keeps writers out, and lets another connection read.
        let keep_copy = || schema::keep_copy(&connect(path, sharing, OpenFlags::empty())?, path);
        schema::migrate(&mut connection, keep_copy)?;
    }
    use_write_ahead_log(&connection)?;
    leave_log_at_close(&connection, false)?;
    connection.execute_batch(
        "PRAGMA synchronous = FULL;
         PRAGMA journal_size_limit = 4194304;
         PRAGMA cache_size = -8192;",
    )?;
    Ok(connection)
}

/// A connection that has changed nothing, unless the file is another program's, newer or corrupt.
fn accept(path: &Path, sharing: Sharing, flags: OpenFlags) -> Result<Connection, Fault> {
    let size = inspect_header(path)?;
    let connection = connect(path, sharing, flags)?;
    leave_log_at_close(&connection, true)?;
    schema::version(&connection)?;
    if size <= MAX_BYTES_CHECKED_AT_START {
        check_structure(&connection, "quick_check(1)")?;
    }
    Ok(connection)
}

/// The only connection to the file, for as long as it lasts, with the whole structure checked.
/// `Fault::Locked` if any other is open. The file stays as it was until something is written.
pub fn open_alone(path: &Path) -> Result<Connection, Fault> {
    inspect_header(path)?;
    let has_commits_in_log = has_commits_in_log(path);
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(Duration::ZERO)?;
    leave_log_at_close(&connection, has_commits_in_log)?;
    connection.execute_batch(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA fullfsync = ON; BEGIN EXCLUSIVE; COMMIT",
    )?;
    schema::version(&connection)?;
    check_structure(&connection, "integrity_check(1)")?;
    Ok(connection)
}

/// SQLite reads a damaged page without complaint, unless it is asked to check.
fn check_structure(connection: &Connection, pragma: &str) -> Result<(), Fault> {
    match connection.query_row(&format!("PRAGMA {pragma}"), [], |row| row.get::<_, String>(0)) {
        Ok(verdict) if verdict == "ok" => Ok(()),
        Ok(verdict) => Err(Fault::Corrupt(verdict.replace('\n', " "))),
        // A check writes nothing. SQLite says "full" for a page's number that is past its maximum.
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DiskFull) => {
            Err(Fault::Corrupt("a page's number is impossible".to_owned()))
        }
        Err(error) => Err(error.into()),
    }
}

/// Otherwise the last connection to close folds the log into the file, and deletes it.
pub fn leave_log_at_close(connection: &Connection, leaves: bool) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leaves).map(drop)
}

/// How to read a cache.
#[derive(Clone, Copy)]
pub enum Access {
    /// The file has been accepted, and other connections may write to it.
    Live(Sharing),
    /// The file is sound, but cannot be written or migrated, as in a read-only folder.
    Frozen,
    /// There is no file that can be read, so the cache is empty.
    Absent,
}

impl Access {
    /// For a cache that is not to be changed.
    pub fn to_read(path: &Path, sharing: Sharing) -> Result<Self, Fault> {
        match accept(path, sharing, OpenFlags::empty()).and_then(|it| schema::version(&it)) {
            Ok(0) => Ok(Self::Absent),
            Ok(_) => Ok(Self::Live(sharing)),
            Err(Fault::Unwritable(_)) => Self::without_writing(path),
            Err(fault) => Err(fault),
        }
    }

    /// The best that can be done with a cache that `open` found unwritable.
    pub fn without_writing(path: &Path) -> Result<Self, Fault> {
        match open_frozen(path).map_or(Ok(0), |connection| schema::version(&connection)) {
            Ok(0) | Err(Fault::Unwritable(_)) => Ok(Self::Absent),
            Ok(_) => Ok(Self::Frozen),
            Err(fault) => Err(fault),
        }
    }

    pub fn reader(self, path: &Path) -> Result<Connection, Fault> {
        let connection = match self {
            Self::Live(sharing) => {
                let connection = connect(path, sharing, OpenFlags::empty())?;
                // Only the writer knows whether the log is still this process's.
                leave_log_at_close(&connection, sharing == Sharing::OneProcess)?;
                connection
            }
            Self::Frozen => open_frozen(path)?,
            Self::Absent => {
                let mut connection = Connection::open_in_memory()?;
                schema::migrate(&mut connection, || Ok(()))?;
                connection
            }
        };
        schema::read_as_current(&connection)?;
        connection.execute_batch("PRAGMA query_only = ON; PRAGMA cache_size = -4096")?;
        Ok(connection)
    }
}

/// Reads the file as it is now, with no lock and no write.
fn open_frozen(path: &Path) -> rusqlite::Result<Connection> {
    let escaped = path.as_os_str().as_encoded_bytes().iter();
    let escaped: String = escaped.map(|byte| format!("%{byte:02x}")).collect();
    // `immutable` would ignore the commits that a killed process has left in the log. With these
    // settings SQLite indexes the log in its own memory.
    let options =
        if cfg!(unix) && has_commits_in_log(path) { "vfs=unix-none" } else { "immutable=1" };
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{escaped}?{options}"), flags)?;
    leave_log_at_close(&connection, true)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(connection)
}

fn has_commits_in_log(path: &Path) -> bool {
    companion(path, "-wal").metadata().is_ok_and(|it| it.len() > 0)
}

/// Whether a file that begins with `header` is a backup that has never served as a cache. One that
/// has would have been given a write-ahead log.
pub fn is_backup(header: &[u8]) -> bool {
    is_cache(header) && header[18..20] == [1, 1]
}

/// Whether `path` is a cache, and no mere backup.
pub fn has_served(path: &Path) -> bool {
    // Opening a pipe would wait for its writer.
    path.is_file() && header_of(path).is_ok_and(|header| is_cache(&header) && !is_backup(&header))
}

fn is_cache(header: &[u8]) -> bool {
    header.starts_with(b"SQLite format 3\0") && header.get(68..72) == Some(&APPLICATION_ID)
}

fn header_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    File::open(path)?.take(100).read_to_end(&mut header)?;
    Ok(header)
}

/// Gives the file's size. This is done without SQLite, which may repair a file that it opens.
fn inspect_header(path: &Path) -> Result<u64, Fault> {
    match header_of(path) {
        Ok(header) if header.is_empty() || is_cache(&header) => Ok(path.metadata()?.len()),
        Ok(_) => Err(Fault::Foreign),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(0),
        Err(error) => Err(error.into()),
    }
}

/// A file that is kept beside the cache, or beside what the cache is a link to.
pub fn companion(path: &Path, suffix: &str) -> PathBuf {
    let target = fs::read_link(path).ok().and_then(|to| Some(path.parent()?.join(to)));
    with_suffix(target.as_deref().unwrap_or(path), suffix)
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Removes the write-ahead log and its index.
pub fn remove_log(path: &Path) -> io::Result<()> {
    ["-shm", "-wal"].into_iter().try_for_each(|suffix| durable::remove(&companion(path, suffix)))
}

/// A process may still be writing the log of a cache that was deleted or replaced, and SQLite would
/// take it for that of the new file.
fn clear_old_log(folder: &Path, path: &Path, old_log: Option<Identity>) -> io::Result<()> {
    let is_old = || !path.exists() || old_log.is_some() && Identity::of_log(path) == old_log;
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

fn connect(path: &Path, sharing: Sharing, flags: OpenFlags) -> Result<Connection, Fault> {
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = match sharing {
        Sharing::AmongProcesses => Connection::open_with_flags(path, flags)?,
        // It locks other processes out, and keeps the log's index on the heap, for all connections.
        Sharing::OneProcess => Connection::open_with_flags_and_vfs(path, flags, "unix-excl")?,
    };
    connection.busy_timeout(SHORT_WAIT)?;
    if matches!(schema::version(&connection), Err(Fault::Locked)) && lacks_locks(path) {
        return Err(Fault::NoLocks);
    }
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // On macOS a plain sync stops at the drive's own cache.
    connection.pragma_update(None, "fullfsync", true)?;
    Ok(connection)
}

/// SQLite reports a file system without locks as it does a lock that another process holds. But no other
/// process holds one on a file that has just been made.
fn lacks_locks(path: &Path) -> bool {
    let probe = || -> Result<usize, Fault> {
        let new = tempfile::NamedTempFile::new_in(durable::folder_of(path))?;
        let connection = Connection::open(new.path())?;
        connection.busy_timeout(Duration::ZERO)?;
        schema::version(&connection)
    };
    matches!(probe(), Err(Fault::Locked))
}

/// SQLite does not wait for the lock that this change needs, so it is tried until it succeeds.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let began = Instant::now();
    loop {
        let result = connection.pragma_update(None, "journal_mode", "WAL");
        match result.as_ref().err().and_then(rusqlite::Error::sqlite_error_code) {
            Some(ErrorCode::DatabaseBusy) if began.elapsed() < BUSY_TIMEOUT => {
                std::thread::sleep(Duration::from_millis(5));
            }
            // A read-only file still serves what it holds.
            Some(ErrorCode::ReadOnly) => return Ok(()),
            _ => return result,
        }
    }
}
