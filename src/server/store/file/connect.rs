//! Makes bare connections to the file, with the kind of locking that suits it.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use super::log::{has_commits_in_log, leave_log_at_close};
use super::schema;
use super::sharing::Sharing;
use crate::server::store::error::Fault;
use crate::server::system::durable;

/// How long to wait for another process's write.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// After a wait of this length, it is worth asking whether the file system has locks at all.
const SHORT_WAIT: Duration = Duration::from_millis(200);

/// A connection that may read and write. It fails if the file system has no locks.
pub fn connect(path: &Path, sharing: Sharing, flags: OpenFlags) -> Result<Connection, Fault> {
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = match sharing {
        Sharing::AmongProcesses => Connection::open_with_flags(path, flags)?,
        // This VFS locks other processes out, and keeps the log's index on the heap, where all the
        // connections of this process share it.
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

/// Whether the file system has no locks. SQLite reports that as it does a lock that another process
/// holds, so this tries a new file, which no other process can have locked.
fn lacks_locks(path: &Path) -> bool {
    let probe = || -> Result<usize, Fault> {
        let new = tempfile::NamedTempFile::new_in(durable::folder_of(path))?;
        let connection = Connection::open(new.path())?;
        connection.busy_timeout(Duration::ZERO)?;
        schema::version(&connection)
    };
    matches!(probe(), Err(Fault::Locked))
}

/// A connection that reads the file as it is now. It takes no lock and writes nothing.
pub fn connect_frozen(path: &Path) -> rusqlite::Result<Connection> {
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
