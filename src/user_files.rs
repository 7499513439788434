//! Where a user's files go by default. Machines may share that folder, so each file's name has its host's.

use std::path::PathBuf;

use directories::BaseDirs;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::values::provenance::HOST;

/// None if the user has no home. The variable holds on every system, as it does in the Python package.
pub fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Some(chosen.or_else(|| Some(BaseDirs::new()?.data_local_dir().to_owned()))?.join("nqueens"))
}

/// Where releases before 0.3.0 kept the cache.
pub fn former_cache() -> Option<PathBuf> {
    Some(BaseDirs::new()?.cache_dir().join("nqueens").join("cache.db"))
}

pub fn host() -> String {
    escaped(&HOST)
}

/// As part of a file's name. The Python package does the same with `urllib.parse.quote`.
pub fn escaped(text: &str) -> String {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, UNSAFE).to_string()
}
