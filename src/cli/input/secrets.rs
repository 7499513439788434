//! Reads a client's token file, and a server's file of tokens.

use std::io::Read;
use std::path::Path;

use crate::notation;

const MAX_SECRET_FILE_BYTES: u64 = 16 << 20;

/// The text of a file of tokens, in whatever encoding an editor saved it.
pub fn read_secrets(path: &Path) -> Result<String, String> {
    let read = || -> Result<_, notation::ParseError> {
        let mut bytes = Vec::new();
        let decoded = notation::decode(std::fs::File::open(path)?)?;
        decoded.bytes.take(MAX_SECRET_FILE_BYTES).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    read().map_err(|error| format!("cannot read {}: {}", path.display(), error.cause))
}
