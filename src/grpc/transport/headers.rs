//! What the gate asks of a request's headers, before anything reads its body.

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use tonic::Status;
use tonic::body::Body;

use crate::values::{Error, Reason};

pub const MAX_METADATA_BYTES: usize = 16 << 10;
const ACCEPT_ENCODING: &str = "grpc-accept-encoding";

pub fn is_grpc(headers: &HeaderMap) -> bool {
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = content_type.and_then(|value| value.split(';').next()).unwrap_or_default();
    let is = |known: &str| media_type.trim().eq_ignore_ascii_case(known);
    is("application/grpc") || is("application/grpc+proto")
}

/// A gRPC error has the status 200, which another client would take for success.
pub fn unsupported_media_type() -> Response<Body> {
    let message = "this server speaks gRPC, so the content type must be application/grpc";
    let mut response = Status::from(Reason::InvalidField.because(message)).into_http::<()>();
    *response.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
    response.map(|()| Body::new(format!("{message}\n")))
}

pub fn check_size(headers: &HeaderMap) -> Result<(), Error> {
    // As HTTP/2 counts it.
    let size: usize =
        headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 32).sum();
    if size <= MAX_METADATA_BYTES {
        return Ok(());
    }
    let message = format!("the metadata has {size} bytes, but may have {MAX_METADATA_BYTES}");
    Err(Reason::MessageTooLarge.because(message))
}

/// Many clients list gzip among all that they can read, and it would slow their streams many times
/// over. So a client gets it only if it names it first, or compresses its own request.
pub fn withhold_gzip_unless_asked(headers: &mut HeaderMap) {
    let asks = |name| headers.get(name).is_some_and(|it| it.as_bytes().starts_with(b"gzip"));
    if !(asks(ACCEPT_ENCODING) || asks("grpc-encoding")) {
        headers.remove(ACCEPT_ENCODING);
    }
}
