//! Where a user's files go by default.
//!
//! On a local disk their names are fixed, since laptops and containers change their host's name.
//! Any other folder may be a home that machines share, so there each name ends with the host's.

use std::path::{Path, PathBuf};

use directories::BaseDirs;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::file_system::is_local;
use crate::server::values::provenance::HOST;

/// The `nqueens` folder in the user's data folder.
pub struct DataFolder {
    pub path: PathBuf,
    /// Whether the folder is on a disk of this machine.
    pub is_local: bool,
}

impl DataFolder {
    /// None if the user has no home. `XDG_DATA_HOME` is obeyed on every system, as it is in the
    /// Python package.
    pub fn find() -> Option<Self> {
        let chosen = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from);
        let usual = || Some(BaseDirs::new()?.data_local_dir().to_owned());
        let path = chosen.filter(|it| it.is_absolute()).or_else(usual)?.join("nqueens");
        Some(Self { is_local: is_local(&path), path })
    }

    /// The default cache.
    pub fn cache(&self) -> PathBuf {
        if self.is_local { self.path.join("cache.db") } else { self.cache_of(&HOST) }
    }

    /// The default cache of `host` on a shared disk, and in release 0.3.0 on any disk.
    pub fn cache_of(&self, host: &str) -> PathBuf {
        self.path.join(format!("cache-{}.db", escaped(host)))
    }

    /// The folder of the tokens that this user's servers leave for their owner.
    pub fn tokens(&self) -> PathBuf {
        if self.is_local { self.path.join("admin-tokens") } else { self.tokens_of(&HOST) }
    }

    /// The folder of the tokens of `host` on a shared disk, and in release 0.3.0 on any disk.
    pub fn tokens_of(&self, host: &str) -> PathBuf {
        self.path.join(format!("admin-tokens-{}", escaped(host)))
    }

    /// The data folder, if `path` is its default cache.
    pub fn with_cache(path: &Path) -> Option<Self> {
        Self::find().filter(|folder| folder.cache() == path)
    }
}

/// Where releases before 0.3.0 kept the cache.
pub fn former_cache() -> Option<PathBuf> {
    Some(BaseDirs::new()?.cache_dir().join("nqueens").join("cache.db"))
}

/// Makes `text` safe as part of a file's name. The Python package does the same with
/// `urllib.parse.quote`.
pub fn escaped(text: &str) -> String {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, UNSAFE).to_string()
}
