//! The server's end, for one job: publishes its tasks, and tells what becomes of them.

mod attempt;
mod event;
mod posted;
mod relay;

use std::time::Duration;

use async_nats::jetstream;
use prost::Message;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use self::relay::Relay;
use super::messages::RollCall;
use super::{Broker, Task};
pub use attempt::Attempt;
pub use event::{Event, Receipt};

const EVENT_BUFFER: usize = 256;
/// The end of a job waits no longer than this for the broker.
const CLOSING_TIME: Duration = Duration::from_secs(2);

/// One job's way to its workers. A relay in the background does the talking to the broker.
pub struct Dispatcher {
    broker: Broker,
    attempt: Attempt,
    tasks: mpsc::UnboundedSender<Task>,
    events: mpsc::Receiver<Event>,
    relay: AbortOnDropHandle<()>,
}

impl Dispatcher {
    /// Starts the relay. Dropping the dispatcher leaves the workers at their tasks, and their
    /// reports for the next attempt.
    pub fn start(broker: &Broker, attempt: Attempt) -> Self {
        let (tasks, outbox) = mpsc::unbounded_channel();
        let (sender, events) = mpsc::channel(EVENT_BUFFER);
        let relay = Relay::new(broker.clone(), attempt.clone(), sender).run(outbox);
        let relay = AbortOnDropHandle::new(tokio::spawn(relay));
        Self { broker: broker.clone(), attempt, tasks, events, relay }
    }

    /// Queues a task for the broker. The queue has no limit, so the caller must bound how many
    /// tasks are out.
    pub fn send(&self, task: Task) {
        // If the relay has gone, `next` says so.
        let _ = self.tasks.send(task);
    }

    /// Waits for the next event, and is safe to cancel. It gives None only if the relay has
    /// panicked.
    pub async fn next(&mut self) -> Option<Event> {
        self.events.recv().await
    }

    /// Stops the job's workers, and removes what the broker holds of it. If the broker is away,
    /// the workers finish the tasks that are out, and no more.
    pub async fn end(self) {
        let Self { broker, attempt, relay, .. } = self;
        relay.abort();
        let _ = relay.await;
        let Some(client) = broker.client() else { return };
        let queues = &broker.queues;
        let channel = &attempt.template.channel;
        let clear = async {
            let call = RollCall { ended: true, ..attempt.roll_call() };
            let announce = || client.publish(queues.roll_calls(), call.encode_to_vec().into());
            announce().await?;
            let context = jetstream::new(client.clone());
            queues.purge_tasks(&context, attempt.template.plan_version, channel).await?;
            // A worker may have come, and taken a task, since the first announcement.
            announce().await?;
            queues.purge_reports(&context, channel).await
        };
        let outcome = tokio::time::timeout(CLOSING_TIME, clear).await;
        if let Err(error) = outcome.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            tracing::debug!(job = attempt.job, "the job was not cleared from the broker: {error}");
        }
    }
}
