//! The server's edge: protobuf to values, and errors to statuses.

/// The generated messages, clients and servers.
pub mod proto {
    tonic::include_proto!("nqueens.v1");
}
