//! The file of a part that is being computed. New records are appended to it, and it is rewritten
//! whenever it has gathered too many outdated lines.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::writing::{Draft, open_or_create, replace};
use crate::server::files::part::{self, Header};
use crate::server::runs::keep_distinct;
use crate::server::system::durable;
use crate::server::values::{Error, Reason, Saved, UnitRecord};
use crate::solver::PlanVersion;

/// Outdated lines of partial runs may take this many bytes, or as many as all other lines.
const MIN_OUTDATED_BYTES: u64 = 16 << 10;

/// A part's file, which no other process can write while this exists.
pub struct Journal {
    path: PathBuf,
    header: Header,
    file: File,
    /// The bytes in its lines of partial runs, of which only the last line counts.
    partial_bytes: u64,
}

/// A journal that has just been opened.
pub struct Opened {
    pub journal: Journal,
    /// What is sound in its file.
    pub saved: Saved,
}

impl Journal {
    /// Opens or creates the file. A file that is not this very part is refused and left untouched.
    pub fn open(path: PathBuf, header: Header) -> Result<Opened, Error> {
        let file = open_or_create(&path, &header).map_err(|error| failure(&path, error))?;
        let mut journal = Self { path, header, file, partial_bytes: 0 };
        let saved = journal.rewrite()?;
        Ok(Opened { journal, saved })
    }

    /// Adds the records and the partial runs of `saved`, and syncs them.
    pub fn append(&mut self, saved: &Saved) -> Result<(), Error> {
        // An empty list must outdate an earlier one too.
        let has_partials = !saved.partials.is_empty() || self.partial_bytes > 0;
        let partials =
            if has_partials { self.header.partial_bytes(&saved.partials) } else { Vec::new() };
        self.partial_bytes += partials.len() as u64;
        let lines = [&self.header.record_bytes(&saved.records)[..], &partials].concat();
        let length = self.write_at_end(&lines).map_err(|error| failure(&self.path, error))?;
        let outdated_bytes = self.partial_bytes - partials.len() as u64;
        if outdated_bytes > MIN_OUTDATED_BYTES.max(length / 2) {
            self.rewrite()?;
        }
        Ok(())
    }

    /// Removes the lines of partial runs from a complete part, so that only its records are left.
    pub fn finish(&mut self) -> Result<(), Error> {
        if self.partial_bytes > 0 { self.rewrite().map(drop) } else { Ok(()) }
    }

    /// Appends `lines` durably, and returns the file's new length.
    fn write_at_end(&mut self, lines: &[u8]) -> io::Result<u64> {
        self.file.seek(io::SeekFrom::End(0))?;
        self.file.write_all(lines)?;
        durable::sync(&self.file)?;
        Ok(self.file.metadata()?.len())
    }

    /// Sheds damaged and outdated lines, and returns what is left.
    fn rewrite(&mut self) -> Result<Saved, Error> {
        self.file.rewind().map_err(|error| failure(&self.path, error))?;
        let mut saved = read_own(&self.file, &self.header, &self.path)?;
        keep_distinct(&mut saved.records);
        let partials = if saved.partials.is_empty() {
            Vec::new()
        } else {
            self.header.partial_bytes(&saved.partials)
        };
        self.write_afresh(&saved.records, &partials).map_err(|error| failure(&self.path, error))?;
        self.partial_bytes = partials.len() as u64;
        Ok(saved)
    }

    /// Writes a new file and renames it over the old one, so that a crash loses nothing.
    fn write_afresh(&mut self, records: &[UnitRecord], partials: &[u8]) -> io::Result<()> {
        let target = fs::canonicalize(&self.path)?;
        let mut draft = Draft::begin(&target)?;
        draft.file.write_all(&self.header.to_bytes())?;
        for records in records.chunks(1000) {
            draft.file.write_all(&self.header.record_bytes(records))?;
        }
        draft.file.write_all(partials)?;
        replace(&mut self.file, draft, &target)
    }
}

/// The version of the part that was begun at `path`. Any fault is left for `Journal::open` to name.
pub fn version_begun(path: &Path) -> Option<PlanVersion> {
    // Opening a pipe would wait for its writer.
    if !path.is_file() {
        return None;
    }
    let file = File::open(path).ok()?;
    PlanVersion::from_number(part::plan_version(file)?)
}

/// Reads what is sound in `file`. It fails unless the file holds the part that `header` describes.
fn read_own(mut file: &File, header: &Header, path: &Path) -> Result<Saved, Error> {
    let path = path.display();
    let refuse = |fault| {
        let message =
            format!("{path} was left as it is: {fault}. Choose another --out, or remove it");
        Reason::InvalidPart.because(message)
    };
    let contents = match part::read(file) {
        Ok(contents) => contents,
        Err(fault) => {
            let salvaged = file.rewind().ok().and_then(|()| part::salvage(file, header));
            salvaged.ok_or_else(|| refuse(fault))?
        }
    };
    if contents.header != *header {
        let part = contents.header.describe();
        let options = contents.header.options_unlike(header).join(", ");
        return Err(refuse(format!("it holds {part}, not this part. It was begun with {options}")));
    }
    if let Some(fault) = contents.damage {
        tracing::warn!("{path}: {fault}; damaged records will be computed again");
    }
    Ok(Saved { records: contents.records, partials: contents.partials })
}

fn failure(path: &Path, error: io::Error) -> Error {
    Reason::StorageFailed.because(format!("cannot write {}: {error}", path.display()))
}
