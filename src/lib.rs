//! Counts and streams solutions of the n-queens problem over gRPC.

mod board;
mod grpc;
mod notation;
mod solver;
mod pool;
mod store;
