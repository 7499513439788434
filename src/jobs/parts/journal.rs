//! The file of a running part.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use crate::files::part::{self, Header};
use crate::runs::keep_distinct;
use crate::solver::PlanVersion;
use crate::values::{Error, Reason, UnitRecord};

pub struct Journal {
    path: PathBuf,
    header: Header,
    file: File,
}

impl Journal {
    /// Opens or creates the file, and gives its sound records. A file that is not this very part is
    /// refused and left untouched.
    pub fn open(path: PathBuf, header: Header) -> Result<(Self, Vec<UnitRecord>), Error> {
        let failure = |error| failure(&path, error);
        let old = open_alone(&path).map_err(failure)?;
        let mut records = match old.metadata().map_err(failure)?.len() {
            0 => Vec::new(),
            _ => read_own(&old, &header, &path)?,
        };
        keep_distinct(&mut records);
        // A fresh copy sheds damaged lines, and the rename means that a crash loses none of the rest.
        let rewrite = || {
            let target = fs::canonicalize(&path)?;
            let mut file =
                tempfile::Builder::new().make_in(target.with_file_name(""), open_alone)?;
            file.write_all(&header.to_bytes())?;
            records.chunks(1000).try_for_each(|some| file.write_all(&header.record_bytes(some)))?;
            file.as_file().sync_all()?;
            Ok(file.persist(target)?)
        };
        let file = rewrite().map_err(failure)?;
        Ok((Self { path, header, file }, records))
    }

    pub fn append(&self, records: &[UnitRecord]) -> Result<(), Error> {
        let written = (&self.file).write_all(&self.header.record_bytes(records));
        written.and_then(|()| self.file.sync_data()).map_err(|error| failure(&self.path, error))
    }
}

/// The version of the part that was begun at `path`. Any fault is left for `Journal::open` to name.
pub fn version_begun(path: &Path) -> Option<PlanVersion> {
    // Opening a pipe would wait for its writer.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    PlanVersion::from_number(part::plan_version(BufReader::new(file))?)
}

fn open_alone(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).append(true).create(true).open(path)?;
    // Renaming over a device or a pipe would replace it.
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another process is writing it")),
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

fn read_own(file: &File, header: &Header, path: &Path) -> Result<Vec<UnitRecord>, Error> {
    let path = path.display();
    let refuse = |fault| {
        let message =
            format!("{path} was left as it is: {fault}. Choose another --out, or remove it");
        Reason::InvalidPart.because(message)
    };
    let contents = part::read(BufReader::new(file)).map_err(refuse)?;
    if contents.header != *header {
        return Err(refuse(format!("it holds {}, not this part", contents.header.describe())));
    }
    if let Some(fault) = contents.damage {
        tracing::warn!("{path}: {fault}; damaged records will be computed again");
    }
    Ok(contents.records)
}

fn failure(path: &Path, error: io::Error) -> Error {
    Reason::StorageFailed.because(format!("cannot write {}: {error}", path.display()))
}
