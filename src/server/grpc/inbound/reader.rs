//! A request's body as a stream of messages, each of which is admitted before its service sees it.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use futures::{StreamExt, TryStreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::Status;
use tonic::body::Body;

use super::dialect::{Dialect, PREFIX_BYTES};
use super::upload::Upload;
use crate::server::grpc::admission::CallPermit;
use crate::server::values::{Error, Reason};

pub struct Inbound {
    pub upload: Upload,
    pub dialect: Dialect,
    pub permit: Arc<CallPermit>,
    pub idle_timeout: Duration,
}

impl Inbound {
    /// For a body of envelopes. A failure follows the messages that came before its cause.
    pub fn into_messages(self) -> Body {
        let messages =
            stream::try_unfold((self, BytesMut::new()), async |(inbound, mut buffer)| {
                let message = inbound.next_message(&mut buffer).await?;
                Ok::<_, Status>(message.map(|message| (message, (inbound, buffer))))
            });
        Body::new(StreamBody::new(messages.fuse().map_ok(Frame::data)))
    }

    /// `buffer` holds what has come of the next messages. It grows only as bytes really arrive.
    async fn next_message(&self, buffer: &mut BytesMut) -> Result<Option<Bytes>, Status> {
        loop {
            if let Some(&[flags, ref length @ ..]) = buffer.first_chunk::<PREFIX_BYTES>() {
                let length = u32::from_be_bytes(*length) as usize;
                self.permit.check_size(length)?;
                if buffer.len() >= PREFIX_BYTES + length {
                    buffer.advance(PREFIX_BYTES);
                    let message = buffer.split_to(length).freeze();
                    if buffer.is_empty() {
                        // Otherwise it would keep the room of the largest message.
                        *buffer = BytesMut::new();
                    }
                    return Ok(Some(self.dialect.admit(flags, message, &self.permit).await?));
                }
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

    /// For a body that is read whole, and is then made into one message by `open`, which also gives its flags.
    pub fn into_one_message(
        self,
        open: impl FnOnce(Bytes) -> Result<(u8, Bytes), Error> + Send + 'static,
    ) -> Body {
        let message = async move {
            self.permit.check_size(self.upload.announced_length().await)?;
            let mut body = Vec::new();
            while let Some(chunk) = self.upload.next_chunk(self.idle_timeout).await? {
                self.permit.check_size(body.len() + chunk.len())?;
                self.permit.hold(body.len() + chunk.len())?;
                body.extend_from_slice(&chunk);
            }
            let (flags, message) = open(body.into())?;
            Ok::<_, Status>(Frame::data(self.dialect.admit(flags, message, &self.permit).await?))
        };
        Body::new(StreamBody::new(stream::once(message)))
    }
}
