//! A request over plain HTTP, as the gRPC request that it stands for.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use futures::stream;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method, Request, StatusCode};
use http_body::Frame;
use http_body_util::StreamBody;
use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, MethodDescriptor};
use tonic::Status;
use tonic::body::Body;

use super::format::{COMPRESSED, Framing, envelope};
use super::survey::count_objects;
use super::{DESCRIPTORS, Format, HttpError, Upload, convert};
use crate::grpc::transport::CallPermit;
use crate::values::{Error, Reason};

/// What the parser takes for each object, such as a square, and how many a body may have.
const BYTES_PER_OBJECT: usize = 768;
const MAX_OBJECTS: usize = 100_000;
/// A body is charged at most this many times the largest, so that a client always has room for one.
const MAX_CHARGE: usize = 8;

/// The method that `request` calls, if it is a call that plain HTTP can make.
pub fn method_of<B>(request: &Request<B>) -> Result<MethodDescriptor, HttpError> {
    let refuse = |http, message| Err(HttpError::unimplemented(http, message));
    if request.method() != Method::POST {
        let message = "a call is a POST, such as of {\"n\":8} to /nqueens.v1.NQueensService/Count";
        return refuse(StatusCode::METHOD_NOT_ALLOWED, message);
    }
    let find = |(service, name)| {
        DESCRIPTORS.get_service_by_name(service)?.methods().find(|method| method.name() == name)
    };
    match request.uri().path().strip_prefix('/').and_then(|it| it.split_once('/')).and_then(find) {
        None => refuse(
            StatusCode::NOT_FOUND,
            "there is no such method; a path is like /nqueens.v1.NQueensService/Count",
        ),
        Some(method) if method.is_client_streaming() => refuse(
            StatusCode::NOT_IMPLEMENTED,
            "only gRPC can send a stream; for a batch, call CountMany",
        ),
        Some(method) => Ok(method),
    }
}

/// Changes the headers, and leaves the body to `message_body`.
pub fn as_grpc<B>(mut request: Request<B>) -> Result<Request<B>, Error> {
    let headers = request.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    headers.remove("grpc-encoding");
    headers.remove("grpc-accept-encoding");
    if headers.get("connect-protocol-version").is_some_and(|version| version != "1") {
        return Err(Reason::InvalidField.because("Connect-Protocol-Version must be 1"));
    }
    if let Some(timeout) = headers.get("connect-timeout-ms") {
        let milliseconds = timeout.to_str().ok().and_then(|text| text.parse::<u64>().ok());
        let refusal = || Reason::InvalidField.because("Connect-Timeout-Ms must be a whole number");
        let timeout = format!("{}m", milliseconds.ok_or_else(refusal)?.min(u32::MAX.into()));
        headers.insert("grpc-timeout", timeout.parse().expect("it is digits and a letter"));
    }
    Ok(request)
}

/// The one gRPC message that `upload` stands for. It is read only once the call has been admitted.
pub fn message_body(
    upload: Upload,
    (format, is_gzip): (Format, bool),
    descriptor: MessageDescriptor,
    permit: Arc<CallPermit>,
    idle_timeout: Duration,
) -> Body {
    let message = async move {
        let body = upload.read(&permit, idle_timeout).await?;
        let bytes = if is_gzip { usize::MAX } else { body.len() };
        let to_grpc = move || {
            let (message, is_compressed) = match format.framing {
                Framing::Envelopes => open_envelope(&body, is_gzip)?,
                Framing::Bare | Framing::Lines => (&body[..], is_gzip),
            };
            let inflated = is_compressed.then(|| inflate(message, &permit)).transpose()?;
            let message = inflated.as_deref().unwrap_or(message);
            Ok(match format.is_json {
                true => envelope(0, &from_json(message, descriptor, &permit)?),
                false => envelope(0, message),
            })
        };
        Ok::<_, Status>(Frame::data(convert(bytes, to_grpc).await?))
    };
    Body::new(StreamBody::new(stream::once(message)))
}

/// The message, and whether it is compressed.
fn open_envelope(body: &[u8], may_be_compressed: bool) -> Result<(&[u8], bool), Error> {
    let is_whole = |([_, length @ ..], message): &(&[u8; 5], &[u8])| {
        u32::from_be_bytes(*length) as usize == message.len()
    };
    let fault = match body.split_first_chunk().filter(is_whole) {
        Some(([0, ..], message)) => return Ok((message, false)),
        Some(([COMPRESSED, ..], message)) if may_be_compressed => return Ok((message, true)),
        Some(([COMPRESSED, ..], _)) => {
            "the message is compressed, but there is no Connect-Content-Encoding"
        }
        Some(_) => "the message's envelope has unknown flags",
        None => {
            "the body must be one message in its envelope; for bare JSON, post application/json"
        }
    };
    Err(Reason::InvalidBody.because(fault))
}

fn inflate(compressed: &[u8], permit: &CallPermit) -> Result<Vec<u8>, Error> {
    let (mut message, limit) = (Vec::new(), permit.check_size(compressed.len())?);
    permit.make_room_for(compressed.len(), true)?;
    // An empty message may be sent as it is, whatever the encoding.
    if !compressed.is_empty() {
        let read = MultiGzDecoder::new(compressed)
            .take((limit as u64).saturating_add(1))
            .read_to_end(&mut message);
        read.map_err(|error| {
            Reason::InvalidBody.because(format!("the body is not gzip: {error}"))
        })?;
    }
    permit.check_size(message.len())?;
    Ok(message)
}

/// An unknown field is refused, since a constraint that is dropped would give a wrong count.
fn from_json(
    body: &[u8],
    descriptor: MessageDescriptor,
    permit: &CallPermit,
) -> Result<Vec<u8>, Error> {
    // This takes off a byte-order mark, which files from Windows have.
    let text = encoding_rs::UTF_8.decode(body).0;
    let text = if text.trim().is_empty() { "{}" } else { &text };
    let invalid = |error: serde_json::Error| {
        // It may quote any amount of the text.
        let (name, cause) =
            (descriptor.name(), String::from_iter(error.to_string().chars().take(300)));
        Reason::InvalidJson.because(format!("the body is not a {name} in JSON: {cause}"))
    };
    let objects = count_objects(text).map_err(invalid)?;
    if objects > MAX_OBJECTS {
        let message =
            format!("the body has {objects} objects, but may have {MAX_OBJECTS}; gRPC takes more");
        return Err(Reason::MessageTooLarge.because(message));
    }
    let most = permit.check_size(body.len())?.saturating_mul(MAX_CHARGE);
    permit.hold(most.min(body.len() + objects * BYTES_PER_OBJECT))?;
    let mut parser = serde_json::Deserializer::from_str(text);
    let message = DynamicMessage::deserialize(descriptor.clone(), &mut parser).map_err(invalid)?;
    Ok(message.encode_to_vec())
}
