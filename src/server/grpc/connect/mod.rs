//! The Connect protocol, and plain JSON for curl. A request is turned into gRPC and goes the way of
//! any other call, and its response is turned back. It works from the descriptors, so a new method
//! needs no code here.

mod descriptors;
mod error;
mod format;
mod json;
mod request;
mod response;

pub use error::HttpError;
pub use format::Format;
pub use request::{as_grpc, body, method_of};
pub use response::from_grpc;
