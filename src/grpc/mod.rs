//! The server's edge: protobuf to values, and errors to statuses.

mod cache_service;
mod call;
mod job_service;
mod nqueens_service;
mod request;
mod response;
mod server;
mod status;

pub use server::Server;

/// The generated messages, clients and servers.
pub mod proto {
    tonic::include_proto!("nqueens.v1");

    /// The encoded `FileDescriptorSet` of the protos.
    pub const DESCRIPTOR: &[u8] = tonic::include_file_descriptor_set!("nqueens_descriptor");
}
