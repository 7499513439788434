//! The file of a running part.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::server::files::part::{self, Header};
use crate::server::runs::keep_distinct;
use crate::server::system::durable;
use crate::server::values::{Error, Reason, Saved};
use crate::solver::PlanVersion;

/// Outdated lines of partial runs may take this many bytes, or as many as all other lines.
const MIN_OUTDATED_BYTES: u64 = 16 << 10;

pub struct Journal {
    path: PathBuf,
    header: Header,
    file: File,
    /// The bytes in its lines of partial runs, of which only the last line counts.
    partial_bytes: u64,
}

impl Journal {
    /// Opens or creates the file, and gives what is sound in it. A file that is not this very part is
    /// refused and left untouched.
    pub fn open(path: PathBuf, header: Header) -> Result<(Self, Saved), Error> {
        let file = open_or_create(&path, &header).map_err(|error| failure(&path, error))?;
        let mut journal = Self { path, header, file, partial_bytes: 0 };
        let saved = journal.rewrite()?;
        Ok((journal, saved))
    }

    pub fn append(&mut self, saved: &Saved) -> Result<(), Error> {
        // An empty list must outdate an earlier one too.
        let has_partials = !saved.partials.is_empty() || self.partial_bytes > 0;
        let partials =
            if has_partials { self.header.partial_bytes(&saved.partials) } else { Vec::new() };
        self.partial_bytes += partials.len() as u64;
        let mut write = || {
            self.file.seek(io::SeekFrom::End(0))?;
            self.file
                .write_all(&[&self.header.record_bytes(&saved.records)[..], &partials].concat())?;
            durable::sync(&self.file)?;
            Ok(self.file.metadata()?.len())
        };
        let bytes = write().map_err(|error| failure(&self.path, error))?;
        if self.partial_bytes - partials.len() as u64 > MIN_OUTDATED_BYTES.max(bytes / 2) {
            self.rewrite()?;
        }
        Ok(())
    }

    /// Leaves a complete part with its records alone.
    pub fn finish(&mut self) -> Result<(), Error> {
        if self.partial_bytes > 0 { self.rewrite().map(drop) } else { Ok(()) }
    }

    /// A fresh copy sheds damaged and outdated lines, and the rename means that a crash loses none of the rest.
    fn rewrite(&mut self) -> Result<Saved, Error> {
        let Self { path, header, file, .. } = self;
        let failure = |error| failure(path, error);
        file.rewind().map_err(failure)?;
        let mut saved = read_own(file, header, path)?;
        keep_distinct(&mut saved.records);
        let partials = if saved.partials.is_empty() {
            Vec::new()
        } else {
            header.partial_bytes(&saved.partials)
        };
        let mut write = || {
            let target = fs::canonicalize(&path)?;
            let draft = Draft::begin(&target)?;
            let mut out = &draft.file;
            out.write_all(&header.to_bytes())?;
            saved
                .records
                .chunks(1000)
                .try_for_each(|some| out.write_all(&header.record_bytes(some)))?;
            out.write_all(&partials)?;
            replace(file, draft, &target)
        };
        write().map_err(failure)?;
        self.partial_bytes = partials.len() as u64;
        Ok(saved)
    }
}

/// The version of the part that was begun at `path`. Any fault is left for `Journal::open` to name.
pub fn version_begun(path: &Path) -> Option<PlanVersion> {
    // Opening a pipe would wait for its writer.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    PlanVersion::from_number(part::plan_version(file)?)
}

/// The next content of a part's file, under a name that no pattern such as `*.part` matches.
struct Draft {
    file: File,
    /// Dropping it removes the draft.
    name: TempPath,
}

impl Draft {
    fn begin(target: &Path) -> io::Result<Self> {
        let path = durable::draft_of(target);
        let file = open_alone(&path, File::options().read(true).write(true).create(true))?;
        let name = TempPath::try_from_path(path)?;
        // A killed process may have left one.
        file.set_len(0)?;
        Ok(Self { file, name })
    }
}

/// A new file appears with its header, so that a part that is killed or cannot write leaves no empty one.
fn open_or_create(path: &Path, header: &Header) -> io::Result<File> {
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

/// Gives `draft` the name `target`. Whether or not that fails, `file` is then the one with this name.
fn replace(file: &mut File, draft: Draft, target: &Path) -> io::Result<()> {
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

/// Keeps other writers out, and lets readers such as `status` in.
fn open_alone(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = open_unless_taken(options, path)?;
    let file = file.ok_or_else(|| io::Error::other("another process is writing it"))?;
    // Renaming over a device or a pipe would replace it.
    file.metadata()?
        .is_file()
        .then_some(file)
        .ok_or_else(|| io::Error::other("it is not a regular file"))
}

#[cfg(unix)]
fn open_unless_taken(options: &mut OpenOptions, path: &Path) -> io::Result<Option<File>> {
    let file = options.open(path)?;
    // Any other error is from a network file system that has no locks.
    Ok((!matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock))).then_some(file))
}

/// A lock would keep readers out too.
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

fn read_own(mut file: &File, header: &Header, path: &Path) -> Result<Saved, Error> {
    let path = path.display();
    let refuse = |fault| {
        let message =
            format!("{path} was left as it is: {fault}. Choose another --out, or remove it");
        Reason::InvalidPart.because(message)
    };
    let contents = part::read(file).or_else(|fault| {
        file.rewind().ok().and_then(|()| part::salvage(file, header)).ok_or_else(|| refuse(fault))
    })?;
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
