//! Fetches tasks from a work queue, as threads become free for them.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::Context;
use futures::TryStreamExt;
use tokio::time::sleep;

use super::state::{RETRY_PERIOD, WorkerState};
use crate::server::cluster::BrokerError;

/// How long one request for tasks waits at the broker.
const PULL_TIME: Duration = Duration::from_secs(5);
/// The pause after the same error twice. It can be long: a version's queue may never come, and a
/// roll call tells when it has.
const SLOW_RETRY_PERIOD: Duration = Duration::from_secs(30);

impl WorkerState {
    /// Takes the tasks of one plan version for ever. An error that repeats is logged once.
    pub async fn keep_taking_tasks(
        self: &Arc<Self>,
        broker: &Context,
        plan_version: u32,
    ) -> Infallible {
        let mut last_error = None;
        loop {
            let Err(error) = self.take_tasks(broker, plan_version).await;
            let is_news = last_error.as_ref() != Some(&error);
            if is_news {
                tracing::info!(plan_version, "waiting for work: {error}");
            }
            last_error = Some(error);
            tokio::select! {
                () = sleep(if is_news { RETRY_PERIOD } else { SLOW_RETRY_PERIOD }) => {}
                () = self.called[&plan_version].notified() => {}
            }
        }
    }

    /// Asks only for what can start now, so that no worker hoards the end of a job. If two queues
    /// both fill a free thread, the later task waits for the next, so the versions take turns.
    async fn take_tasks(
        self: &Arc<Self>,
        broker: &Context,
        plan_version: u32,
    ) -> Result<Infallible, BrokerError> {
        let queue = self.broker.queues.find_work(broker, plan_version).await?;
        let what = "deliver tasks";
        // A broker with `max_request_batch` gives nothing to a larger request.
        let max_batch = usize::try_from(queue.cached_info().config.max_batch).ok();
        let most = max_batch.filter(|&most| most > 0).unwrap_or(usize::MAX);
        loop {
            // This waits until a thread is free, and leaves it so until a task has come.
            drop(self.free_thread().await);
            // Another queue's loop may hold that thread for a moment.
            let wanted = self.free_threads.available_permits().clamp(1, most);
            let request = queue.batch().max_messages(wanted);
            let tasks = request.expires(PULL_TIME).messages().await;
            let mut tasks = tasks.map_err(BrokerError::to(what))?;
            while let Some(message) = tasks.try_next().await.map_err(BrokerError::to(what))? {
                let thread = self.free_threads.clone().try_acquire_owned().ok();
                self.in_hand.spawn(self.clone().handle_task(message, thread));
            }
        }
    }
}
