//! Takes one message of a request from the form in which it came to plain protobuf. Each step is
//! charged for before it is taken.

use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;
use flate2::read::MultiGzDecoder;

use super::envelope::{COMPRESSED, Envelope, enclose};
use crate::server::grpc::admission::{CallPermit, SMALL_MESSAGE_BYTES};
use crate::server::values::{Error, Reason};

/// No gzip data of this size inflates to enough to hold up an async thread.
const SMALL_COMPRESSED_BYTES: usize = 256;

/// Turns a message of another format into protobuf.
pub type Translator = Arc<dyn Fn(&[u8], &CallPermit) -> Result<Vec<u8>, Error> + Send + Sync>;

/// How a request's messages are written.
#[derive(Clone)]
pub struct Dialect {
    /// The header that names the encoding. It is used only in errors.
    pub encoding_header: &'static str,
    /// Whether that header names gzip.
    pub is_gzip: bool,
    /// Turns each message into protobuf, unless it is in protobuf already.
    pub translator: Option<Translator>,
}

impl Dialect {
    /// Gives a message in plain protobuf and in a gRPC envelope, once the call has paid for the
    /// memory that its service needs to decode it. A large message is converted off the async
    /// threads.
    pub async fn admit(
        &self,
        Envelope { flags, message }: Envelope,
        permit: &Arc<CallPermit>,
    ) -> Result<Bytes, Error> {
        let is_compressed = match flags {
            0 => false,
            COMPRESSED if self.is_gzip => true,
            COMPRESSED => {
                let header = self.encoding_header;
                let cause = format!("the message is compressed, but there is no {header}");
                return Err(Reason::InvalidBody.because(cause));
            }
            _ => {
                return Err(Reason::InvalidBody.because("the message's envelope has unknown flags"));
            }
        };
        let small = if is_compressed { SMALL_COMPRESSED_BYTES } else { SMALL_MESSAGE_BYTES };
        if message.len() <= small {
            return self.convert(message, is_compressed, permit);
        }
        let dialect = self.clone();
        let permit = permit.clone();
        tokio::task::spawn_blocking(move || dialect.convert(message, is_compressed, &permit))
            .await?
    }

    fn convert(
        &self,
        mut message: Bytes,
        is_compressed: bool,
        permit: &CallPermit,
    ) -> Result<Bytes, Error> {
        // An empty message may be sent as it is, whatever the encoding.
        if is_compressed && !message.is_empty() {
            message = inflate(&message, permit)?.into();
        }
        if let Some(translate) = &self.translator {
            message = translate(&message, permit)?.into();
        }
        if let Some(layout) = &permit.method.request {
            let decoded = layout.survey(&message).map_err(|cause| {
                let method = &permit.method.name;
                Reason::InvalidBody
                    .because(format!("this is no request of {method} in protobuf: {cause}"))
            })?;
            // The service copies the message, and then decodes the copy.
            permit.hold(message.len() + decoded.max(message.len()))?;
        }
        Ok(enclose(0, &message))
    }
}

/// Decompresses in steps, and charges `permit` before each, since a short message may inflate to
/// any size.
fn inflate(compressed: &[u8], permit: &CallPermit) -> Result<Vec<u8>, Error> {
    let mut decoder = MultiGzDecoder::new(compressed);
    let mut message = Vec::new();
    loop {
        // A step is at most a quarter of what there is, and one byte past the limit shows that it
        // is passed.
        let room = permit.check_size(message.len())? - message.len();
        let step = (message.len() / 4).max(SMALL_MESSAGE_BYTES / 2).min(room.saturating_add(1));
        permit.hold(compressed.len() + message.len() + step)?;
        message.reserve_exact(step);
        let read = decoder.by_ref().take(step as u64).read_to_end(&mut message);
        match read {
            Ok(length) if length < step => return Ok(message),
            Ok(_) => {}
            Err(error) => {
                return Err(Reason::InvalidBody.because(format!("the body is not gzip: {error}")));
            }
        }
    }
}
