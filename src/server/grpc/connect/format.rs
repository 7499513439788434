//! How a call's messages are written, which its content type says.
//!
//! | Content type                      | A unary call | A stream            |
//! |-----------------------------------|--------------|---------------------|
//! | `application/json`                | JSON         | JSON Lines          |
//! | `application/proto`               | Protobuf     |                     |
//! | `application/connect+json, proto` |              | Either, in envelopes |

use http::{HeaderMap, StatusCode};
use prost_reflect::MethodDescriptor;

use super::HttpError;
use crate::server::grpc::admission::headers::{asks_for_gzip, media_type};

/// The flag of the envelope that ends a response.
pub const END_OF_STREAM: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// The body is the message.
    Bare,
    Lines,
    /// As in gRPC, each message follows its flags and its length.
    Envelopes,
}

#[derive(Clone, Copy)]
pub struct Format {
    pub is_json: bool,
    pub framing: Framing,
    /// Whether long messages of the response are compressed.
    pub compresses: bool,
}

impl Format {
    pub fn of(headers: &HeaderMap, method: &MethodDescriptor) -> Result<Self, HttpError> {
        // A page can post a form to any address, but must ask before it posts any of these.
        let (is_json, framing) = match (
            &*media_type(headers).to_lowercase(),
            method.is_server_streaming() || method.is_client_streaming(),
        ) {
            ("application/json", false) => (true, Framing::Bare),
            ("application/proto", false) => (false, Framing::Bare),
            ("application/json", true) => (true, Framing::Lines),
            ("application/connect+json", true) => (true, Framing::Envelopes),
            ("application/connect+proto", true) => (false, Framing::Envelopes),
            (_, is_stream) => {
                let others =
                    if is_stream { "connect+json, application/connect+proto" } else { "proto" };
                let message = format!(
                    "the content type must be application/json, application/{others}, or application/grpc over HTTP/2"
                );
                return Err(HttpError::unimplemented(StatusCode::UNSUPPORTED_MEDIA_TYPE, &message));
            }
        };
        let format = Self { is_json, framing, compresses: false };
        let is_asked = asks_for_gzip(headers, format.accept_header(), format.encoding_header());
        Ok(Self { compresses: is_asked && framing != Framing::Lines, ..format })
    }

    /// That of a response.
    pub fn content_type(self) -> &'static str {
        match (self.framing, self.is_json) {
            (Framing::Bare, true) => "application/json",
            (Framing::Bare, false) => "application/proto",
            (Framing::Lines, _) => "application/x-ndjson",
            (Framing::Envelopes, true) => "application/connect+json",
            (Framing::Envelopes, false) => "application/connect+proto",
        }
    }

    pub fn encoding_header(self) -> &'static str {
        if self.framing == Framing::Envelopes {
            "connect-content-encoding"
        } else {
            "content-encoding"
        }
    }

    pub fn accept_header(self) -> &'static str {
        if self.framing == Framing::Envelopes {
            "connect-accept-encoding"
        } else {
            "accept-encoding"
        }
    }

    /// Whether the request is compressed, or in envelopes may be.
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
