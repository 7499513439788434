//! The three ways to wait for a write. They differ only while the writer is held up.

use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;
use tokio::time::sleep;

use super::connections::PATIENCE;
use super::error::Fault;
use super::handle::{MAX_DEFERRED_BYTES, Store};
use crate::server::values::Error;

/// The longest that a caller waits for a hold-up to end.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// An answer may wait for its CPU time divided by this.
const WAIT_PER_CPU: u32 = 20;
/// How much longer an answer may wait for a slow disk, which shows as no hold-up.
const SLOW_DISK: Duration = Duration::from_secs(10);

impl Store {
    /// Makes a change, and waits for as long as that takes.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let written = self.writer.write(|connection| Ok(change(connection)?));
        written.await.map_err(|fault| fault.at(&self.path))
    }

    /// Makes a change that a caller has asked for. If the wait times out, or the future is dropped,
    /// before its turn has come, the change is not made.
    pub(super) async fn write_or_give_up<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        // `caller` lives as long as this future, so the writer can tell whether it still waits.
        let caller = Arc::new(());
        let waiting = Arc::downgrade(&caller);
        let change = move |connection: &Connection| match waiting.upgrade() {
            Some(_) => change(connection).map(Some),
            None => Ok(None),
        };
        tokio::select! {
            written = self.write(change) => Ok(written?.expect("the caller is here")),
            () = sleep(MAX_WAIT) => Err(Error::overloaded(
                "the cache is busy with an import, or locked by another process"
            )),
        }
    }

    /// Stores work that took `cpu` and holds about so many `bytes`. It gives None rather than keep
    /// the answer waiting for long, and the change is then written as soon as it can be.
    pub(super) async fn write_or_defer<T: Send + 'static>(
        &self,
        bytes: usize,
        cpu: Duration,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<Option<T>, Error> {
        let state = &self.writer.state;
        let permits = bytes.min(MAX_DEFERRED_BYTES) as u32;
        let room = self.deferred.clone().try_acquire_many_owned(permits);
        if room.is_err() && state.held_up_for().is_some_and(|time| time >= PATIENCE) {
            state.add_failures(1);
            return Err(Fault::Unusable("too many results wait for it".to_owned()).at(&self.path));
        }
        let patience = (cpu / WAIT_PER_CPU).clamp(PATIENCE, MAX_WAIT);
        let change = move |connection: &Connection| {
            let outcome = change(connection);
            // The room stays taken for as long as the change is queued, even if its caller leaves.
            drop(room);
            outcome
        };
        tokio::select! {
            biased;
            written = self.write(change) => written.map(Some),
            () = state.hold_up_of(patience) => Ok(None),
            () = sleep(patience + SLOW_DISK) => Ok(None),
        }
    }
}
