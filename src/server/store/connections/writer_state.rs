//! What the writing thread and its callers know of each other.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

/// The state that the writing thread shares with its callers.
#[derive(Default)]
pub struct WriterState {
    /// Since when another process's lock, an import or an eviction has kept writes waiting.
    held_up_since: watch::Sender<Option<Instant>>,
    is_closing: AtomicBool,
    failures: AtomicU64,
}

impl WriterState {
    /// Marks the start of a hold-up, unless one is under way.
    pub fn note_hold_up(&self) {
        if self.held_up_for().is_none() {
            self.held_up_since.send_replace(Some(Instant::now()));
        }
    }

    pub fn end_hold_up(&self) {
        self.held_up_since.send_if_modified(|since| since.take().is_some());
    }

    /// How long the present hold-up has lasted, if there is one.
    pub fn held_up_for(&self) -> Option<Duration> {
        self.held_up_since.borrow().map(|since| since.elapsed())
    }

    /// Ends once one hold-up has lasted for `time`, which may be at once.
    pub async fn hold_up_of(&self, time: Duration) {
        let mut changes = self.held_up_since.subscribe();
        loop {
            let since = *changes.borrow_and_update();
            match since {
                Some(since) if timeout_at(since + time, changes.changed()).await.is_err() => return,
                Some(_) => {}
                None => changes.changed().await.expect("this holds the sender"),
            }
        }
    }

    pub fn begin_closing(&self) {
        self.is_closing.store(true, Relaxed);
    }

    pub fn is_closing(&self) -> bool {
        self.is_closing.load(Relaxed)
    }

    pub fn add_failures(&self, writes: usize) {
        self.failures.fetch_add(writes as u64, Relaxed);
    }

    /// How many writes have failed.
    pub fn failures(&self) -> u64 {
        self.failures.load(Relaxed)
    }
}
