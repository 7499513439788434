//! A request's body. Over plain HTTP it is read to its end, whether or not its call is let in.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body::Body as _;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::sync::Mutex;
use tokio::time::timeout;
use tonic::Status;

use crate::server::values::Error;

/// Past this many bytes, or `MAX_DISCARDING_TIME`, the rest of a refused body is left unread.
const MAX_DISCARDED_BYTES: usize = 64 << 20;
const MAX_DISCARDING_TIME: Duration = Duration::from_secs(5);

/// A request's body. Its clones share it, so one can discard what a call has left unread.
#[derive(Clone)]
pub struct Upload(Arc<Mutex<Incoming>>);

impl Upload {
    pub fn new(body: Incoming) -> Self {
        Self(Arc::new(Mutex::new(body)))
    }

    /// The least length that the request's headers promise.
    pub async fn announced_length(&self) -> usize {
        self.0.lock().await.size_hint().lower().try_into().unwrap_or(usize::MAX)
    }

    /// The next bytes, or None at the end. It fails if the client is silent for longer than
    /// `patience`.
    pub async fn next_chunk(&self, patience: Duration) -> Result<Option<Bytes>, Status> {
        let mut body = self.0.lock().await;
        let frame = timeout(patience, body.frame()).await;
        let frame = frame.map_err(|_| Error::idle_too_long(patience))?.transpose();
        let frame = frame.map_err(|error| Status::from_error(error.into()))?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }

    /// Reads and drops the rest of the body, and says whether it came to the end. Until then its
    /// client may not see the answer, and HTTP/1.1 cannot carry another call.
    pub async fn discard_rest(&self) -> bool {
        let discard = async {
            let mut body = self.0.lock().await;
            let mut bytes = 0;
            while !body.is_end_stream()
                && let Some(frame) = body.frame().await
            {
                bytes += frame.ok()?.data_ref().map_or(0, |data| data.len());
                if bytes > MAX_DISCARDED_BYTES {
                    return None;
                }
            }
            Some(())
        };
        matches!(timeout(MAX_DISCARDING_TIME, discard).await, Ok(Some(())))
    }
}
