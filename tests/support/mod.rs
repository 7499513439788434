//! What tests and benchmarks share: the real binary on port 0, short ways to call it, and answers
//! that do not come from the solver.

#![allow(dead_code, unused_imports, reason = "each test program uses only some of it")]

pub mod broker;
mod cache;
pub mod calls;
mod home;
pub mod jobs;
mod metrics;
mod oracle;
pub mod problems;
mod process;
pub mod proto;
mod ran;
pub mod seals;
mod server;
pub mod sizes;
mod waiting;
pub mod wire;
mod worker;

pub use self::cache::Stored;
pub use self::home::Home;
pub use self::process::Process;
pub use self::ran::Ran;
pub use self::server::{Server, serve};
pub use self::waiting::{eventually, poll_until};
pub use self::worker::WorkerProcess;
