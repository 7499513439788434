//! What callers put in the queue of the thread that writes.

use rusqlite::Connection;
use tokio::sync::oneshot;

use crate::server::store::error::Fault;

pub enum Request {
    Write(Box<dyn QueuedWrite>),
    /// The sender is dropped once the file is closed.
    Close(oneshot::Sender<()>),
}

/// A change, and someone who waits to hear that it is durable. The trait hides the type of the
/// change's outcome, so that one queue holds changes of every kind.
pub trait QueuedWrite: Send {
    /// Makes the change in the open transaction, and keeps its outcome for `report`.
    fn apply(&mut self, connection: &Connection) -> Result<(), Fault>;

    fn is_awaited(&self) -> bool;

    /// Tells the caller the outcome, or why the transaction failed.
    fn report(self: Box<Self>, commit: Result<(), Fault>);
}

/// A queued write whose change is the closure `F`, which gives a `T`.
pub struct Change<F, T> {
    /// None once it has been applied.
    change: Option<F>,
    outcome: Option<Result<T, Fault>>,
    reply: oneshot::Sender<Result<T, Fault>>,
}

impl<F, T> Change<F, T> {
    pub fn new(change: F, reply: oneshot::Sender<Result<T, Fault>>) -> Self {
        Self { change: Some(change), outcome: None, reply }
    }
}

impl<F, T> QueuedWrite for Change<F, T>
where
    F: FnOnce(&Connection) -> Result<T, Fault> + Send,
    T: Send,
{
    fn apply(&mut self, connection: &Connection) -> Result<(), Fault> {
        let change = self.change.take().expect("a change is applied once");
        match self.outcome.insert(change(connection)) {
            Ok(_) => Ok(()),
            Err(fault) => Err(fault.clone()),
        }
    }

    fn is_awaited(&self) -> bool {
        !self.reply.is_closed()
    }

    fn report(self: Box<Self>, commit: Result<(), Fault>) {
        let Self { outcome, reply, .. } = *self;
        let _ = reply.send(commit.and_then(|()| outcome.expect("it was applied")));
    }
}
