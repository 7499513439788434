//! The generated messages, clients and servers.

use std::sync::LazyLock;

use prost_reflect::DescriptorPool;

tonic::include_proto!("nqueens.v1");
tonic::include_proto!("servers/nqueens.v1");

/// The encoded `FileDescriptorSet` of the protos.
pub const DESCRIPTOR: &[u8] = tonic::include_file_descriptor_set!("nqueens_descriptor");

/// `DESCRIPTOR` once it is decoded, for work on messages of any type.
pub static DESCRIPTORS: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(DESCRIPTOR).expect("build.rs made these"));
