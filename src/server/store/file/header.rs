//! Tells what a file is from its first bytes, without SQLite, which may repair a file that it
//! opens.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::Path;

use super::schema::APPLICATION_ID;
use crate::server::store::error::Fault;

const HEADER_BYTES: u64 = 100;
/// Where the header has the format's versions for writing and reading. They are 1 with a rollback
/// journal, and 2 with a write-ahead log.
const FORMAT_VERSIONS_AT: Range<usize> = 18..20;
const APPLICATION_ID_AT: Range<usize> = 68..72;

/// Whether a file that begins with `header` is a backup that has never served as a cache. One that
/// has would have been given a write-ahead log.
pub fn is_backup(header: &[u8]) -> bool {
    is_cache(header) && header[FORMAT_VERSIONS_AT] == [1, 1]
}

/// Whether `path` is a cache that has been opened for writing, which a backup has not.
pub fn has_served(path: &Path) -> bool {
    // Opening a pipe would wait for its writer.
    path.is_file() && header_of(path).is_ok_and(|header| is_cache(&header) && !is_backup(&header))
}

/// Refuses a file that is neither empty nor a cache. It gives the file's size, or 0 if it is
/// absent.
pub fn inspect_header(path: &Path) -> Result<u64, Fault> {
    match header_of(path) {
        Ok(header) if header.is_empty() || is_cache(&header) => Ok(path.metadata()?.len()),
        Ok(_) => Err(Fault::Foreign),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(0),
        Err(error) => Err(error.into()),
    }
}

fn is_cache(header: &[u8]) -> bool {
    header.starts_with(b"SQLite format 3\0")
        && header.get(APPLICATION_ID_AT) == Some(&APPLICATION_ID)
}

fn header_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    File::open(path)?.take(HEADER_BYTES).read_to_end(&mut header)?;
    Ok(header)
}
