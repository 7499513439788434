//! Creates and replaces a part's file, so that it has one writer and is never seen half made.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use crate::server::files::part::Header;
use crate::server::system::durable;

/// The next content of a part's file, under a name that no pattern such as `*.part` matches.
pub struct Draft {
    pub file: File,
    /// Dropping it removes the draft.
    name: TempPath,
}

impl Draft {
    pub fn begin(target: &Path) -> io::Result<Self> {
        let path = durable::draft_of(target);
        let file = open_alone(&path, File::options().read(true).write(true).create(true))?;
        let name = TempPath::try_from_path(path)?;
        // A killed process may have left one.
        file.set_len(0)?;
        Ok(Self { file, name })
    }
}

/// Opens a part's file for its one writer. A new file appears with its header, so that a part that
/// is killed or cannot write leaves no empty one.
pub fn open_or_create(path: &Path, header: &Header) -> io::Result<File> {
    if path.symlink_metadata().is_err() {
        let Draft { mut file, mut name } = Draft::begin(path)?;
        // Another process may have had the draft a moment ago.
        if !path.exists() {
            file.write_all(&header.to_bytes())?;
            durable::sync(&file)?;
            durable::rename(&name, path)?;
            name.disable_cleanup(true);
            return Ok(file);
        }
    }
    open_to_append(path)
}

/// Gives `draft` the name `target`. Whether or not that fails, `file` is then the one with this
/// name.
pub fn replace(file: &mut File, draft: Draft, target: &Path) -> io::Result<()> {
    let Draft { file: new, mut name } = draft;
    durable::sync(&new)?;
    // Windows may not replace an open file, and elsewhere the lock must last until it is gone.
    let old = cfg!(unix).then_some(std::mem::replace(file, new));
    let renamed = durable::rename(&name, target);
    name.disable_cleanup(renamed.is_ok());
    if renamed.is_err() {
        *file = old.map_or_else(|| open_to_append(target), Ok)?;
    }
    renamed
}

fn open_to_append(path: &Path) -> io::Result<File> {
    open_alone(path, File::options().read(true).append(true).create(true))
}

/// Opens a regular file in a way that keeps other writers out, and lets readers such as `status`
/// in.
fn open_alone(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = open_unless_taken(options, path)?;
    let file = file.ok_or_else(|| io::Error::other("another process is writing it"))?;
    // Renaming over a device or a pipe would replace it.
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(file)
}

/// Opens and locks the file. None if another process has the lock.
#[cfg(unix)]
fn open_unless_taken(options: &mut OpenOptions, path: &Path) -> io::Result<Option<File>> {
    let file = options.open(path)?;
    match file.try_lock() {
        Err(std::fs::TryLockError::WouldBlock) => Ok(None),
        // Any other error is from a network file system that has no locks.
        _ => Ok(Some(file)),
    }
}

/// Opens the file and shares it with no writer, since a lock on Windows would keep readers out too.
/// None if another process is writing it.
#[cfg(windows)]
fn open_unless_taken(options: &mut OpenOptions, path: &Path) -> io::Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    match options.share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}
