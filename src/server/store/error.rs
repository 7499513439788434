//! What can go wrong with the cache's file.

use std::path::Path;

use rusqlite::ErrorCode;

use crate::server::values::{Error, Reason};

/// A failure of the cache. Each message is written to follow the words "the cache PATH".
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("is not an nqueens cache. Choose another file with --cache, or move this one away")]
    Foreign,
    #[error(
        "was written by a newer nqueens (schema version {0}). \
         Upgrade, or choose another file with --cache"
    )]
    Newer(usize),
    #[error("is corrupt ({0}). Move it away or delete it, and a new one will be made")]
    Corrupt(String),
    #[error("cannot be written: {0}")]
    Unwritable(String),
    #[error("is locked by another process, which may be importing or suspended")]
    Locked,
    #[error(
        "is on a shared disk, where one process at a time may use it, and one on {host} does. \
         Call that one with --server, or choose a file on a local disk with --cache"
    )]
    InUse { host: String },
    #[error(
        "is on a file system that has no locks, which SQLite needs. \
         Choose a file on a local disk with --cache"
    )]
    NoLocks,
    #[error(
        "is on a network drive, where another machine could corrupt it. \
         Choose a file on a local disk with --cache"
    )]
    NetworkDrive,
    #[error(
        "has {0} rows that fail their checksums. \
         Take the others with `nqueens cache adopt`, and then move it away"
    )]
    DamagedRows(usize),
    #[error("cannot be used: {0}")]
    Unusable(String),
}

impl Fault {
    /// The error for callers, which names the cache at `path`.
    pub(super) fn at(self, path: &Path) -> Error {
        Reason::StorageFailed.because(format!("the cache {} {self}", path.display()))
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Corrupt(error.to_string())
            }
            Some(
                ErrorCode::ReadOnly
                | ErrorCode::DiskFull
                | ErrorCode::CannotOpen
                | ErrorCode::SystemIoFailure,
            ) => Self::Unwritable(error.to_string()),
            Some(ErrorCode::DatabaseBusy) => Self::Locked,
            _ => Self::Unusable(error.to_string()),
        }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::*;
        match error.kind() {
            PermissionDenied | ReadOnlyFilesystem | StorageFull | QuotaExceeded => {
                Self::Unwritable(error.to_string())
            }
            _ => Self::Unusable(error.to_string()),
        }
    }
}
