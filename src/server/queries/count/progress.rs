//! Shows a caller the progress of the count that it waits for.

use std::time::Duration;

use tokio::sync::mpsc;

use super::question::CountAnswer;
use crate::server::answers::WaiterFor;
use crate::server::values::{CountQuery, Progress};

const PROGRESS_PERIOD: Duration = Duration::from_millis(100);

/// Waits for the answer, and meanwhile sends `watcher` each change of progress. A count that ends
/// before any was sent sends none.
pub async fn relay_progress(
    mut waiter: WaiterFor<CountQuery>,
    watcher: &mpsc::Sender<Progress>,
) -> CountAnswer {
    let mut last_sent: Option<Progress> = None;
    loop {
        let answer =
            tokio::time::timeout(PROGRESS_PERIOD, waiter.answer()).await.ok().transpose()?;
        let progress = *waiter.updates.borrow();
        let has_moved = last_sent.is_none_or(|last| {
            last.done != progress.done || last.in_progress != progress.in_progress
        });
        let is_news = progress.total > 0 && has_moved;
        if is_news && (answer.is_none() || last_sent.is_some()) {
            watcher.send(progress).await?;
            last_sent = Some(progress);
        }
        if let Some(counted) = answer {
            return Ok(counted);
        }
    }
}
