//! What the server reads from a request's headers, before anything reads its body.

use http::header::CONTENT_TYPE;
use http::{HeaderMap, Request, Version};

use crate::server::values::{Error, Reason};

/// The most bytes that a request's headers may have in all.
pub const MAX_METADATA_BYTES: usize = 16 << 10;
pub const GRPC_ENCODING: &str = "grpc-encoding";
const ACCEPT_ENCODING: &str = "grpc-accept-encoding";

/// The content type, without its parameters.
pub fn media_type(headers: &HeaderMap) -> &str {
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    content_type.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}

/// Whether `request` is in gRPC. Any other is taken for a call over plain HTTP.
pub fn is_grpc<B>(request: &Request<B>) -> bool {
    let is = |known: &str| media_type(request.headers()).eq_ignore_ascii_case(known);
    request.version() == Version::HTTP_2 && (is("application/grpc") || is("application/grpc+proto"))
}

/// Refuses headers of more than `MAX_METADATA_BYTES`.
pub fn check_size(headers: &HeaderMap) -> Result<(), Error> {
    // HTTP/2 counts 32 bytes for each header, beside its name and its value.
    let size: usize =
        headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 32).sum();
    if size <= MAX_METADATA_BYTES {
        return Ok(());
    }
    let message = format!("the metadata has {size} bytes, but may have {MAX_METADATA_BYTES}");
    Err(Reason::MessageTooLarge.because(message))
}

/// Whether to compress a response. `accept` and `encoding` are the headers that name what the
/// client can read, and how it has written its request.
///
/// Many clients list gzip among all that they can read, and it would slow their streams many times
/// over. So a client gets it only if it prefers it, or compresses its own request and does not
/// refuse it.
pub fn asks_for_gzip(headers: &HeaderMap, accept: &str, encoding: &str) -> bool {
    let is_gzip = |name: &str| name.trim().eq_ignore_ascii_case("gzip");
    let has_compressed = headers.get(encoding).and_then(|it| it.to_str().ok()).is_some_and(is_gzip);
    if !headers.contains_key(accept) {
        return has_compressed;
    }
    let lists = headers.get_all(accept).into_iter().filter_map(|list| list.to_str().ok());
    let offers = Vec::from_iter(lists.flat_map(|list| list.split(',')).map(Offer::parse));
    let offer_of = |name| offers.iter().find(|offer| offer.name.eq_ignore_ascii_case(name));
    let is_accepted = offer_of("gzip").or(offer_of("*")).is_some_and(|offer| offer.quality > 0.0);
    // `max_by` gives the last of equals, so the reversal makes the first one win.
    let preferred = offers.iter().rev().max_by(|a, b| a.quality.total_cmp(&b.quality));
    is_accepted && (has_compressed || preferred.is_some_and(|offer| is_gzip(offer.name)))
}

/// An encoding that a client lists, such as `gzip;q=0.5`.
struct Offer<'a> {
    name: &'a str,
    /// How much the client likes it. 0 is a refusal.
    quality: f32,
}

impl<'a> Offer<'a> {
    /// A quality that cannot be read is taken for a refusal.
    fn parse(text: &'a str) -> Self {
        let (name, parameter) = text.split_once(';').unwrap_or((text, "q=1"));
        let quality = parameter.trim().strip_prefix(['q', 'Q']).and_then(|it| it.strip_prefix('='));
        Self { name: name.trim(), quality: quality.and_then(|it| it.parse().ok()).unwrap_or(0.0) }
    }
}

/// Hides a gRPC client's list of encodings unless it asks for gzip, since tonic compresses for any
/// client that lists it.
pub fn withhold_gzip_unless_asked(headers: &mut HeaderMap) {
    if !asks_for_gzip(headers, ACCEPT_ENCODING, GRPC_ENCODING) {
        headers.remove(ACCEPT_ENCODING);
    }
}
