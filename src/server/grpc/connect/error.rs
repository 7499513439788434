//! A status as an HTTP status and a JSON object.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use http::header::{ALLOW, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use http::{Response, StatusCode};
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::{Value, json};
use tonic::body::Body;
use tonic::{Code, Status};

use super::descriptors::DESCRIPTORS;
use crate::server::grpc::status::{RETRY_DELAY, code_name, reason_of};
use crate::server::values::{Error, Reason};

/// A gRPC status, and the HTTP status that carries it.
pub struct HttpError {
    pub http: StatusCode,
    pub status: Box<Status>,
}

impl From<Status> for HttpError {
    fn from(status: Status) -> Self {
        let number = match status.code() {
            _ if reason_of(&status) == Some(Reason::MessageTooLarge) => 413,
            Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => 400,
            Code::Unauthenticated => 401,
            Code::PermissionDenied => 403,
            Code::NotFound => 404,
            Code::AlreadyExists | Code::Aborted => 409,
            Code::ResourceExhausted => 429,
            Code::Cancelled => 499,
            Code::Ok | Code::Unknown | Code::Internal | Code::DataLoss => 500,
            Code::Unimplemented => 501,
            Code::Unavailable => 503,
            Code::DeadlineExceeded => 504,
        };
        Self {
            http: StatusCode::from_u16(number).expect("it has three digits"),
            status: status.into(),
        }
    }
}

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        Status::from(error).into()
    }
}

impl HttpError {
    /// The error for a request that is no call at all, and so has no reason.
    pub fn unimplemented(http: StatusCode, message: &str) -> Self {
        Self { http, status: Status::unimplemented(message).into() }
    }

    /// The error as Connect's JSON object, with the API's `reason` added.
    pub fn to_json(&self) -> Value {
        let status = &self.status;
        let code = match status.code() {
            // Connect spells this code with one l, where gRPC has two.
            Code::Cancelled => "canceled".to_owned(),
            code => code_name(code).to_lowercase(),
        };
        let details = tonic_types::pb::Status::decode(status.details()).unwrap_or_default().details;
        json!({
            "code": code,
            "message": status.message(),
            "reason": reason_of(status).map(Reason::name),
            "details": Vec::from_iter(details.iter().map(detail)),
        })
    }

    /// A response that is nothing but this error.
    pub fn into_response(self) -> Response<Body> {
        let response =
            Response::builder().status(self.http).header(CONTENT_TYPE, "application/json");
        let response = match self.http {
            StatusCode::UNAUTHORIZED => response.header(WWW_AUTHENTICATE, "Bearer"),
            StatusCode::METHOD_NOT_ALLOWED => response.header(ALLOW, "POST"),
            StatusCode::TOO_MANY_REQUESTS => response.header(RETRY_AFTER, RETRY_DELAY.as_secs()),
            _ => response,
        };
        response
            .body(Body::new(format!("{}\n", self.to_json())))
            .expect("the headers are constants")
    }
}

/// One of a status's details in Connect's form: its type, its bytes, and the same as JSON.
fn detail(prost_types::Any { type_url, value }: &prost_types::Any) -> Value {
    let name = type_url.rsplit('/').next().unwrap_or_default();
    let decode = |descriptor| DynamicMessage::decode(descriptor, &value[..]).ok();
    let readable = DESCRIPTORS.get_message_by_name(name).and_then(decode);
    json!({"type": name, "value": STANDARD_NO_PAD.encode(value), "debug": readable})
}
