//! The server's end, for one job: publishes its tasks, and tells what becomes of them.

mod posted;
mod relay;

use std::time::Duration;

use async_nats::jetstream::{self, message::Acker};
use prost::Message;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use self::relay::Relay;
use super::messages::RollCall;
use super::{Broker, Report, Status, Task, Trouble};

const EVENT_BUFFER: usize = 256;
/// The end of a job waits no longer than this for the broker.
const FAREWELL_TIME: Duration = Duration::from_secs(2);

/// One server's stint on one job.
#[derive(Clone)]
pub struct Sitting {
    pub job: String,
    /// What all its tasks have in common.
    pub template: Task,
    /// The longest that a report waits to be committed.
    pub checkpoint_interval: Duration,
}

pub enum Event {
    /// Tasks can be sent.
    Up,
    Down(Trouble),
    Status(Status),
    Report(Box<Report>, Receipt),
    /// The broker no longer has the tasks with these numbers, and no report of them has come.
    Lost(Vec<u64>),
}

/// The broker keeps a report, across restarts of the server, until this is acknowledged.
pub struct Receipt(Acker);

pub struct Dispatcher {
    broker: Broker,
    sitting: Sitting,
    tasks: mpsc::UnboundedSender<Task>,
    events: mpsc::Receiver<Event>,
    relay: AbortOnDropHandle<()>,
}

impl Dispatcher {
    /// Dropping it leaves the workers at their tasks, and their reports for the next sitting.
    pub fn start(broker: &Broker, sitting: Sitting) -> Self {
        let (tasks, outbox) = mpsc::unbounded_channel();
        let (sender, events) = mpsc::channel(EVENT_BUFFER);
        let relay = Relay::new(broker.clone(), sitting.clone(), sender).run(outbox);
        let relay = AbortOnDropHandle::new(tokio::spawn(relay));
        Self { broker: broker.clone(), sitting, tasks, events, relay }
    }

    /// The caller bounds how many tasks are out.
    pub fn send(&self, task: Task) {
        // If the relay has gone, `next` says so.
        let _ = self.tasks.send(task);
    }

    /// None only if the relay has panicked. Safe to cancel.
    pub async fn next(&mut self) -> Option<Event> {
        self.events.recv().await
    }

    /// Stops the job's workers, and removes what the broker holds of it. If the broker is away,
    /// the workers finish the tasks that are out, and no more.
    pub async fn end(self) {
        let Self { broker, sitting, relay, .. } = self;
        relay.abort();
        let _ = relay.await;
        let Some(client) = broker.client() else { return };
        let (queues, channel) = (&broker.queues, &sitting.template.channel);
        let farewell = async {
            let call = RollCall { ended: true, ..sitting.roll_call() };
            let announce = || client.publish(queues.roll_calls(), call.encode_to_vec().into());
            announce().await?;
            let context = jetstream::new(client.clone());
            queues.purge_tasks(&context, sitting.template.plan_version, channel).await?;
            // For a worker that joined, and took a task, in between.
            announce().await?;
            queues.purge_reports(&context, channel).await
        };
        let outcome = tokio::time::timeout(FAREWELL_TIME, farewell).await;
        if let Err(error) = outcome.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            tracing::debug!(job = sitting.job, "the job was not cleared from the broker: {error}");
        }
    }
}

impl Sitting {
    pub fn ack_wait(&self) -> Duration {
        Duration::from_millis(self.template.ack_wait_ms.into())
    }

    fn roll_call(&self) -> RollCall {
        let Task { ref channel, sitting, plan_version, .. } = self.template;
        let (channel, job) = (channel.clone(), self.job.clone());
        RollCall { channel, sitting, job, plan_version, ended: false }
    }
}

impl Receipt {
    /// A lost acknowledgement costs only a repeated report, so nobody waits for these.
    pub fn acknowledge(receipts: Vec<Self>) {
        tokio::spawn(async move {
            for Self(acker) in receipts {
                let _ = acker.ack().await;
            }
        });
    }
}
