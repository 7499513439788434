//! Opens the file: makes sure that it is ours and sound, and brings its schema up to date.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::backup::write_copy;
use super::error::Fault;

const APPLICATION_ID: [u8; 4] = *b"NQns";
/// The script at index `i` takes the schema from version `i` to `i + 1`.
const MIGRATIONS: [&str; 2] = [include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];
/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// Every command opens the cache, so only files this small have their structure checked first.
const MAX_BYTES_CHECKED_AT_START: u64 = 8 << 20;

/// Tells a file from another that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity(u64, u64);

impl Identity {
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|it| Self(it.dev(), it.ino()))
    }

    /// Elsewhere an open file cannot lose its name.
    #[cfg(not(unix))]
    pub fn of(_: &Path) -> Option<Self> {
        None
    }

    pub fn of_log(path: &Path) -> Option<Self> {
        Self::of(&companion(path, "-wal"))
    }
}

/// The connection for writing. A file that is refused is left as it was. `old_log` is that of the
/// file that had this name before.
pub fn open(path: &Path, old_log: Option<Identity>) -> Result<Connection, Fault> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
        clear_old_log(folder, path, old_log)?;
    }
    let mut connection = accept(path, OpenFlags::SQLITE_OPEN_CREATE)?;
    if version(&connection)? < MIGRATIONS.len() {
        // The lock keeps writers out, and lets another connection read.
        migrate(&mut connection, || keep_copy(&connect(path, OpenFlags::empty())?, path))?;
    }
    use_write_ahead_log(&connection)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    connection.execute_batch(
        "PRAGMA synchronous = FULL;
         PRAGMA journal_size_limit = 4194304;
         PRAGMA cache_size = -8192;",
    )?;
    Ok(connection)
}

/// A connection that has changed nothing, unless the file is another program's, newer or corrupt.
fn accept(path: &Path, flags: OpenFlags) -> Result<Connection, Fault> {
    let size = inspect_header(path)?;
    let connection = connect(path, flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    version(&connection)?;
    if size <= MAX_BYTES_CHECKED_AT_START {
        let verdict: String =
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(Fault::Corrupt(verdict.replace('\n', " ")));
        }
    }
    Ok(connection)
}

/// The only connection to the file, for as long as it lasts. `Fault::Locked` if any other is open.
pub fn open_alone(path: &Path) -> Result<Connection, Fault> {
    inspect_header(path)?;
    let connection = connect(path, OpenFlags::empty())?;
    connection.busy_timeout(Duration::ZERO)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")?;
    Ok(connection)
}

/// Whether opening the file to write would migrate it.
pub fn is_outdated(connection: &Connection) -> Result<bool, Fault> {
    Ok((1..MIGRATIONS.len()).contains(&version(connection)?))
}

/// Lets a file of any schema be read as one of the newest. It writes nothing to the file.
pub fn read_as_current(connection: &Connection) -> Result<(), Fault> {
    if version(connection)? == 1 {
        connection.execute_batch(
            "PRAGMA temp_store = MEMORY;
             CREATE TEMP TABLE evidence (id, kind, problem, count, checksum, attempts)",
        )?;
    }
    Ok(())
}

/// A migration is one way, so the earlier release gets a copy that it can open, beside `path`.
pub fn keep_copy(source: &Connection, path: &Path) -> Result<(), Fault> {
    let draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    write_copy(source, draft.path())?;
    draft.as_file().sync_all()?;
    let name = |number| with_suffix(path, &format!(".before-migration-{number}"));
    let copy = (1u32..).map(name).find(|name| !name.exists()).expect("some name is free");
    draft.persist_noclobber(&copy).map_err(io::Error::from)?;
    tracing::warn!("migrating the cache; a copy for the earlier release is in {}", copy.display());
    Ok(())
}

/// How to read a cache.
#[derive(Clone, Copy)]
pub enum Access {
    /// The file has been accepted, and other processes may write to it.
    Shared,
    /// The file is sound, but cannot be written or migrated, as in a read-only folder.
    Frozen,
    /// There is no file that can be read, so the cache is empty.
    Absent,
}

impl Access {
    /// For a cache that is not to be changed.
    pub fn to_read(path: &Path) -> Result<Self, Fault> {
        match accept(path, OpenFlags::empty()).and_then(|connection| version(&connection)) {
            Ok(0) => Ok(Self::Absent),
            Ok(_) => Ok(Self::Shared),
            Err(Fault::Unwritable(_)) => Self::without_writing(path),
            Err(fault) => Err(fault),
        }
    }

    /// The best that can be done with a cache that `open` found unwritable.
    pub fn without_writing(path: &Path) -> Result<Self, Fault> {
        match open_frozen(path).map_or(Ok(0), |connection| version(&connection)) {
            Ok(0) | Err(Fault::Unwritable(_)) => Ok(Self::Absent),
            Ok(_) => Ok(Self::Frozen),
            Err(fault) => Err(fault),
        }
    }

    pub fn reader(self, path: &Path) -> Result<Connection, Fault> {
        let connection = match self {
            Self::Shared => connect(path, OpenFlags::empty())?,
            Self::Frozen => open_frozen(path)?,
            Self::Absent => {
                let mut connection = Connection::open_in_memory()?;
                migrate(&mut connection, || Ok(()))?;
                connection
            }
        };
        read_as_current(&connection)?;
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
    let has_log = cfg!(unix) && companion(path, "-wal").metadata().is_ok_and(|it| it.len() > 0);
    let options = if has_log { "vfs=unix-none" } else { "immutable=1" };
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{escaped}?{options}"), flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(connection)
}

/// Whether a file that begins with `header` is a backup that has never served as a cache. One that
/// has would have been given a write-ahead log.
pub fn is_backup(header: &[u8]) -> bool {
    header.get(68..72) == Some(&APPLICATION_ID) && header[18..20] == [1, 1]
}

/// A file that SQLite keeps beside the cache, or beside what the cache is a link to.
pub fn companion(path: &Path, suffix: &str) -> PathBuf {
    let target = fs::read_link(path).ok().and_then(|to| Some(path.parent()?.join(to)));
    with_suffix(target.as_deref().unwrap_or(path), suffix)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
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
        for suffix in ["-shm", "-wal"] {
            // Most often there is none.
            let _ = fs::remove_file(companion(path, suffix));
        }
        if !path.exists() {
            File::options().append(true).create(true).open(path)?;
        }
    }
    Ok(())
}

fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // On macOS a plain sync stops at the drive's own cache.
    connection.pragma_update(None, "fullfsync", true)?;
    Ok(connection)
}

/// Gives the file's size. This is done without SQLite, which may repair a file that it opens.
fn inspect_header(path: &Path) -> Result<u64, Fault> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(0),
        file => file?,
    };
    let mut header = Vec::new();
    (&file).take(100).read_to_end(&mut header)?;
    let is_ours =
        header.starts_with(b"SQLite format 3\0") && header.get(68..72) == Some(&APPLICATION_ID);
    if header.is_empty() || is_ours { Ok(file.metadata()?.len()) } else { Err(Fault::Foreign) }
}

fn version(connection: &Connection) -> Result<usize, Fault> {
    let version: i32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    match version.cast_unsigned() as usize {
        newer if newer > MIGRATIONS.len() => Err(Fault::Newer(newer)),
        known => Ok(known),
    }
}

/// A new file gets its schema before its log, so that its header names it from the first write.
fn migrate(
    connection: &mut Connection,
    keep_copy: impl FnOnce() -> Result<(), Fault>,
) -> Result<(), Fault> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have got here first.
    if is_outdated(&transaction)? {
        keep_copy()?;
    }
    for script in &MIGRATIONS[version(&transaction)?..] {
        transaction.execute_batch(script)?;
    }
    transaction.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(transaction.commit()?)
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
