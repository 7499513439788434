//! The one thread that writes. Whatever is queued goes into one transaction, with one sync.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::oneshot;

use super::error::Fault;
use super::eviction::Evictor;
use super::rescue::FileWatch;
use super::uses::Uses;

/// How often uses are saved, and the file is looked for, when nothing else is written.
const IDLE_PERIOD: Duration = Duration::from_secs(1);

/// A change, and someone who waits to hear that it is durable.
trait Write: Send {
    fn apply(&mut self, connection: &Connection) -> Result<(), Fault>;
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
    failures: Arc<AtomicU64>,
}

impl Writer {
    /// With a `refusal`, every write fails with it.
    pub fn start(
        connection: Connection,
        refusal: Option<Fault>,
        file_watch: Option<FileWatch>,
        uses: Arc<Uses>,
        max_size: u64,
    ) -> Result<Self, Fault> {
        let (sender, messages) = mpsc::channel();
        let (evictor, failures) = (Evictor::new(max_size), Arc::<AtomicU64>::default());
        let session =
            Session { connection, uses, evictor, refusal, file_watch, failures: failures.clone() };
        thread::Builder::new().name("cache".to_owned()).spawn(|| session.serve(messages))?;
        Ok(Self { messages: sender, failures })
    }

    /// How many writes have failed.
    pub fn failures(&self) -> u64 {
        self.failures.load(Relaxed)
    }

    /// Queues `change` now. The future ends once it is on disk.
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
        let (reply, closed) = oneshot::channel();
        let _ = self.messages.send(Message::Close(reply));
        let _ = closed.await;
    }
}

struct Session {
    connection: Connection,
    uses: Arc<Uses>,
    evictor: Evictor,
    /// Why nothing is written any more: the file cannot be, or has proved corrupt.
    refusal: Option<Fault>,
    file_watch: Option<FileWatch>,
    failures: Arc<AtomicU64>,
}

impl Session {
    fn serve(mut self, messages: Receiver<Message>) {
        // The limit may be lower than when the file was last used.
        if self.evictor.is_due(&self.connection).unwrap_or(false) {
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
            if let Some(new) =
                self.file_watch.as_mut().and_then(|it| it.successor_of(&self.connection))
            {
                (self.connection, self.refusal) = (new, None);
            }
            if !writes.is_empty() || !self.uses.is_empty() {
                self.commit(writes);
            }
        }
        // The file is closed before anyone hears so.
        drop(self);
    }

    fn commit(&mut self, mut writes: Vec<Box<dyn Write>>) {
        let uses = self.uses.take();
        let commit = self.refusal.clone().map_or_else(|| self.transact(uses, &mut writes), Err);
        if let Err(fault @ Fault::Corrupt(_)) = &commit {
            self.refusal = Some(fault.clone());
        }
        if commit.is_err() {
            self.failures.fetch_add(writes.len() as u64, Relaxed);
        }
        writes.into_iter().for_each(|write| write.report(commit.clone()));
    }

    /// A write that fails fails its whole group: the causes, such as a full disk, are common to all.
    fn transact(&mut self, uses: Uses, writes: &mut [Box<dyn Write>]) -> Result<(), Fault> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        uses.save(&transaction)?;
        writes.iter_mut().try_for_each(|write| write.apply(&transaction))?;
        let evicted = self.evictor.make_room(&transaction)?;
        transaction.commit()?;
        if evicted {
            self.evictor.shrink_file(&self.connection);
        }
        Ok(())
    }
}
