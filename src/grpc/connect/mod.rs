//! The Connect protocol, and plain JSON for curl. A request is turned into gRPC and goes the way of any
//! other call, and its response is turned back. It works from the descriptors, so a new method needs no
//! code here.

mod error;
mod format;
mod request;
mod response;
mod survey;
mod upload;

use std::sync::LazyLock;

use prost_reflect::DescriptorPool;

pub use self::error::HttpError;
pub use self::format::Format;
pub use self::request::{as_grpc, message_body, method_of};
pub use self::response::from_grpc;
pub use self::upload::Upload;
use super::proto;
use super::transport::SMALL_MESSAGE_BYTES;
use crate::values::Error;

/// With those of health, and of errors' details.
static DESCRIPTORS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut pool = proto::DESCRIPTORS.clone();
    for set in [tonic_health::pb::FILE_DESCRIPTOR_SET, tonic_types::pb::FILE_DESCRIPTOR_SET] {
        pool.decode_file_descriptor_set(set).expect("it was compiled with the program");
    }
    pool
});

/// Converts a message of so many `bytes`, off the async threads if it is large.
async fn convert<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    if bytes <= SMALL_MESSAGE_BYTES { work() } else { tokio::task::spawn_blocking(work).await? }
}
