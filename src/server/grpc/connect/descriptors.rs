//! The descriptors from which calls over plain HTTP are converted.

use std::sync::LazyLock;

use prost_reflect::DescriptorPool;

use crate::server::grpc::proto;

/// The descriptors of the API, and those of health, of reflection and of errors' details.
pub static DESCRIPTORS: LazyLock<DescriptorPool> = LazyLock::new(|| {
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
