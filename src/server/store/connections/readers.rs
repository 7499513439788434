//! The connections for reading, which are kept between reads.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use rusqlite::Connection;

use crate::server::store::error::Fault;
use crate::server::store::file::{Access, Identity};

const MAX_IDLE: usize = 8;

/// A pool of connections that only read. It opens another whenever none is idle.
pub struct Readers {
    path: PathBuf,
    access: Access,
    state: Mutex<ReadersState>,
}

struct ReadersState {
    /// The file that the writer has open.
    file: Option<Identity>,
    idle: Vec<Connection>,
}

impl Readers {
    pub fn open(path: &Path, access: Access) -> Result<Self, Fault> {
        let state = ReadersState { file: Identity::of(path), idle: vec![access.reader(path)?] };
        Ok(Self { path: path.to_owned(), access, state: Mutex::new(state) })
    }

    pub fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        let mut state = self.lock();
        let file = state.file;
        let idle = state.idle.pop();
        drop(state);

        let connection = match idle {
            Some(connection) => connection,
            None => self.connect(file)?,
        };
        let outcome = query(&connection);

        // A connection to a file that has been replaced meanwhile is not kept.
        let mut state = self.lock();
        if state.idle.len() < MAX_IDLE && state.file == file {
            state.idle.push(connection);
        }
        Ok(outcome?)
    }

    /// Closes the idle connections, and reads `file` from now on.
    pub fn turn_to(&self, file: Option<Identity>) {
        *self.lock() = ReadersState { file, idle: Vec::new() };
    }

    pub fn close_idle(&self) {
        self.lock().idle.clear();
    }

    /// Opens a connection to `file`. It fails if another file now has the path, since the writer
    /// must clear the old log away before that one is read.
    fn connect(&self, file: Option<Identity>) -> Result<Connection, Fault> {
        if matches!(self.access, Access::Live(_)) && Identity::of(&self.path) != file {
            return Err(Fault::Unusable("it has just been deleted or replaced".to_owned()));
        }
        self.access.reader(&self.path)
    }

    fn lock(&self) -> MutexGuard<'_, ReadersState> {
        self.state.lock().expect("nothing panics under the lock")
    }
}
