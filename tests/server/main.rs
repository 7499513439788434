//! The server, tested through gRPC and real SQLite files.

#[allow(dead_code, unused_imports, reason = "the oracle needs only some of it")]
#[path = "../../src/board/mod.rs"]
mod board;
#[path = "../../src/solver/oracle.rs"]
mod oracle;
#[allow(dead_code, reason = "it holds all the generated code")]
#[path = "../support/mod.rs"]
mod support;

mod batch;
mod cache_file;
mod calls;
mod checkpoints;
mod count;
mod estimate;
mod find;
mod jobs;
mod lifecycle;
mod parts;
mod problems;
mod sample;
mod seals;
mod stream;
mod transfer;
mod validation;

/// Which solutions the oracle lists.
#[derive(Clone, Copy, PartialEq)]
enum Tally {
    All,
    Unique,
}
