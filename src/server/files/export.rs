//! An export of the cache: a header, a line for each result, and a trailer that counts them.
//!
//! Each line is salted with the checksum of the one before, so no line can be changed, dropped or
//! moved unnoticed.

use std::io::BufRead;

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::lines::{self, NO_SALT, Reader};
use crate::board::Matrix;
use crate::server::values::{
    Checksum, Entry, Error, Evidence, Key, Kind, MAX_STORED_BOARD_BYTES, Provenance, Reason,
};

const FORMAT: &str = "nqueens-cache";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "line", rename_all = "snake_case")]
enum Line {
    Result(Box<Row>),
    End { results: u64 },
}

/// Numbers that may pass 2^53 are strings, since many readers of JSON would round them.
#[derive(Serialize, Deserialize)]
struct Row {
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    n: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matrix: Option<Grid>,
    /// Stands in for `n` and `matrix` past n = 64.
    #[serde(default, with = "hex", skip_serializing_if = "Vec::is_empty")]
    digest: Vec<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<String>,
    count: String,
    #[serde(default, with = "hex", skip_serializing_if = "Vec::is_empty")]
    boards: Vec<u8>,
    provenance: Provenance,
    #[serde(default, skip_serializing_if = "Evidence::is_empty")]
    attempts: Evidence,
}

impl Row {
    fn new(key: Key, entry: Entry) -> Self {
        let matrix = Matrix::from_bytes(&key.problem);
        Self {
            kind: key.kind,
            n: matrix.as_ref().map(Matrix::n),
            digest: key.digest().to_vec(),
            matrix: matrix.map(Grid),
            seed: key.kind.is_seeded().then(|| key.seed.to_string()),
            count: entry.count.to_string(),
            boards: entry.boards,
            provenance: entry.provenance,
            attempts: entry.evidence,
        }
    }

    /// None unless it has the shape that the server relies on for its kind.
    fn into_result(self) -> Option<(Key, Entry)> {
        let Self { kind, matrix, digest, boards, provenance, attempts, .. } = self;
        let count: u128 = self.count.parse().ok()?;
        let seed = if kind.is_seeded() { self.seed?.parse().ok()? } else { 0 };
        let (problem, fits) = match (kind, matrix) {
            (Kind::Find, None) => (Key::problem_of_digest(&digest), digest.len() == 32),
            (Kind::Find, Some(Grid(matrix))) => (matrix.to_bytes(), true),
            (_, Some(Grid(matrix))) if kind.is_count() => {
                (matrix.canonical().to_bytes(), boards.is_empty())
            }
            (_, Some(Grid(matrix))) => (matrix.to_bytes(), are_boards(&boards, count, &matrix)),
            (_, None) => return None,
        };
        let texts = [&provenance.method, &provenance.kernel, &provenance.program_version];
        let is_modest = boards.len() <= MAX_STORED_BOARD_BYTES
            && texts.iter().all(|text| text.len() <= 256)
            && provenance.cpu_microseconds >= 0
            && (kind.is_count() || attempts.is_empty());
        let entry = Entry { evidence: attempts, ..Entry::of_boards(count, boards, provenance) };
        (fits && is_modest).then_some((Key { kind, problem, seed }, entry))
    }
}

/// Whether `packed` is `count` boards with every queen on an open square of `matrix`.
fn are_boards(packed: &[u8], count: u128, matrix: &Matrix) -> bool {
    let is_open =
        |(&column, row): (&u8, &u64)| row.checked_shr(column.into()).unwrap_or(0) & 1 == 1;
    count <= MAX_STORED_BOARD_BYTES as u128
        && packed.len() == count as usize * matrix.n()
        && packed.iter().zip(matrix.rows().iter().cycle()).all(is_open)
}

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

pub fn refusal(fault: impl std::fmt::Display) -> Error {
    Reason::InvalidExport.because(format!("the export was refused, and nothing changed: {fault}"))
}

impl<R: BufRead> Results<R> {
    pub fn open(source: R) -> Result<Self, Error> {
        let mut lines = Reader::new(source);
        let (Header { .. }, salt) = lines.header(FORMAT, VERSION).map_err(refusal)?;
        Ok(Self { lines, salt, results: 0 })
    }

    fn read(&mut self) -> Result<Option<(Key, Entry)>, Error> {
        if !self.lines.advance().map_err(refusal)? {
            return Err(refusal("it is truncated: its last line is missing"));
        }
        let changed = |fault| refusal(format!("it was edited or truncated: {fault}"));
        let (line, sum) = self.lines.parse(self.salt).map_err(changed)?;
        self.salt = sum;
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
