//! A request's body, which is read to its end whether or not its call is let in.

use std::sync::Arc;
use std::time::Duration;

use http_body::Body as _;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::sync::Mutex;
use tokio::time::timeout;
use tonic::Status;

use crate::grpc::transport::CallPermit;
use crate::values::Error;

/// What a refused body may cost.
const MAX_DISCARDED_BYTES: usize = 64 << 20;
const MAX_DISCARDING_TIME: Duration = Duration::from_secs(5);

/// Its clones share the body.
#[derive(Clone)]
pub struct Upload(Arc<Mutex<Incoming>>);

impl Upload {
    pub fn new(body: Incoming) -> Self {
        Self(Arc::new(Mutex::new(body)))
    }

    pub async fn read(
        &self,
        permit: &CallPermit,
        idle_timeout: Duration,
    ) -> Result<Vec<u8>, Status> {
        let (mut body, mut bytes) = (self.0.lock().await, Vec::new());
        permit.check_size(body.size_hint().lower().try_into().unwrap_or(usize::MAX))?;
        let silent = |_| Error::idle_too_long(idle_timeout);
        while let Some(frame) = timeout(idle_timeout, body.frame()).await.map_err(silent)? {
            let frame = frame.map_err(|error| Status::from_error(error.into()))?;
            let data = frame.into_data().unwrap_or_default();
            permit.make_room_for(bytes.len() + data.len(), false)?;
            bytes.extend_from_slice(&data);
        }
        Ok(bytes)
    }

    /// Whether the body has come to its end. Until then its client may not see the answer, and HTTP/1.1
    /// cannot carry another call.
    pub async fn discard_rest(&self) -> bool {
        let discard = async {
            let (mut body, mut bytes) = (self.0.lock().await, 0);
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
