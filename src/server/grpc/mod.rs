//! The server's edge. `transport` lets connections and calls in, `connect` turns calls over plain HTTP
//! into gRPC, and `services` turn protobuf to values and back.

mod accept;
mod access;
mod admission;
mod boards;
mod connect;
mod inbound;
mod metrics;
mod server;
mod services;
mod settings;
mod status;
mod transport;

pub use access::{Origin, Tls, TlsFiles, Tokens};
pub use server::Server;
pub use services::describe_problem;
pub use settings::{Secrets, Settings};
pub use status::code_of;
pub use transport::VERSION_HEADER;

/// The generated messages, clients and servers.
pub mod proto {
    use std::sync::LazyLock;

    use prost_reflect::DescriptorPool;

    tonic::include_proto!("nqueens.v1");
    tonic::include_proto!("servers/nqueens.v1");

    /// The encoded `FileDescriptorSet` of the protos.
    pub const DESCRIPTOR: &[u8] = tonic::include_file_descriptor_set!("nqueens_descriptor");

    pub static DESCRIPTORS: LazyLock<DescriptorPool> =
        LazyLock::new(|| DescriptorPool::decode(DESCRIPTOR).expect("build.rs made these"));
}
