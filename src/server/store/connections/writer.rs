//! The callers' side of the one thread that writes.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::open_file::OpenFile;
use super::queue::{Change, Request};
use super::writer_state::WriterState;
use super::writer_thread::WriterThread;
use crate::server::store::error::Fault;
use crate::server::store::tables::eviction::Evictor;
use crate::server::store::tables::uses::Uses;

/// Queues changes for the thread that writes.
pub struct Writer {
    requests: Sender<Request>,
    pub state: Arc<WriterState>,
}

impl Writer {
    /// Starts the thread, which owns `file` from then on.
    pub fn start(file: OpenFile, uses: Arc<Uses>, max_size: u64) -> Result<Self, Fault> {
        let (sender, requests) = mpsc::channel();
        let state = Arc::<WriterState>::default();
        let evictor = Evictor::new(max_size);
        let writer = WriterThread { file, uses, evictor, state: state.clone() };
        thread::Builder::new().name("cache".to_owned()).spawn(|| writer.serve(requests))?;
        Ok(Self { requests: sender, state })
    }

    /// Queues `change` at once, and dropping the future does not withdraw it. The future ends once
    /// the change is on the disk.
    pub fn write<T, F>(&self, change: F) -> impl Future<Output = Result<T, Fault>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Connection) -> Result<T, Fault> + Send + 'static,
    {
        let (reply, outcome) = oneshot::channel();
        let write = Box::new(Change::new(change, reply));
        let _ = self.requests.send(Request::Write(write));
        async { outcome.await.unwrap_or_else(|_| Err(Fault::Unusable("it is closed".to_owned()))) }
    }

    /// Commits what is queued and closes the connection.
    pub async fn close(&self) {
        self.state.begin_closing();
        let (reply, closed) = oneshot::channel();
        let _ = self.requests.send(Request::Close(reply));
        let _ = closed.await;
    }
}
