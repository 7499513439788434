//! A request's body as a stream of messages, each of which is admitted before its service sees it.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use futures::{StreamExt, TryStreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::Status;
use tonic::body::Body;

use super::dialect::Dialect;
use super::envelope::{Envelope, PREFIX_BYTES};
use super::upload::Upload;
use crate::server::grpc::admission::CallPermit;
use crate::server::values::{Error, Reason};

/// A request's body, and all that is needed to read it.
pub struct Inbound {
    pub upload: Upload,
    pub dialect: Dialect,
    pub permit: Arc<CallPermit>,
    /// How long the client may be silent while more of the body is due.
    pub idle_timeout: Duration,
}

impl Inbound {
    /// Reads a body that is a series of envelopes. A failure follows the messages that came before
    /// its cause.
    pub fn into_messages(self) -> Body {
        let messages =
            stream::try_unfold((self, BytesMut::new()), async |(inbound, mut buffer)| {
                let message = inbound.next_message(&mut buffer).await?;
                Ok::<_, Status>(message.map(|message| (message, (inbound, buffer))))
            });
        Body::new(StreamBody::new(messages.fuse().map_ok(Frame::data)))
    }

    /// The next message, or None at the body's end. `buffer` holds what has come of the next
    /// messages. It grows only as bytes really arrive, whatever length an envelope claims.
    async fn next_message(&self, buffer: &mut BytesMut) -> Result<Option<Bytes>, Status> {
        loop {
            if let Some(envelope) = self.take_envelope(buffer)? {
                return Ok(Some(self.dialect.admit(envelope, &self.permit).await?));
            }
            let may_pause = self.permit.method.may_pause && buffer.is_empty();
            let patience = if may_pause { Duration::MAX } else { self.idle_timeout };
            match self.upload.next_chunk(patience).await? {
                Some(chunk) => {
                    self.permit.hold(buffer.len() + chunk.len())?;
                    buffer.extend_from_slice(&chunk);
                }
                None if buffer.is_empty() => return Ok(None),
                None => {
                    return Err(Reason::InvalidBody
                        .because("the last message is cut short")
                        .into());
                }
            }
        }
    }

    /// Takes the first envelope from `buffer`, if all of it has come. One that is too large is
    /// refused as soon as its length has.
    fn take_envelope(&self, buffer: &mut BytesMut) -> Result<Option<Envelope>, Error> {
        let Some(&[flags, length @ ..]) = buffer.first_chunk::<PREFIX_BYTES>() else {
            return Ok(None);
        };
        let length = u32::from_be_bytes(length) as usize;
        self.permit.check_size(length)?;
        if buffer.len() < PREFIX_BYTES + length {
            return Ok(None);
        }
        buffer.advance(PREFIX_BYTES);
        let message = buffer.split_to(length).freeze();
        if buffer.is_empty() {
            // Otherwise the buffer would keep the room of the largest message.
            *buffer = BytesMut::new();
        }
        Ok(Some(Envelope { flags, message }))
    }

    /// Reads the whole body, from which `open` then makes one message.
    pub fn into_one_message(
        self,
        open: impl FnOnce(Bytes) -> Result<Envelope, Error> + Send + 'static,
    ) -> Body {
        let message = async move {
            self.permit.check_size(self.upload.announced_length().await)?;
            let mut body = Vec::new();
            while let Some(chunk) = self.upload.next_chunk(self.idle_timeout).await? {
                self.permit.check_size(body.len() + chunk.len())?;
                self.permit.hold(body.len() + chunk.len())?;
                body.extend_from_slice(&chunk);
            }
            let envelope = open(body.into())?;
            let message = self.dialect.admit(envelope, &self.permit).await?;
            Ok::<_, Status>(Frame::data(message))
        };
        Body::new(StreamBody::new(stream::once(message)))
    }
}
