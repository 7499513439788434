//! Sorts more boards than memory holds, in a temporary database that vanishes when it is closed.

use std::thread::{self, JoinHandle};

use rusqlite::{Connection, params};

/// What SQLite may keep in memory of the table, and again of the sort.
const CACHE_KIB: i64 = 16 << 10;
const BOARDS_PER_WRITE: usize = 1 << 12;
const BYTES_PER_WRITE: usize = 1 << 20;

/// A board, and where it stood in its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// Boards sort as these bytes do.
    pub key: Vec<u8>,
    pub number: u64,
    pub line: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot sort the boards in the temporary folder, which TMPDIR sets: {0}")]
pub struct SortError(String);

impl From<rusqlite::Error> for SortError {
    fn from(error: rusqlite::Error) -> Self {
        Self(error.to_string())
    }
}

pub struct Sorter {
    /// The latest write goes on beside the caller's reading, and then gives the connection back.
    writing: Option<JoinHandle<rusqlite::Result<Connection>>>,
    waiting: Vec<Listed>,
}

impl Sorter {
    pub fn new() -> Result<Self, SortError> {
        let connection = Connection::open("")?;
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = -{CACHE_KIB};
             CREATE TABLE boards (key BLOB, number INTEGER PRIMARY KEY, line INTEGER);
             BEGIN"
        ))?;
        Ok(Self { writing: Some(thread::spawn(|| Ok(connection))), waiting: Vec::new() })
    }

    pub fn add(&mut self, board: Listed) -> Result<(), SortError> {
        let bytes = board.key.len() * self.waiting.len();
        self.waiting.push(board);
        if self.waiting.len() >= BOARDS_PER_WRITE || bytes >= BYTES_PER_WRITE {
            self.write()?;
        }
        Ok(())
    }

    fn write(&mut self) -> Result<(), SortError> {
        let connection = self.connection()?;
        let boards = std::mem::take(&mut self.waiting);
        self.writing =
            Some(thread::spawn(move || insert(&connection, &boards).map(|()| connection)));
        Ok(())
    }

    fn connection(&mut self) -> Result<Connection, SortError> {
        let written = self.writing.take().and_then(|thread| thread.join().ok());
        Ok(written.ok_or_else(|| SortError("a write has failed".to_owned()))??)
    }

    /// Gives `take` the boards by key, and equal ones by number.
    pub fn sort<E: From<SortError>>(
        mut self,
        mut take: impl FnMut(Listed) -> Result<(), E>,
    ) -> Result<(), E> {
        self.write()?;
        let query = "SELECT key, number, line FROM boards ORDER BY key, number";
        let connection = self.connection()?;
        let mut query = connection.prepare(query).map_err(SortError::from)?;
        let boards = query.query_map([], |row| {
            let line = row.get::<_, Option<i64>>(2)?.map(|line| line as u64);
            Ok(Listed { key: row.get(0)?, number: row.get::<_, i64>(1)? as u64, line })
        });
        boards.map_err(SortError::from)?.try_for_each(|board| take(board.map_err(SortError::from)?))
    }
}

fn insert(connection: &Connection, boards: &[Listed]) -> rusqlite::Result<()> {
    let mut insert = connection.prepare("INSERT INTO boards VALUES (?, ?, ?)")?;
    for Listed { key, number, line } in boards {
        insert.execute(params![key, *number as i64, line.map(|line| line as i64)])?;
    }
    Ok(())
}
