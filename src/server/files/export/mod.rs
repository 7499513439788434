//! An export of the cache: a header, a line for each result, and a trailer that counts them.
//!
//! Each line is salted with the checksum of the one before, so no line can be changed, dropped or
//! moved unnoticed.

mod row;

use std::io::BufRead;

use serde::{Deserialize, Serialize};

use self::row::Row;
use super::lines::{self, NO_SALT, Parsed, Reader};
use crate::server::values::{Checksum, Entry, Error, Key, Reason};

const FORMAT: &str = "nqueens-cache";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

/// Any line after the header.
#[derive(Serialize, Deserialize)]
#[serde(tag = "line", rename_all = "snake_case")]
enum Line {
    Result(Box<Row>),
    End { results: u64 },
}

/// Writes an export into memory, from where the caller takes it in chunks.
pub struct Writer {
    /// What has been written and not yet taken.
    pub bytes: Vec<u8>,
    salt: Checksum,
    results: u64,
}

impl Writer {
    pub fn start() -> Self {
        let mut bytes = Vec::new();
        let header = Header { format: FORMAT.to_owned(), version: VERSION };
        let salt = lines::write(&mut bytes, &header, NO_SALT);
        Self { bytes, salt, results: 0 }
    }

    pub fn add(&mut self, key: Key, entry: Entry) {
        let line = Line::Result(Box::new(Row::new(key, entry)));
        self.salt = lines::write(&mut self.bytes, &line, self.salt);
        self.results += 1;
    }

    /// Writes the trailer.
    pub fn end(&mut self) {
        lines::write(&mut self.bytes, &Line::End { results: self.results }, self.salt);
    }
}

/// The results of an export. Nothing is sure until the iterator ends without an error.
pub struct Results<R> {
    lines: Reader<R>,
    salt: Checksum,
    results: u64,
}

/// The error for an export that cannot be imported.
pub fn refusal(fault: impl std::fmt::Display) -> Error {
    Reason::InvalidExport.because(format!("the export was refused, and nothing changed: {fault}"))
}

impl<R: BufRead> Results<R> {
    pub fn open(source: R) -> Result<Self, Error> {
        let mut lines = Reader::new(source);
        let salt = lines.header::<Header>(FORMAT, VERSION).map_err(refusal)?.checksum;
        Ok(Self { lines, salt, results: 0 })
    }

    /// The next result, or None after a sound trailer.
    fn read(&mut self) -> Result<Option<(Key, Entry)>, Error> {
        if !self.lines.advance().map_err(refusal)? {
            return Err(refusal("it is truncated: its last line is missing"));
        }
        let changed = |fault| refusal(format!("it was edited or truncated: {fault}"));
        let Parsed { value: line, checksum } = self.lines.parse(self.salt).map_err(changed)?;
        self.salt = checksum;
        let number = self.lines.number;
        match line {
            Line::Result(row) => {
                self.results += 1;
                let impossible = || refusal(format!("line {number} is not a possible result"));
                row.into_result().ok_or_else(impossible).map(Some)
            }
            Line::End { results } if results != self.results => {
                Err(refusal(format!("it has {} results, but says {results}", self.results)))
            }
            Line::End { .. } if self.lines.advance().map_err(refusal)? => {
                Err(refusal(format!("it goes on after its end, at line {number}")))
            }
            Line::End { .. } => Ok(None),
        }
    }
}

impl<R: BufRead> Iterator for Results<R> {
    type Item = Result<(Key, Entry), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
