//! Reads the body of an admitted call into plain gRPC messages, and charges the call's permit for
//! the memory of each before a service sees it.

mod dialect;
mod envelope;
mod reader;
mod upload;

pub use dialect::{Dialect, Translator};
pub use envelope::{COMPRESSED, Envelope, PREFIX_BYTES, enclose};
pub use reader::Inbound;
pub use upload::Upload;
