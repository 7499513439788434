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

use super::format::{END_OF_STREAM, Framing};
use super::{Format, HttpError};
use crate::server::grpc::admission::SMALL_MESSAGE_BYTES;
use crate::server::grpc::inbound::{COMPRESSED, envelope};
use crate::server::values::{Error, Reason};

/// A shorter message would gain nothing from gzip.
const WORTH_COMPRESSING: usize = 1024;

/// On its way to JSON, a message takes some fifty times its size. So only this many bytes of large messages
/// are converted at once, whatever the number of streams.
const BYTES_CONVERTED_AT_ONCE: usize = 4 << 20;

/// A message as it is sent, and whether it is compressed.
type Encoded = (Bytes, bool);

/// It fails if the call does before its first message. A later failure ends the stream.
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
    let encode = move |bytes: Bytes| {
        let descriptor = descriptor.clone();
        async move { Ok(convert(bytes.len(), move || format.encode(bytes, descriptor)).await?) }
    };
    let mut messages = messages.and_then(encode).boxed();
    let first = messages.try_next().await?;
    let is_gzip = match format.framing {
        Framing::Envelopes => format.compresses,
        Framing::Bare | Framing::Lines => first.as_ref().is_some_and(|message| message.1),
    };
    let messages = stream::iter(first.map(Ok)).chain(messages).map_ok(|message| message.0);
    let mut response = format.respond(messages.boxed());
    if is_gzip {
        response.headers_mut().insert(format.encoding_header(), HeaderValue::from_static("gzip"));
    }
    Ok(response)
}

/// Converts a message of so many `bytes`, off the async threads if it is large.
async fn convert(
    bytes: usize,
    work: impl FnOnce() -> Result<Encoded, Error> + Send + 'static,
) -> Result<Encoded, Error> {
    static ROOM: Semaphore = Semaphore::const_new(BYTES_CONVERTED_AT_ONCE);
    if bytes <= SMALL_MESSAGE_BYTES {
        return work();
    }
    let room = ROOM.acquire_many(bytes.min(BYTES_CONVERTED_AT_ONCE) as u32).await;
    tokio::task::spawn_blocking(move || {
        let _room = room;
        work()
    })
    .await?
}

impl Format {
    /// The response of a call that has sent no message. A stream in envelopes has its error at its end.
    pub fn refuse(self, error: HttpError) -> Response<Body> {
        let mut response = match self.framing {
            Framing::Envelopes => self.respond(stream::iter([Err(*error.status)]).boxed()),
            Framing::Bare | Framing::Lines => error.into_response(),
        };
        response.headers_mut().insert(self.accept_header(), HeaderValue::from_static("gzip"));
        response
    }

    fn respond(self, messages: BoxStream<'static, Result<Bytes, Status>>) -> Response<Body> {
        let frames = stream::unfold(Some(messages), move |mut messages| async move {
            match messages.as_mut()?.try_next().await {
                Ok(Some(message)) => Some((message, messages)),
                end => Some((self.end(end.err())?, None)),
            }
        });
        let body = StreamBody::new(frames.map(|bytes| Ok::<_, Infallible>(Frame::data(bytes))));
        let response = Response::builder().header(CONTENT_TYPE, self.content_type());
        response.body(Body::new(body)).expect("the header is a constant")
    }

    /// What follows the last message.
    fn end(self, failure: Option<Status>) -> Option<Bytes> {
        let error = failure.map(|status| json!({"error": HttpError::from(status).to_json()}));
        match self.framing {
            Framing::Envelopes => {
                Some(envelope(END_OF_STREAM, error.unwrap_or(json!({})).to_string().as_bytes()))
            }
            Framing::Bare | Framing::Lines => error.map(|error| format!("{error}\n").into()),
        }
    }

    fn encode(self, message: Bytes, descriptor: MessageDescriptor) -> Result<Encoded, Error> {
        let mut message = if self.is_json { line(message, descriptor)? } else { message };
        let is_compressed = self.compresses && message.len() >= WORTH_COMPRESSING;
        if is_compressed {
            let mut compressed = Vec::new();
            let read =
                GzEncoder::new(&message[..], Compression::fast()).read_to_end(&mut compressed);
            read.expect("memory can be read");
            message = compressed.into();
        }
        if self.framing == Framing::Envelopes {
            message = envelope(if is_compressed { COMPRESSED } else { 0 }, &message);
        }
        Ok((message, is_compressed))
    }
}

fn line(message: Bytes, descriptor: MessageDescriptor) -> Result<Bytes, Error> {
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

/// Gives each message's bytes.
struct Undecoded;

impl Decoder for Undecoded {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf) -> Result<Option<Bytes>, Status> {
        Ok(Some(message.copy_to_bytes(message.remaining())))
    }
}
