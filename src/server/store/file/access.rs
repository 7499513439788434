//! Decides how a cache can be read, and makes the connections for that.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::connect::{connect, connect_frozen};
use super::log::leave_log_at_close;
use super::open::accept;
use super::schema;
use super::sharing::Sharing;
use crate::server::store::error::Fault;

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
    /// The access to a cache that must be neither created nor migrated.
    pub fn to_read(path: &Path, sharing: Sharing) -> Result<Self, Fault> {
        let accepted = accept(path, sharing, OpenFlags::empty());
        match accepted.and_then(|connection| schema::version(&connection)) {
            Ok(0) => Ok(Self::Absent),
            Ok(_) => Ok(Self::Live(sharing)),
            Err(Fault::Unwritable(_)) => Self::without_writing(path),
            Err(fault) => Err(fault),
        }
    }

    /// The best access to a cache that has proved unwritable.
    pub fn without_writing(path: &Path) -> Result<Self, Fault> {
        let version = connect_frozen(path).map_or(Ok(0), |connection| schema::version(&connection));
        match version {
            Ok(0) | Err(Fault::Unwritable(_)) => Ok(Self::Absent),
            Ok(_) => Ok(Self::Frozen),
            Err(fault) => Err(fault),
        }
    }

    /// A new connection that only reads, and sees the newest schema whatever the file has.
    pub fn reader(self, path: &Path) -> Result<Connection, Fault> {
        let connection = match self {
            Self::Live(sharing) => {
                let connection = connect(path, sharing, OpenFlags::empty())?;
                // Only the writer knows whether the log is still this process's.
                leave_log_at_close(&connection, sharing == Sharing::OneProcess)?;
                connection
            }
            Self::Frozen => connect_frozen(path)?,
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
