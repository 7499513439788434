//! Counts and streams solutions of the n-queens problem over gRPC.

mod board;
mod cli;
mod cluster;
mod engine;
mod grpc;
mod notation;
mod pool;
mod solver;
mod store;

pub use cli::run;
