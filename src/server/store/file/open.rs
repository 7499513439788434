//! Opens the file for writing, once it is known to be a sound cache.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::connect::{BUSY_TIMEOUT, connect};
use super::copy::keep_copy;
use super::header::inspect_header;
use super::identity::Identity;
use super::log::{clear_old_log, has_commits_in_log, leave_log_at_close};
use super::schema;
use super::sharing::Sharing;
use crate::server::store::error::Fault;
use crate::server::system::durable;

/// Every command opens the cache, so only files this small have their structure checked first.
const MAX_BYTES_CHECKED_AT_START: u64 = 8 << 20;

/// The connection for writing. The file is created or migrated if need be, and one that is refused
/// is left as it was.
///
/// `old_log` is the log of the file that had this name before, if the caller had that one open.
pub fn open(path: &Path, sharing: Sharing, old_log: Option<Identity>) -> Result<Connection, Fault> {
    let folder = durable::folder_of(path);
    fs::create_dir_all(folder)?;
    clear_old_log(folder, path, old_log)?;
    let mut connection = accept(path, sharing, OpenFlags::SQLITE_OPEN_CREATE)?;
    if schema::version(&connection)? < schema::NEWEST {
        // The migration's lock keeps writers out, but lets a second connection read for the copy.
        let copy = || keep_copy(&connect(path, sharing, OpenFlags::empty())?, path);
        schema::migrate(&mut connection, copy)?;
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

/// Connects without changing anything, and refuses a file that is another program's, newer or
/// corrupt.
pub fn accept(path: &Path, sharing: Sharing, flags: OpenFlags) -> Result<Connection, Fault> {
    let size = inspect_header(path)?;
    let connection = connect(path, sharing, flags)?;
    leave_log_at_close(&connection, true)?;
    schema::version(&connection)?;
    if size <= MAX_BYTES_CHECKED_AT_START {
        check_structure(&connection, "quick_check(1)")?;
    }
    Ok(connection)
}

/// Opens the only connection to the file, and checks the whole structure. It fails with
/// `Fault::Locked` if any other is open, and keeps others out until it closes. The file stays as it
/// was until something is written.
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

/// Runs the check that `pragma` names. Unless it is asked to check, SQLite reads a damaged page
/// without complaint.
fn check_structure(connection: &Connection, pragma: &str) -> Result<(), Fault> {
    match connection.query_row(&format!("PRAGMA {pragma}"), [], |row| row.get::<_, String>(0)) {
        Ok(verdict) if verdict == "ok" => Ok(()),
        Ok(verdict) => Err(Fault::Corrupt(verdict.replace('\n', " "))),
        // A check writes nothing, so no disk is full. SQLite also says "full" for a page's number
        // that is past its maximum.
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DiskFull) => {
            Err(Fault::Corrupt("a page's number is impossible".to_owned()))
        }
        Err(error) => Err(error.into()),
    }
}

/// Turns the write-ahead log on. SQLite does not wait for the lock that this needs, so it is tried
/// again until the usual timeout.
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
