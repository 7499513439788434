//! The messages and the clients of the public API.

tonic::include_proto!("nqueens.v1");
