//! Tells files apart, whatever their names.

use std::fs::{File, Metadata};
use std::path::Path;

use super::names::companion;

/// Tells a file from another that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    device: u64,
    inode: u64,
}

impl Identity {
    /// None if the file cannot be looked at, and always on a system that is not Unix.
    pub fn of(path: &Path) -> Option<Self> {
        Self::in_metadata(path.metadata().ok()?)
    }

    pub fn of_open(file: &File) -> Option<Self> {
        Self::in_metadata(file.metadata().ok()?)
    }

    /// The identity of the write-ahead log of the cache at `path`.
    pub fn of_log(path: &Path) -> Option<Self> {
        Self::of(&companion(path, "-wal"))
    }

    #[cfg(unix)]
    fn in_metadata(metadata: Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self { device: metadata.dev(), inode: metadata.ino() })
    }

    /// Outside Unix an open file cannot lose its name, so it needs no identity.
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
