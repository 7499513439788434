//! What the gate asks of a request's headers, before anything reads its body.

use http::header::CONTENT_TYPE;
use http::{HeaderMap, Request, Version};

use crate::values::{Error, Reason};

pub const MAX_METADATA_BYTES: usize = 16 << 10;
const ACCEPT_ENCODING: &str = "grpc-accept-encoding";

/// The content type, without its parameters.
pub fn media_type(headers: &HeaderMap) -> &str {
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    content_type.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}

pub fn is_grpc<B>(request: &Request<B>) -> bool {
    let is = |known: &str| media_type(request.headers()).eq_ignore_ascii_case(known);
    request.version() == Version::HTTP_2 && (is("application/grpc") || is("application/grpc+proto"))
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
pub fn asks_for_gzip(headers: &HeaderMap, names: [&str; 2]) -> bool {
    names.iter().any(|&name| headers.get(name).is_some_and(|it| it.as_bytes().starts_with(b"gzip")))
}

pub fn withhold_gzip_unless_asked(headers: &mut HeaderMap) {
    if !asks_for_gzip(headers, [ACCEPT_ENCODING, "grpc-encoding"]) {
        headers.remove(ACCEPT_ENCODING);
    }
}
