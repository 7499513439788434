//! The one thread that writes. Whatever is queued goes into one transaction, with one sync.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::open_file::OpenFile;
use super::queue::{QueuedWrite, Request};
use super::writer_state::WriterState;
use crate::server::store::error::Fault;
use crate::server::store::tables::eviction::Evictor;
use crate::server::store::tables::uses::Uses;

/// How often uses are saved, and the file is looked for, when nothing else is written.
const IDLE_PERIOD: Duration = Duration::from_secs(1);
/// How long a hold-up may keep a quick answer waiting, or a shutdown.
pub const PATIENCE: Duration = Duration::from_millis(500);
/// How long one try for the lock lasts. SQLite's pauses grow as it waits, so many short tries get a
/// busy lock sooner than one long one.
const LOCK_TRY: Duration = Duration::from_millis(10);
/// A wait for the lock that is worth a line in the log.
pub const LONG_LOCK: Duration = Duration::from_secs(2);
/// With less free disk than this, the log is emptied after every commit. It is several times what
/// the log takes before SQLite folds it into the file by itself.
const ROOM_FOR_THE_LOG: u64 = 16 << 20;

/// All that the thread owns.
pub struct WriterThread {
    pub file: OpenFile,
    pub uses: Arc<Uses>,
    pub evictor: Evictor,
    pub state: Arc<WriterState>,
}

impl WriterThread {
    /// Commits what is queued, group by group, until the store is closed or dropped.
    pub fn serve(mut self, requests: Receiver<Request>) {
        // The limit may be lower than when the file was last used.
        if self.evictor.is_due(&self.file.connection).unwrap_or(false) {
            self.commit(Vec::new());
        }
        let mut closers = Vec::new();
        while closers.is_empty() {
            let first = match requests.recv_timeout(IDLE_PERIOD) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            let mut writes = Vec::new();
            for request in first.into_iter().chain(requests.try_iter()) {
                match request {
                    Request::Write(write) => writes.push(write),
                    Request::Close(reply) => closers.push(reply),
                }
            }
            self.file.follow_changes();
            if !writes.is_empty() || !self.uses.is_empty() {
                self.commit(writes);
            }
        }
        // Dropping `closers` tells them that the file is closed, so it must be closed first.
        drop(self);
    }

    /// Commits `writes` together, and tells each caller how that went.
    fn commit(&mut self, mut writes: Vec<Box<dyn QueuedWrite>>) {
        let commit = match self.file.refusal.clone() {
            Some(refusal) => Err(refusal),
            None => self.transact(&mut writes),
        };
        if !matches!(commit, Err(Fault::Locked)) {
            self.state.end_hold_up();
        }
        if let Err(fault) = &commit {
            // The uses are thrown away: they only guide eviction, and must not pile up.
            self.uses.take();
            self.state.add_failures(writes.len());
            if writes.iter().any(|write| !write.is_awaited()) {
                tracing::error!(
                    "results that were left for later were not stored: the cache {fault}"
                );
            }
        }
        match &commit {
            Err(fault @ Fault::Corrupt(_)) => self.file.refusal = Some(fault.clone()),
            Err(Fault::Unwritable(_)) if self.file.refusal.is_none() => self.empty_log(),
            Ok(()) if self.is_short_of_room() => self.empty_log(),
            _ => {}
        }
        for write in writes {
            write.report(commit.clone());
        }
    }

    /// Whether the disk is nearly full. The log must not take the last of it, since emptying the
    /// log may make the file grow.
    fn is_short_of_room(&self) -> bool {
        let room = self.file.connection.path().and_then(|path| fs4::available_space(path).ok());
        room.is_some_and(|room| room < ROOM_FOR_THE_LOG)
    }

    /// Folds the log into the file and truncates it. If a reader is in the way, the next commit
    /// tries again.
    fn empty_log(&self) {
        let _ = self.file.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    /// Saves the uses, applies `writes` and evicts, in one transaction. A write that fails fails
    /// its whole group, since the causes, such as a full disk, are common to all.
    fn transact(&mut self, writes: &mut [Box<dyn QueuedWrite>]) -> Result<(), Fault> {
        let transaction = begin(&self.file.connection, &self.state, !writes.is_empty())?;
        self.uses.take().save(&transaction)?;
        for write in writes {
            write.apply(&transaction)?;
        }
        let is_full = self.evictor.is_due(&transaction)?;
        if is_full {
            self.state.note_hold_up();
            self.evictor.make_room(&transaction)?;
        }
        transaction.commit()?;
        if is_full {
            self.evictor.shrink_file(&self.file.connection);
        }
        Ok(())
    }
}

/// Begins a transaction that writes. If it `waits` for another process's lock, it does so until the
/// store closes. Giving up sooner would stop jobs, and lose their running units.
fn begin<'c>(
    connection: &'c Connection,
    state: &WriterState,
    waits: bool,
) -> Result<Transaction<'c>, Fault> {
    connection.busy_timeout(LOCK_TRY)?;
    let mut has_warned = false;
    loop {
        let begun = Transaction::new_unchecked(connection, TransactionBehavior::Immediate);
        match begun.map_err(Fault::from) {
            Err(Fault::Locked) if waits => state.note_hold_up(),
            begun => return begun,
        }
        let waited = state.held_up_for().unwrap_or_default();
        if state.is_closing() && waited >= PATIENCE {
            return Err(Fault::Locked);
        }
        if waited >= LONG_LOCK && !has_warned {
            has_warned = true;
            tracing::warn!("the cache {}. Answers are sent before they are stored", Fault::Locked);
        }
    }
}
