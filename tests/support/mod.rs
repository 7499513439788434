//! What tests and benchmarks share: the real binary on port 0, short ways to call it, and answers
//! that do not come from the solver.

#![allow(dead_code, unused_imports, reason = "each test program uses only some of it")]

pub mod broker;
pub mod calls;
mod home;
pub mod jobs;
mod oracle;
pub mod problems;
mod process;
mod ran;
pub mod seals;
mod server;
pub mod sizes;

use std::time::Duration;

pub use self::home::Home;
pub use self::process::Process;
pub use self::ran::Ran;
pub use self::server::{Server, serve};

pub mod proto {
    tonic::include_proto!("nqueens.v1");
}

/// Fails a test that would otherwise hang. It is no measure of speed.
pub async fn eventually<T>(what: &str, event: impl Future<Output = T>) -> T {
    let limit = Duration::from_secs(180);
    tokio::time::timeout(limit, event).await.unwrap_or_else(|_| panic!("never happened: {what}"))
}

/// Waits for a state that sends no event.
pub async fn poll_until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    eventually(what, async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}
