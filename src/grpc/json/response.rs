//! A gRPC response as JSON: a line for each message.

use std::convert::Infallible;

use bytes::{Buf, Bytes};
use futures::{StreamExt, TryStreamExt, stream};
use http::header::CONTENT_TYPE;
use http::{Response, StatusCode};
use http_body::Frame;
use http_body_util::StreamBody;
use prost_reflect::{DynamicMessage, MessageDescriptor, MethodDescriptor, SerializeOptions};
use serde_json::json;
use tonic::body::Body;
use tonic::codec::{DecodeBuf, Decoder};
use tonic::{Status, Streaming};

use super::{JsonError, convert};
use crate::values::{Error, Reason};

/// A failure before the first message is the response's status. A later one is its last line.
pub async fn from_grpc(
    response: Response<Body>,
    method: MethodDescriptor,
) -> Result<Response<Body>, JsonError> {
    if let Some(status) = Status::from_header_map(response.headers()) {
        return Err(status.into());
    }
    let (body, output) = (response.into_body(), method.output());
    let messages = Streaming::new_response(Undecoded, body, StatusCode::OK, None, Some(usize::MAX));
    let to_line = move |bytes: Bytes| {
        let output = output.clone();
        async move { Ok(convert(bytes.len(), move || line(bytes, output)).await?) }
    };
    let mut lines = messages.and_then(to_line).boxed();
    let first = lines.try_next().await?;
    let frames = stream::iter(first.map(Ok)).chain(lines).map(|line| {
        let last = |status| format!("{}\n", json!({"error": JsonError::from(status).to_json()}));
        Ok::<_, Infallible>(Frame::data(line.unwrap_or_else(|status: Status| last(status).into())))
    });
    let content_type =
        if method.is_server_streaming() { "application/x-ndjson" } else { "application/json" };
    let response = Response::builder().header(CONTENT_TYPE, content_type);
    Ok(response.body(Body::new(StreamBody::new(frames))).expect("the header is a constant"))
}

fn line(message: Bytes, descriptor: MessageDescriptor) -> Result<Bytes, Error> {
    let message =
        DynamicMessage::decode(descriptor, message).map_err(|it| Reason::Internal.because(it))?;
    // Someone with no schema at hand should see a false or a 0, and not have to infer it.
    let (options, mut text) = (SerializeOptions::new().skip_default_fields(false), Vec::new());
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
