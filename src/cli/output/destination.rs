//! Saves a stream from the server, to standard output or whole to a file.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use tonic::Status;

use crate::cli::failure::Failure;
use crate::server::system::durable;

/// Where an export goes.
#[derive(clap::Args)]
pub struct Destination {
    /// Write to this file, which appears only once it is complete [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Destination {
    pub fn file(path: PathBuf) -> Self {
        Self { out: Some(path) }
    }

    /// Refuses to write over a database. Call it before the cache is opened: closing any handle of
    /// a file drops the process's locks on it.
    pub fn check(&self) -> Result<(), Failure> {
        self.check_unless(|_| false)
    }

    /// Refuses to write over a database, unless its header shows that it `may_be_replaced`.
    pub fn check_unless(&self, may_be_replaced: fn(&[u8]) -> bool) -> Result<(), Failure> {
        let Some(path) = self.out.as_ref().filter(|path| path.is_file()) else { return Ok(()) };
        let mut header = Vec::new();
        // What cannot be read is no database of the user's, and writing will say what is wrong.
        let _ = File::open(path).and_then(|file| file.take(100).read_to_end(&mut header));
        if header.starts_with(b"SQLite format 3\0") && !may_be_replaced(&header) {
            let path = path.display();
            return Err(Failure::BadInput(format!("{path} is a database; choose another file")));
        }
        Ok(())
    }

    /// Writes all the `chunks`. A plain file appears only once it is complete.
    pub async fn save(
        &self,
        chunks: impl Stream<Item = Result<Bytes, Status>> + Unpin,
    ) -> Result<(), Failure> {
        let Some(path) = &self.out else { return copy(chunks, &mut io::stdout()).await };
        let saved = save_file(chunks, path).await;
        saved.map_err(|failure| failure.map(|cause| format!("{}: {cause}", path.display())))
    }
}

async fn save_file(
    chunks: impl Stream<Item = Result<Bytes, Status>> + Unpin,
    path: &Path,
) -> Result<(), Failure> {
    // A device, a named pipe or a link must be written through, not replaced.
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return copy(chunks, &mut File::create(path)?).await;
    }
    // Unlike tempfile's own files, this one gets the user's usual permissions.
    let mut file =
        tempfile::Builder::new().make_in(path.with_file_name(""), |it| File::create_new(it))?;
    copy(chunks, &mut file).await?;
    durable::sync(file.as_file())?;
    durable::rename(file.path(), path)?;
    file.disable_cleanup(true);
    Ok(())
}

async fn copy(
    mut chunks: impl Stream<Item = Result<Bytes, Status>> + Unpin,
    out: &mut impl Write,
) -> Result<(), Failure> {
    while let Some(chunk) = chunks.try_next().await? {
        out.write_all(&chunk)?;
    }
    Ok(out.flush()?)
}
