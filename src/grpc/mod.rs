//! The server's edge. `transport` lets connections and calls in, and `services` turn protobuf to
//! values and back.

mod accept;
mod metrics;
mod server;
mod services;
mod settings;
mod status;
mod transport;

pub use server::Server;
pub use services::describe_problem;
pub use settings::{Secrets, Settings};
pub use status::code_of;
pub use transport::{Tls, TlsFiles, Tokens};

/// The generated messages, clients and servers.
pub mod proto {
    tonic::include_proto!("nqueens.v1");

    /// The encoded `FileDescriptorSet` of the protos.
    pub const DESCRIPTOR: &[u8] = tonic::include_file_descriptor_set!("nqueens_descriptor");
}
