//! The one thread that writes. Whatever is queued goes into one transaction, with one sync.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use rusqlite::{Connection, Transaction, TransactionBehavior};
use tokio::sync::oneshot;

use super::rescue::FileWatch;
use super::writer_state::WriterState;
use crate::server::store::error::Fault;
use crate::server::store::file::open as file;
use crate::server::store::file::sharing::Claim;
use crate::server::store::tables::eviction::Evictor;
use crate::server::store::tables::uses::Uses;

/// How often uses are saved, and the file is looked for, when nothing else is written.
const IDLE_PERIOD: Duration = Duration::from_secs(1);
/// How long a hold-up may keep a quick answer waiting, or a shutdown.
pub const PATIENCE: Duration = Duration::from_millis(500);
/// SQLite's pauses grow as it waits, so many short tries get a busy lock sooner than one long one.
const LOCK_TRY: Duration = Duration::from_millis(10);
/// A wait for the lock that is worth a line in the log.
pub const LONG_LOCK: Duration = Duration::from_secs(2);
/// Several times what the log takes between SQLite's own checkpoints.
const ROOM_FOR_THE_LOG: u64 = 16 << 20;

/// A change, and someone who waits to hear that it is durable.
trait Write: Send {
    fn apply(&mut self, connection: &Connection) -> Result<(), Fault>;
    fn is_awaited(&self) -> bool;
    fn report(self: Box<Self>, commit: Result<(), Fault>);
}

struct Change<F, T> {
    change: Option<F>,
    outcome: Option<Result<T, Fault>>,
    reply: oneshot::Sender<Result<T, Fault>>,
}

impl<F: FnOnce(&Connection) -> Result<T, Fault> + Send, T: Send> Write for Change<F, T> {
    fn apply(&mut self, connection: &Connection) -> Result<(), Fault> {
        let change = self.change.take().expect("a change is applied once");
        self.outcome.insert(change(connection)).as_ref().map(drop).map_err(Fault::clone)
    }

    fn is_awaited(&self) -> bool {
        !self.reply.is_closed()
    }

    fn report(self: Box<Self>, commit: Result<(), Fault>) {
        let Self { outcome, reply, .. } = *self;
        let _ = reply.send(commit.and_then(|()| outcome.expect("it was applied")));
    }
}

enum Message {
    Write(Box<dyn Write>),
    Close(oneshot::Sender<()>),
}

pub struct Writer {
    messages: Sender<Message>,
    pub state: Arc<WriterState>,
}

/// The cache as the writer holds it.
pub struct OpenFile {
    pub connection: Connection,
    /// Why nothing is written any more: the file cannot be, has proved corrupt, or has been taken over.
    pub refusal: Option<Fault>,
    pub watch: Option<FileWatch>,
    /// It comes last, so that it is given up only once the connection has closed.
    pub claim: Option<Claim>,
}

impl OpenFile {
    /// Takes note of what others have done to the file since the last write.
    fn follow_changes(&mut self) {
        if let Some(Err(fault)) = self.claim.as_ref().map(Claim::check) {
            tracing::error!("nothing more will be stored: the cache {fault}");
            // The log is now the other machine's.
            let _ = file::leave_log_at_close(&self.connection, true);
            (self.refusal, self.watch, self.claim) = (Some(fault), None, None);
        }
        if let Some(new) = self.watch.as_mut().and_then(|it| it.successor_of(&self.connection)) {
            (self.connection, self.refusal) = (new, None);
        }
    }
}

impl Writer {
    pub fn start(file: OpenFile, uses: Arc<Uses>, max_size: u64) -> Result<Self, Fault> {
        let (sender, messages) = mpsc::channel();
        let state = Arc::<WriterState>::default();
        let session = Session { file, uses, evictor: Evictor::new(max_size), state: state.clone() };
        thread::Builder::new().name("cache".to_owned()).spawn(|| session.serve(messages))?;
        Ok(Self { messages: sender, state })
    }

    /// Queues `change` now, for good. The future ends once it is on disk.
    pub fn write<T, F>(&self, change: F) -> impl Future<Output = Result<T, Fault>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Connection) -> Result<T, Fault> + Send + 'static,
    {
        let (reply, outcome) = oneshot::channel();
        let write = Box::new(Change { change: Some(change), outcome: None, reply });
        let _ = self.messages.send(Message::Write(write));
        async { outcome.await.unwrap_or_else(|_| Err(Fault::Unusable("it is closed".to_owned()))) }
    }

    /// Commits what is queued and closes the connection.
    pub async fn close(&self) {
        self.state.begin_closing();
        let (reply, closed) = oneshot::channel();
        let _ = self.messages.send(Message::Close(reply));
        let _ = closed.await;
    }
}

struct Session {
    file: OpenFile,
    uses: Arc<Uses>,
    evictor: Evictor,
    state: Arc<WriterState>,
}

impl Session {
    fn serve(mut self, messages: Receiver<Message>) {
        // The limit may be lower than when the file was last used.
        if self.evictor.is_due(&self.file.connection).unwrap_or(false) {
            self.commit(Vec::new());
        }
        let mut closers = Vec::new();
        while closers.is_empty() {
            let first = match messages.recv_timeout(IDLE_PERIOD) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            let mut writes = Vec::new();
            for message in first.into_iter().chain(messages.try_iter()) {
                match message {
                    Message::Write(write) => writes.push(write),
                    Message::Close(reply) => closers.push(reply),
                }
            }
            self.file.follow_changes();
            if !writes.is_empty() || !self.uses.is_empty() {
                self.commit(writes);
            }
        }
        // The file is closed before anyone hears so.
        drop(self);
    }

    fn commit(&mut self, mut writes: Vec<Box<dyn Write>>) {
        let commit = self.file.refusal.clone().map_or_else(|| self.transact(&mut writes), Err);
        if !matches!(commit, Err(Fault::Locked)) {
            self.state.end_hold_up();
        }
        if let Err(fault) = &commit {
            // They only guide eviction, and must not pile up.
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
        writes.into_iter().for_each(|write| write.report(commit.clone()));
    }

    /// The log must not take the last of a disk, since emptying it may make the file grow.
    fn is_short_of_room(&self) -> bool {
        let room = self.file.connection.path().and_then(|path| fs4::available_space(path).ok());
        room.is_some_and(|room| room < ROOM_FOR_THE_LOG)
    }

    /// If a reader is in the way, the next commit tries again.
    fn empty_log(&self) {
        let _ = self.file.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    /// A write that fails fails its whole group: the causes, such as a full disk, are common to all.
    fn transact(&mut self, writes: &mut [Box<dyn Write>]) -> Result<(), Fault> {
        let transaction = begin(&self.file.connection, &self.state, !writes.is_empty())?;
        self.uses.take().save(&transaction)?;
        writes.iter_mut().try_for_each(|write| write.apply(&transaction))?;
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

/// If it `waits` for another process's lock, it does so until the store closes. Giving up sooner
/// would stop jobs, and lose their running units.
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
        if waited >= LONG_LOCK && !std::mem::replace(&mut has_warned, true) {
            tracing::warn!("the cache {}. Answers are sent before they are stored", Fault::Locked);
        }
    }
}
