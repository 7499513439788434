//! The three ways to wait for a write. They differ only while the writer is held up.

use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;
use tokio::time::sleep;

use super::Store;
use super::connections::writer::PATIENCE;
use super::error::Fault;
use crate::server::values::Error;

/// The most that deferred writes may hold. Past it, answers are not stored.
pub const MAX_DEFERRED_BYTES: usize = 64 << 20;
/// The longest that a caller waits for a hold-up to end.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// An answer may wait for this fraction of the time that it took.
const WAIT_PER_CPU: u32 = 20;
/// What a slow disk, which shows no hold-up, may add to that.
const SLOW_DISK: Duration = Duration::from_secs(10);

impl Store {
    /// Waits for as long as it takes.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let written = self.writer.write(|connection| Ok(change(connection)?));
        written.await.map_err(|fault| fault.at(&self.path))
    }

    /// For a change that a caller has asked for. If it fails, or is dropped, before its turn has
    /// come, the change is not made.
    pub(super) async fn write_or_give_up<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let caller = Arc::new(());
        let waiting = Arc::downgrade(&caller);
        let change = move |it: &Connection| waiting.upgrade().map(|_| change(it)).transpose();
        tokio::select! {
            written = self.write(change) => Ok(written?.expect("the caller is here")),
            () = sleep(MAX_WAIT) => Err(Error::overloaded(
                "the cache is busy with an import, or locked by another process"
            )),
        }
    }

    /// For work that took `cpu`, and holds about so many `bytes`. None if it would keep its answer
    /// waiting: it is then written as soon as it can be.
    pub(super) async fn write_or_defer<T: Send + 'static>(
        &self,
        bytes: usize,
        cpu: Duration,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<Option<T>, Error> {
        let state = &self.writer.state;
        let room =
            self.deferred.clone().try_acquire_many_owned(bytes.min(MAX_DEFERRED_BYTES) as u32);
        if room.is_err() && state.held_up_for().is_some_and(|time| time >= PATIENCE) {
            state.add_failures(1);
            return Err(Fault::Unusable("too many results wait for it".to_owned()).at(&self.path));
        }
        let patience = (cpu / WAIT_PER_CPU).clamp(PATIENCE, MAX_WAIT);
        tokio::select! {
            biased;
            written = self.write(move |connection| (change(connection), room).0) => written.map(Some),
            () = state.hold_up_of(patience) => Ok(None),
            () = sleep(patience + SLOW_DISK) => Ok(None),
        }
    }
}
