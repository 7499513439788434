//! Counts and streams solutions of the n-queens problem over gRPC.
//!
//! The interfaces are the gRPC API and the command line, which the README describes. The library
//! has one item, [`run`], which is the whole `nqueens` program.

mod board;
mod cli;
mod cluster;
mod engine;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod grpc;
mod notation;
mod pem;
mod pool;
mod solver;
mod store;

pub use cli::run;
