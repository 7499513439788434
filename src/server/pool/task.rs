//! The handle on a task that has been given to the pool.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use tokio::sync::oneshot;

use crate::server::values::Error;

/// A task's result, or the news that it panicked, which harms no other task. Dropping it tells the
/// task to stop.
#[must_use]
pub struct Task<T> {
    pub(super) result: oneshot::Receiver<T>,
    pub(super) abandoned: Arc<AtomicBool>,
}

impl<T> Future for Task<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.result).poll(context).map_err(|_| Error::panicked())
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }
}
