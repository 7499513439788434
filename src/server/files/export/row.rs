//! One result as an export holds it, and what an import checks of it.

use serde::{Deserialize, Serialize};

use crate::board::Matrix;
use crate::server::files::grid::Grid;
use crate::server::values::{Entry, Evidence, Key, Kind, MAX_STORED_BOARD_BYTES, Provenance};

/// The most bytes in the name of a method, a kernel or a version.
const MAX_NAME_BYTES: usize = 256;
/// The length of a SHA-256.
const DIGEST_BYTES: usize = 32;

/// A key and its entry. Numbers that may pass 2^53 are strings, since many readers of JSON would
/// round them.
#[derive(Serialize, Deserialize)]
pub struct Row {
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
    pub fn new(key: Key, entry: Entry) -> Self {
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

    /// The key and the entry. None unless the row has the shape that the server relies on for its
    /// kind.
    pub fn into_result(self) -> Option<(Key, Entry)> {
        let Self { kind, matrix, digest, boards, provenance, attempts, .. } = self;
        let count: u128 = self.count.parse().ok()?;
        let seed = if kind.is_seeded() { self.seed?.parse().ok()? } else { 0 };
        let problem = match (kind, matrix) {
            (Kind::Find, None) if digest.len() == DIGEST_BYTES => Key::problem_of_digest(&digest),
            (_, None) => return None,
            (Kind::Find, Some(Grid(matrix))) => matrix.to_bytes(),
            (_, Some(Grid(matrix))) if kind.is_count() => {
                boards.is_empty().then(|| matrix.canonical().to_bytes())?
            }
            (_, Some(Grid(matrix))) => {
                are_boards(&boards, count, &matrix).then(|| matrix.to_bytes())?
            }
        };
        let names = [&provenance.method, &provenance.kernel, &provenance.program_version];
        let is_within_limits = boards.len() <= MAX_STORED_BOARD_BYTES
            && names.iter().all(|name| name.len() <= MAX_NAME_BYTES)
            && provenance.cpu_microseconds >= 0
            && (kind.is_count() || attempts.is_empty());
        let entry = Entry { evidence: attempts, ..Entry::of_boards(count, boards, provenance) };
        is_within_limits.then_some((Key { kind, problem, seed }, entry))
    }
}

/// Whether `packed` is `count` boards with every queen on an open square of `matrix`.
fn are_boards(packed: &[u8], count: u128, matrix: &Matrix) -> bool {
    let is_open = |row: u64, column: u8| row.checked_shr(column.into()).unwrap_or(0) & 1 == 1;
    let rows = matrix.rows().iter().cycle();
    count <= MAX_STORED_BOARD_BYTES as u128
        && packed.len() == count as usize * matrix.n()
        && packed.iter().zip(rows).all(|(&column, &row)| is_open(row, column))
}
