//! The Connect protocol, and plain JSON for curl. A request is turned into gRPC and goes the way of any
//! other call, and its response is turned back. It works from the descriptors, so a new method needs no
//! code here.

mod error;
mod format;
mod json;
mod request;
mod response;

use std::sync::LazyLock;

use prost_reflect::DescriptorPool;

use super::proto;
pub use error::HttpError;
pub use format::Format;
pub use request::{as_grpc, body, method_of};
pub use response::from_grpc;

/// With those of health, of reflection, and of errors' details.
static DESCRIPTORS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut pool = proto::DESCRIPTORS.clone();
    for set in [
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
        tonic_types::pb::FILE_DESCRIPTOR_SET,
    ] {
        pool.decode_file_descriptor_set(set).expect("it was compiled with the program");
    }
    pool
});
