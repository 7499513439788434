//! A gRPC response, in the format of its request.

use std::convert::Infallible;
use std::io::Read;

use bytes::{Buf, Bytes};
use flate2::Compression;
use flate2::read::GzEncoder;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Response, StatusCode};
use http_body::Frame;
use http_body_util::StreamBody;
use prost_reflect::{DynamicMessage, MessageDescriptor, SerializeOptions};
use serde_json::json;
use tokio::sync::Semaphore;
use tonic::body::Body;
use tonic::codec::{DecodeBuf, Decoder};
use tonic::{Status, Streaming};

use super::error::HttpError;
use super::format::{END_OF_STREAM, Format, Framing};
use crate::server::grpc::admission::SMALL_MESSAGE_BYTES;
use crate::server::grpc::inbound::{COMPRESSED, enclose};
use crate::server::values::{Error, Reason};

/// A shorter message would gain nothing from gzip.
const WORTH_COMPRESSING: usize = 1024;

/// On its way to JSON, a message takes some fifty times its size. So only this many bytes of large
/// messages are converted at once, whatever the number of streams.
const BYTES_CONVERTED_AT_ONCE: usize = 4 << 20;

/// A message as it is sent.
struct Encoded {
    bytes: Bytes,
    is_compressed: bool,
}

/// Turns a gRPC response, whose messages are of type `descriptor`, into one in `format`. It fails
/// if the call does before its first message. A later failure ends the stream.
pub async fn from_grpc(
    response: Response<Body>,
    format: Format,
    descriptor: MessageDescriptor,
) -> Result<Response<Body>, HttpError> {
    if let Some(status) = Status::from_header_map(response.headers()) {
        return Err(status.into());
    }
    let body = response.into_body();
    let messages = Streaming::new_response(Undecoded, body, StatusCode::OK, None, Some(usize::MAX));
    let mut messages =
        messages.and_then(move |message| convert(message, format, descriptor.clone())).boxed();
    // The headers depend on the first message, or on the failure that comes in its place.
    let first = messages.try_next().await?;
    let is_gzip = match format.framing {
        Framing::Envelopes => format.compresses,
        Framing::Bare | Framing::Lines => {
            first.as_ref().is_some_and(|message| message.is_compressed)
        }
    };
    let messages = stream::iter(first.map(Ok)).chain(messages).map_ok(|message| message.bytes);
    let mut response = format.respond(messages.boxed());
    if is_gzip {
        response.headers_mut().insert(format.encoding_header(), HeaderValue::from_static("gzip"));
    }
    Ok(response)
}

/// Puts a message into `format`, off the async threads if it is large.
async fn convert(
    message: Bytes,
    format: Format,
    descriptor: MessageDescriptor,
) -> Result<Encoded, Status> {
    static ROOM: Semaphore = Semaphore::const_new(BYTES_CONVERTED_AT_ONCE);
    if message.len() <= SMALL_MESSAGE_BYTES {
        return Ok(format.encode(message, descriptor)?);
    }
    let room = ROOM.acquire_many(message.len().min(BYTES_CONVERTED_AT_ONCE) as u32).await;
    let converting = tokio::task::spawn_blocking(move || {
        // The work goes on if the call is dropped, so it is the work that holds the room.
        let _room = room;
        format.encode(message, descriptor)
    });
    let encoded = converting.await.map_err(Error::from)?;
    Ok(encoded?)
}

impl Format {
    /// The response of a call that has sent no message. A stream in envelopes has its error at its
    /// end.
    pub fn refuse(self, error: HttpError) -> Response<Body> {
        let mut response = match self.framing {
            Framing::Envelopes => self.respond(stream::iter([Err(*error.status)]).boxed()),
            Framing::Bare | Framing::Lines => error.into_response(),
        };
        response.headers_mut().insert(self.accept_header(), HeaderValue::from_static("gzip"));
        response
    }

    /// A response with the status 200, whose body is the encoded `messages` and then their `end`.
    fn respond(self, messages: BoxStream<'static, Result<Bytes, Status>>) -> Response<Body> {
        let frames = stream::unfold(Some(messages), move |mut messages| async move {
            // `messages` is None once the end has been sent.
            match messages.as_mut()?.try_next().await {
                Ok(Some(message)) => Some((message, messages)),
                Ok(None) => Some((self.end(None)?, None)),
                Err(failure) => Some((self.end(Some(failure))?, None)),
            }
        });
        let body = StreamBody::new(frames.map(|bytes| Ok::<_, Infallible>(Frame::data(bytes))));
        let response = Response::builder().header(CONTENT_TYPE, self.content_type());
        response.body(Body::new(body)).expect("the header is a constant")
    }

    /// What follows the last message. Envelopes always have an end, and the other framings only
    /// after a failure.
    fn end(self, failure: Option<Status>) -> Option<Bytes> {
        let error = failure.map(|status| json!({"error": HttpError::from(status).to_json()}));
        match self.framing {
            Framing::Envelopes => {
                Some(enclose(END_OF_STREAM, error.unwrap_or(json!({})).to_string().as_bytes()))
            }
            Framing::Bare | Framing::Lines => error.map(|error| format!("{error}\n").into()),
        }
    }

    fn encode(self, message: Bytes, descriptor: MessageDescriptor) -> Result<Encoded, Error> {
        let mut message = if self.is_json { json_line(message, descriptor)? } else { message };
        let is_compressed = self.compresses && message.len() >= WORTH_COMPRESSING;
        if is_compressed {
            message = compress(&message);
        }
        if self.framing == Framing::Envelopes {
            message = enclose(if is_compressed { COMPRESSED } else { 0 }, &message);
        }
        Ok(Encoded { bytes: message, is_compressed })
    }
}

fn compress(message: &[u8]) -> Bytes {
    let mut compressed = Vec::new();
    let mut encoder = GzEncoder::new(message, Compression::fast());
    encoder.read_to_end(&mut compressed).expect("memory can be read");
    compressed.into()
}

/// Turns a message in protobuf into one line of JSON.
fn json_line(message: Bytes, descriptor: MessageDescriptor) -> Result<Bytes, Error> {
    let message =
        DynamicMessage::decode(descriptor, message).map_err(|it| Reason::Internal.because(it))?;
    // Someone with no schema at hand should see a false or a 0, and not have to infer it.
    let options = SerializeOptions::new().skip_default_fields(false);
    let mut text = Vec::new();
    let written =
        message.serialize_with_options(&mut serde_json::Serializer::new(&mut text), &options);
    written.map_err(|error| Reason::Internal.because(error))?;
    text.push(b'\n');
    Ok(text.into())
}

/// A decoder that gives each message's bytes as they are.
struct Undecoded;

impl Decoder for Undecoded {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf) -> Result<Option<Bytes>, Status> {
        Ok(Some(message.copy_to_bytes(message.remaining())))
    }
}
