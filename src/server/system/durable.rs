//! Makes a file's content and its name outlast a power cut, on every kind of file system.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long a virus scanner may hold a new file.
const SCANNER_TIME: Duration = Duration::from_secs(5);

/// Waits until the file is on the disk. On macOS the standard sync is `F_FULLFSYNC`, which SMB
/// refuses. A plain `fsync` then has to do, as it does for SQLite.
pub fn sync(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    #[cfg(target_os = "macos")]
    let synced = synced.or_else(|_| Ok(rustix::fs::fsync(file)?));
    synced
}

/// Gives a file a new name, in place of any other file that has it.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    while_held_by_a_scanner(|| fs::rename(from, to), cfg!(windows))?;
    // Not every system can sync a folder, and the name has changed all the same.
    let _ = File::open(folder_of(to)).and_then(|folder| sync(&folder));
    Ok(())
}

/// The folder that holds `path`, which is "." for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where the next content of `path` is written before it takes that name. The name is always the
/// same, so the draft that a killed process has left is replaced by the next one.
pub fn draft_of(path: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    name.push(".nqueens-draft");
    path.with_file_name(name)
}

/// Removes a file. It is no error if the file is not there.
pub fn remove(path: &Path) -> io::Result<()> {
    match while_held_by_a_scanner(|| fs::remove_file(path), cfg!(windows)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

/// Tries `change` again while it fails as it does on Windows when another program has the file
/// open.
fn while_held_by_a_scanner(
    mut change: impl FnMut() -> io::Result<()>,
    is_windows: bool,
) -> io::Result<()> {
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let began = Instant::now();
    loop {
        let outcome = change();
        let code = outcome.as_ref().err().and_then(io::Error::raw_os_error);
        let is_held = matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION));
        if !(is_windows && is_held && began.elapsed() < SCANNER_TIME) {
            return outcome;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[cfg(test)]
#[test]
fn only_a_held_file_on_windows_is_tried_again() {
    for (code, is_windows, succeeds) in [(32, true, true), (2, true, false), (32, false, false)] {
        let mut failures = (0..2).map(|_| io::Error::from_raw_os_error(code));
        let outcome = while_held_by_a_scanner(|| failures.next().map_or(Ok(()), Err), is_windows);
        assert_eq!(outcome.is_ok(), succeeds, "{code}");
    }
}
