//! Sorts more boards than memory holds, in a temporary database that vanishes when it is closed.

use std::thread::{self, JoinHandle};

use rusqlite::{Connection, Row, params};

/// What SQLite may keep in memory of the table, and again of the sort.
const CACHE_KIB: i64 = 16 << 10;
const BOARDS_PER_WRITE: usize = 1 << 12;
const BYTES_PER_WRITE: usize = 1 << 20;

/// A board, and where it stood in its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedBoard {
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

/// Collects boards, and then gives them back in order.
pub struct Sorter {
    table: Table,
    /// The boards that have not been sent to the table yet.
    waiting: Vec<ListedBoard>,
}

/// Who has the connection to the temporary table.
enum Table {
    Idle(Connection),
    /// A thread writes the latest boards while the caller reads on, and then gives it back.
    Writing(JoinHandle<rusqlite::Result<Connection>>),
    /// It has been taken out, or was lost with a write that failed.
    Taken,
}

impl Sorter {
    pub fn new() -> Result<Self, SortError> {
        let connection = Connection::open("")?;
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = -{CACHE_KIB};
             CREATE TABLE boards (key BLOB, number INTEGER PRIMARY KEY, line INTEGER);
             BEGIN"
        ))?;
        Ok(Self { table: Table::Idle(connection), waiting: Vec::new() })
    }

    pub fn add(&mut self, board: ListedBoard) -> Result<(), SortError> {
        let bytes = board.key.len() * self.waiting.len();
        self.waiting.push(board);
        if self.waiting.len() >= BOARDS_PER_WRITE || bytes >= BYTES_PER_WRITE {
            self.write()?;
        }
        Ok(())
    }

    /// Starts to write the waiting boards, once the write before has ended.
    fn write(&mut self) -> Result<(), SortError> {
        let connection = self.take_connection()?;
        let boards = std::mem::take(&mut self.waiting);
        self.table = Table::Writing(thread::spawn(move || {
            insert(&connection, &boards)?;
            Ok(connection)
        }));
        Ok(())
    }

    /// Waits for the write that is under way, if there is one.
    fn take_connection(&mut self) -> Result<Connection, SortError> {
        let failure = || SortError("a write has failed".to_owned());
        match std::mem::replace(&mut self.table, Table::Taken) {
            Table::Idle(connection) => Ok(connection),
            Table::Writing(thread) => {
                let written = thread.join().map_err(|_| failure())?;
                Ok(written?)
            }
            Table::Taken => Err(failure()),
        }
    }

    /// Gives `take` the boards by key, and equal ones by number.
    pub fn sort<E: From<SortError>>(
        mut self,
        mut take: impl FnMut(ListedBoard) -> Result<(), E>,
    ) -> Result<(), E> {
        self.write()?;
        let connection = self.take_connection()?;
        let sql = "SELECT key, number, line FROM boards ORDER BY key, number";
        let mut query = connection.prepare(sql).map_err(SortError::from)?;
        for board in query.query_map([], board_of).map_err(SortError::from)? {
            take(board.map_err(SortError::from)?)?;
        }
        Ok(())
    }
}

fn board_of(row: &Row) -> rusqlite::Result<ListedBoard> {
    let line = row.get::<_, Option<i64>>(2)?.map(|line| line as u64);
    Ok(ListedBoard { key: row.get(0)?, number: row.get::<_, i64>(1)? as u64, line })
}

fn insert(connection: &Connection, boards: &[ListedBoard]) -> rusqlite::Result<()> {
    let mut insert = connection.prepare("INSERT INTO boards VALUES (?, ?, ?)")?;
    for ListedBoard { key, number, line } in boards {
        insert.execute(params![key, *number as i64, line.map(|line| line as i64)])?;
    }
    Ok(())
}
