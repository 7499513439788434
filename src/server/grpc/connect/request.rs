//! A request over plain HTTP, as the gRPC request that it stands for.

use std::sync::Arc;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Method, Request, StatusCode, Version};
use prost_reflect::MethodDescriptor;
use tonic::body::Body;

use super::descriptors::DESCRIPTORS;
use super::error::HttpError;
use super::format::{Format, Framing};
use super::json;
use crate::server::grpc::admission::CallPermit;
use crate::server::grpc::admission::headers::media_type;
use crate::server::grpc::inbound::{
    COMPRESSED, Dialect, Envelope, Inbound, PREFIX_BYTES, Translator,
};
use crate::server::values::{Error, Reason};

/// The method that `request` calls, if it is a call that plain HTTP can make.
pub fn method_of<B>(request: &Request<B>) -> Result<MethodDescriptor, HttpError> {
    let refuse = |http, message| Err(HttpError::unimplemented(http, message));
    if request.method() != Method::POST {
        let message = "a call is a POST, such as of {\"n\":8} to /nqueens.v1.NQueensService/Count";
        return refuse(StatusCode::METHOD_NOT_ALLOWED, message);
    }
    match method_at(request.uri().path()) {
        None => refuse(
            StatusCode::NOT_FOUND,
            "there is no such method; a path is like /nqueens.v1.NQueensService/Count",
        ),
        Some(method) if method.is_client_streaming() && !can_send_a_stream(request) => refuse(
            StatusCode::NOT_IMPLEMENTED,
            "only gRPC, or Connect over HTTP/2, can send a stream; for a batch, call CountMany",
        ),
        Some(method) => Ok(method),
    }
}

/// The method at a path of the form `/SERVICE/METHOD`.
fn method_at(path: &str) -> Option<MethodDescriptor> {
    let (service, name) = path.strip_prefix('/')?.split_once('/')?;
    DESCRIPTORS.get_service_by_name(service)?.methods().find(|method| method.name() == name)
}

fn can_send_a_stream<B>(request: &Request<B>) -> bool {
    request.version() == Version::HTTP_2
        && media_type(request.headers()).to_lowercase().starts_with("application/connect+")
}

/// Changes the headers to those of gRPC, and says how the messages are written.
pub fn as_grpc(
    headers: &mut HeaderMap,
    format: Format,
    method: &MethodDescriptor,
) -> Result<Dialect, HttpError> {
    let is_gzip = format.is_gzip(headers)?;
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    headers.remove("grpc-encoding");
    headers.remove("grpc-accept-encoding");
    if headers.get("connect-protocol-version").is_some_and(|version| version != "1") {
        return Err(Reason::InvalidField.because("Connect-Protocol-Version must be 1").into());
    }
    if let Some(timeout) = headers.get("connect-timeout-ms") {
        let timeout = grpc_timeout(timeout)?;
        headers.insert("grpc-timeout", timeout);
    }
    let descriptor = method.input();
    let from_json: Translator = Arc::new(move |body: &[u8], permit: &CallPermit| {
        json::to_protobuf(body, &descriptor, permit)
    });
    Ok(Dialect {
        encoding_header: "Connect-Content-Encoding",
        is_gzip,
        translator: format.is_json.then_some(from_json),
    })
}

/// Turns the value of `Connect-Timeout-Ms` into that of `grpc-timeout`.
fn grpc_timeout(milliseconds: &HeaderValue) -> Result<HeaderValue, Error> {
    let Some(milliseconds) = milliseconds.to_str().ok().and_then(|it| it.parse::<u64>().ok())
    else {
        return Err(Reason::InvalidField.because("Connect-Timeout-Ms must be a whole number"));
    };
    let timeout = format!("{}m", milliseconds.min(u32::MAX.into()));
    Ok(timeout.parse().expect("it is digits and a letter"))
}

/// The gRPC messages that the request's body stands for. It is read only once the call has been
/// admitted.
pub fn body(inbound: Inbound, format: Format, method: &MethodDescriptor) -> Body {
    match format.framing {
        Framing::Envelopes if method.is_client_streaming() => inbound.into_messages(),
        Framing::Envelopes => inbound.into_one_message(open_envelope),
        Framing::Bare | Framing::Lines => {
            let flags = if inbound.dialect.is_gzip { COMPRESSED } else { 0 };
            inbound.into_one_message(move |message| Ok(Envelope { flags, message }))
        }
    }
}

/// Reads a body that must be exactly one envelope.
fn open_envelope(body: Bytes) -> Result<Envelope, Error> {
    match body.split_first_chunk::<PREFIX_BYTES>() {
        Some(([flags, length @ ..], rest))
            if u32::from_be_bytes(*length) as usize == rest.len() =>
        {
            Ok(Envelope { flags: *flags, message: body.slice(PREFIX_BYTES..) })
        }
        _ => Err(Reason::InvalidBody.because(
            "the body must be one message in its envelope; for bare JSON, post application/json",
        )),
    }
}
