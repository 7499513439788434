//! How a call's messages are written, which its content type says.
//!
//! | Content type                      | A unary call | A stream             |
//! |-----------------------------------|--------------|----------------------|
//! | `application/json`                | JSON         | JSON Lines           |
//! | `application/proto`               | Protobuf     |                      |
//! | `application/connect+json, proto` |              | Either, in envelopes |

use http::{HeaderMap, StatusCode};
use prost_reflect::MethodDescriptor;

use super::error::HttpError;
use crate::server::grpc::admission::headers::{asks_for_gzip, media_type};

/// The flag of the envelope that ends a response.
pub const END_OF_STREAM: u8 = 2;

/// How a body marks where each message ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// The body is the message.
    Bare,
    /// The request is bare, and the response has a line of JSON for each message.
    Lines,
    /// As in gRPC, each message follows its flags and its length.
    Envelopes,
}

/// The format of one call, which its request and its response share.
#[derive(Clone, Copy)]
pub struct Format {
    /// Whether the messages are in JSON, and not in protobuf.
    pub is_json: bool,
    pub framing: Framing,
    /// Whether long messages of the response are compressed.
    pub compresses: bool,
}

impl Format {
    /// The format that a request's `headers` ask for, if it suits `method`.
    pub fn of(headers: &HeaderMap, method: &MethodDescriptor) -> Result<Self, HttpError> {
        let is_stream = method.is_server_streaming() || method.is_client_streaming();
        let media_type = media_type(headers).to_lowercase();
        // A page can post a form to any address, but must ask before it posts any of these.
        let framing = match &*media_type {
            "application/json" | "application/proto" if !is_stream => Framing::Bare,
            "application/json" => Framing::Lines,
            "application/connect+json" | "application/connect+proto" if is_stream => {
                Framing::Envelopes
            }
            _ => return Err(unsupported_media_type(is_stream)),
        };
        let is_json = media_type.ends_with("json");
        let format = Self { is_json, framing, compresses: false };
        let is_asked = asks_for_gzip(headers, format.accept_header(), format.encoding_header());
        Ok(Self { compresses: is_asked && framing != Framing::Lines, ..format })
    }

    /// The content type of a response.
    pub fn content_type(self) -> &'static str {
        match (self.framing, self.is_json) {
            (Framing::Bare, true) => "application/json",
            (Framing::Bare, false) => "application/proto",
            (Framing::Lines, _) => "application/x-ndjson",
            (Framing::Envelopes, true) => "application/connect+json",
            (Framing::Envelopes, false) => "application/connect+proto",
        }
    }

    /// The header that says how messages are compressed.
    pub fn encoding_header(self) -> &'static str {
        if self.framing == Framing::Envelopes {
            "connect-content-encoding"
        } else {
            "content-encoding"
        }
    }

    /// The header that lists the encodings that its sender can read.
    pub fn accept_header(self) -> &'static str {
        if self.framing == Framing::Envelopes {
            "connect-accept-encoding"
        } else {
            "accept-encoding"
        }
    }

    /// Whether the request is compressed, or in envelopes may be. An unknown encoding is refused.
    pub fn is_gzip(self, headers: &HeaderMap) -> Result<bool, HttpError> {
        let encoding =
            headers.get(self.encoding_header()).map(|it| it.as_bytes().to_ascii_lowercase());
        match encoding.as_deref() {
            None | Some(b"" | b"identity") => Ok(false),
            Some(b"gzip") => Ok(true),
            Some(_) => Err(HttpError::unimplemented(
                StatusCode::NOT_IMPLEMENTED,
                "the request's encoding is unknown; the known ones are gzip and identity",
            )),
        }
    }
}

fn unsupported_media_type(is_stream: bool) -> HttpError {
    let others = if is_stream { "connect+json, application/connect+proto" } else { "proto" };
    let message = format!(
        "the content type must be application/json, application/{others}, or application/grpc \
         over HTTP/2"
    );
    HttpError::unimplemented(StatusCode::UNSUPPORTED_MEDIA_TYPE, &message)
}
