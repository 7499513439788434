//! Tells background work to stop, and waits for it.

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// The handle that all background work shares.
#[derive(Clone, Default)]
pub struct Shutdown {
    /// Cancelled when the shutdown begins.
    pub signal: CancellationToken,
    /// Work that outlives its callers for long enough to save a checkpoint.
    pub tasks: TaskTracker,
}

impl Shutdown {
    /// Tells every task to stop, and then waits for them all.
    pub async fn stop_and_wait(&self) {
        self.signal.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}
