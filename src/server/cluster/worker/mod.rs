//! The worker's end: takes a task for each free thread, and answers roll calls.
//!
//! While two plan versions have work it may fetch a task of each, and computes them in turn. It
//! sends each task's progress as often as the task asks, and the server saves it.

mod fetching;
mod holding;
mod jobs;
mod roll_calls;
mod state;
mod task;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_nats::{Client, jetstream};
use futures::FutureExt;
use futures::future::select_all;
use prost::Message;
use tokio::sync::{Notify, Semaphore};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::state::WorkerState;
use super::{Broker, BrokerError, Status, Task};
use crate::server::values::Partials;
pub use state::Outcome;

/// A worker that leaves waits no longer than this for the broker.
const CLOSING_TIME: Duration = Duration::from_secs(2);

/// Gives the tasks of `status.plan_versions` to `compute`, `status.threads` at a time, and hands
/// back the unfinished ones at `stop`. It fails only if the broker rejects the settings from the
/// start.
///
/// `compute` must keep the partial runs that it is given up to date, and dropping its future must
/// stop its work.
pub async fn work<Computed: Future<Output = Outcome> + Send + 'static>(
    broker: Broker,
    status: Status,
    compute: impl Fn(Task, Partials) -> Computed + Send + Sync + 'static,
    stop: impl Future<Output = ()>,
) -> Result<(), BrokerError> {
    let worker = Arc::new(WorkerState {
        broker,
        free_threads: Arc::new(Semaphore::new(status.threads as usize)),
        called: status.plan_versions.iter().map(|&version| (version, Notify::new())).collect(),
        status,
        compute: Box::new(move |task, partials| compute(task, partials).boxed()),
        jobs: Mutex::default(),
        in_hand: TaskTracker::new(),
        leaving: CancellationToken::new(),
    });
    tokio::select! {
        rejection = worker.serve() => return Err(rejection),
        () = stop => {}
    }
    tracing::info!("leaving");
    let _ = timeout(CLOSING_TIME, worker.leave()).await;
    Ok(())
}

impl WorkerState {
    /// Holds one session after another. It ends only if the broker rejects the settings.
    async fn serve(self: &Arc<Self>) -> BrokerError {
        let session = |client: Client| async move {
            let broker = jetstream::new(client.clone());
            let take = |&version| Box::pin(self.keep_taking_tasks(&broker, version));
            tokio::select! {
                error = self.answer_roll_calls(&client) => error,
                (never, ..) = select_all(self.called.keys().map(take)) => Ok(never),
            }
        };
        loop {
            let error = self.broker.session(session).await;
            if error.is_rejection {
                return error;
            }
            tracing::debug!("{error}");
            self.broker.pause().await;
        }
    }

    /// Hands back the tasks in hand, and tells the servers that this worker has no threads now.
    async fn leave(&self) -> Result<(), async_nats::Error> {
        self.leaving.cancel();
        self.in_hand.close();
        let Some(client) = self.broker.client() else { return Ok(()) };
        self.in_hand.wait().await;
        let gone = Status { threads: 0, ..self.status.clone() };
        client.publish(self.broker.queues.greetings(), gone.encode_to_vec().into()).await?;
        Ok(client.flush().await?)
    }
}
