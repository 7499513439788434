//! Reads the body of an admitted call into plain gRPC messages, and charges the call's permit for
//! the memory of each before a service sees it.

mod dialect;
mod reader;
mod upload;

pub use dialect::{COMPRESSED, Dialect, PREFIX_BYTES, Translator, envelope};
pub use reader::Inbound;
pub use upload::Upload;
