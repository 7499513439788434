//! What commands read. This file opens a file or standard input, and its modules turn arguments
//! and flags into problems.

mod constraints;
pub mod posed;
pub mod problems;
pub mod reading;
pub mod secrets;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use super::output::note;

/// A file, or standard input for `-`.
pub struct Input {
    /// What to call it in a message.
    pub name: String,
    pub bytes: Box<dyn Read + Send>,
    /// Whether reading may have to wait for another program.
    pub is_pipe: bool,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, String> {
        if path == Path::new("-") {
            if io::stdin().is_terminal() {
                let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
                note(format!("Reading standard input. End it with {end}, or see --help."));
            }
            return Ok(Self {
                name: "standard input".to_owned(),
                bytes: Box::new(io::stdin()),
                is_pipe: true,
            });
        }
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| format!("{name}: {error}"))?;
        let is_pipe = !file.metadata().is_ok_and(|it| it.is_file());
        Ok(Self { name, bytes: Box::new(file), is_pipe })
    }
}

/// Whether `argument` names nothing to open, or could not even be a file's name.
pub fn is_missing(argument: &Path) -> bool {
    if argument == Path::new("-") {
        return false;
    }
    match argument.try_exists() {
        Ok(exists) => !exists,
        Err(error) => error.kind() == io::ErrorKind::InvalidFilename,
    }
}
