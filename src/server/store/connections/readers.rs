//! The connections for reading, which are kept between reads.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use rusqlite::Connection;

use crate::server::store::error::Fault;
use crate::server::store::file::open::{Access, Identity};

const MAX_IDLE: usize = 8;

pub struct Readers {
    path: PathBuf,
    access: Access,
    state: Mutex<State>,
}

struct State {
    /// The file that the writer has open.
    file: Option<Identity>,
    idle: Vec<Connection>,
}

impl Readers {
    pub fn open(path: &Path, access: Access) -> Result<Self, Fault> {
        let state = State { file: Identity::of(path), idle: vec![access.reader(path)?] };
        Ok(Self { path: path.to_owned(), access, state: Mutex::new(state) })
    }

    pub fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        let (file, idle) = {
            let mut state = self.lock();
            (state.file, state.idle.pop())
        };
        let connection = idle.map_or_else(|| self.connect(file), Ok)?;
        let outcome = query(&connection);
        let mut state = self.lock();
        if state.idle.len() < MAX_IDLE && state.file == file {
            state.idle.push(connection);
        }
        Ok(outcome?)
    }

    /// Closes the idle connections, and reads `file` from now on.
    pub fn turn_to(&self, file: Option<Identity>) {
        *self.lock() = State { file, idle: Vec::new() };
    }

    pub fn close_idle(&self) {
        self.lock().idle.clear();
    }

    /// Another file at the path is left to the writer, which must clear the old log away first.
    fn connect(&self, file: Option<Identity>) -> Result<Connection, Fault> {
        if matches!(self.access, Access::Live(_)) && Identity::of(&self.path) != file {
            return Err(Fault::Unusable("it has just been deleted or replaced".to_owned()));
        }
        self.access.reader(&self.path)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under the lock")
    }
}
