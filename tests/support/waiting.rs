//! Waiting for an event or a state, under a limit that fails a test that would otherwise hang.

use std::time::Duration;

/// It is long enough for the busiest machine, and is no measure of speed.
const LIMIT: Duration = Duration::from_secs(180);

/// Waits for `event`. `what` names it in the panic if it never comes.
pub async fn eventually<T>(what: &str, event: impl Future<Output = T>) -> T {
    tokio::time::timeout(LIMIT, event).await.unwrap_or_else(|_| panic!("never happened: {what}"))
}

/// Waits for a state that sends no event, by asking again and again whether it `holds`.
pub async fn poll_until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    eventually(what, async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}
