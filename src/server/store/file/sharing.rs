//! Decides whether several processes may have a cache open at once.

use std::path::Path;

use super::claim::Claim;
use crate::server::store::error::Fault;
use crate::server::system::file_system::is_local;
use crate::server::system::user_files::DataFolder;

/// Who may have a cache open at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Any process of this machine may, and SQLite keeps them in order.
    AmongProcesses,
    /// Only the process that holds the `Claim` may, since other machines can reach the file.
    OneProcess,
}

impl Sharing {
    /// A cache on a shared disk has one process at a time. The default cache is the exception:
    /// there it has the host's name, so no other machine opens it.
    pub fn of(path: &Path) -> Self {
        if is_local(path) || DataFolder::with_cache(path).is_some() {
            Self::AmongProcesses
        } else {
            Self::OneProcess
        }
    }

    /// Takes what this process must hold for as long as it has the cache open.
    pub fn claim(self, cache: &Path) -> Result<Option<Claim>, Fault> {
        (self == Self::OneProcess).then(|| Claim::take(cache)).transpose()
    }
}
