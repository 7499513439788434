//! A request in JSON, as the gRPC request that it stands for.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::stream;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method, Request, StatusCode};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Incoming;
use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, MethodDescriptor};
use tonic::Status;
use tonic::body::Body;

use super::survey::count_objects;
use super::{DESCRIPTORS, JsonError, convert};
use crate::grpc::transport::{CallPermit, media_type};
use crate::values::{Error, Reason};

/// What the parser takes for each object, such as a square, and how many a body may have.
const BYTES_PER_OBJECT: usize = 768;
const MAX_OBJECTS: usize = 100_000;
/// A body is charged at most this many times the largest, so that a client always has room for one.
const MAX_CHARGE: usize = 8;
/// A refused body is read this much further. A client that is still sending may not see the answer.
const MAX_DISCARDED_BYTES: usize = 64 << 20;

/// The method that `request` calls, if it is a call that JSON can make.
pub fn method_of<B>(request: &Request<B>) -> Result<MethodDescriptor, JsonError> {
    let refuse = |http, message| Err(JsonError::unimplemented(http, message));
    if request.method() != Method::POST {
        let message = "a call is a POST, such as of {\"n\":8} to /nqueens.v1.NQueensService/Count";
        return refuse(StatusCode::METHOD_NOT_ALLOWED, message);
    }
    // A page can post a form to any address, but must ask before it posts JSON.
    if !media_type(request.headers()).eq_ignore_ascii_case("application/json") {
        let message = "the content type must be application/json, or application/grpc over HTTP/2";
        return refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, message);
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
    if let Some(timeout) = headers.get("connect-timeout-ms") {
        let milliseconds = timeout.to_str().ok().and_then(|text| text.parse::<u64>().ok());
        let refusal = || Reason::InvalidField.because("Connect-Timeout-Ms must be a whole number");
        let timeout = format!("{}m", milliseconds.ok_or_else(refusal)?.min(u32::MAX.into()));
        headers.insert("grpc-timeout", timeout.parse().expect("it is digits and a letter"));
    }
    Ok(request)
}

/// The one gRPC message that `json` stands for. It is read only once the call has been admitted.
pub fn message_body(
    json: Incoming,
    descriptor: MessageDescriptor,
    permit: Arc<CallPermit>,
    idle_timeout: Duration,
) -> Body {
    let message = async move {
        let text = read(json, &permit, idle_timeout).await?;
        Ok::<_, Status>(Frame::data(
            convert(text.len(), move || framed(&text, descriptor, &permit)).await?,
        ))
    };
    Body::new(StreamBody::new(stream::once(message)))
}

async fn read(
    mut body: Incoming,
    permit: &CallPermit,
    idle_timeout: Duration,
) -> Result<Vec<u8>, Status> {
    let (mut text, mut length) = (Vec::new(), 0);
    let silent = |_| Error::idle_too_long(idle_timeout);
    while let Some(frame) =
        tokio::time::timeout(idle_timeout, body.frame()).await.map_err(silent)?
    {
        let data = frame
            .map_err(|error| Status::from_error(error.into()))?
            .into_data()
            .unwrap_or_default();
        length += data.len();
        if permit.check_size(length).is_ok() {
            permit.hold(length)?;
            text.extend_from_slice(&data);
        } else if length - text.len() > MAX_DISCARDED_BYTES {
            break;
        }
    }
    permit.check_size(length)?;
    Ok(text)
}

/// An unknown field is refused, since a constraint that is dropped would give a wrong count.
fn framed(body: &[u8], descriptor: MessageDescriptor, permit: &CallPermit) -> Result<Bytes, Error> {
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
    let bytes = message.encode_to_vec();
    Ok([&[0][..], &(bytes.len() as u32).to_be_bytes(), &bytes].concat().into())
}
