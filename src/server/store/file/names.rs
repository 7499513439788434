//! Names the files that are kept beside a cache.

use std::fs;
use std::path::{Path, PathBuf};

/// The cache's name with `suffix` added. If the cache is a link, the name of its target is used.
pub fn companion(path: &Path, suffix: &str) -> PathBuf {
    let target = fs::read_link(path).ok().and_then(|to| Some(path.parent()?.join(to)));
    with_suffix(target.as_deref().unwrap_or(path), suffix)
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
