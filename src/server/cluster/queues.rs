//! The subjects, streams and consumers that a cluster has on the broker.

use std::time::Duration;

use async_nats::jetstream::Context;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::Stream;

use super::streams::{RETENTION, open, purge};
use super::{BrokerError, Namespace, Task};

/// The name of the one consumer of each work queue.
const WORKERS: &str = "workers";
/// The most requests for tasks that may wait at the broker. Each idle worker has one.
const MAX_IDLE_WORKERS: i64 = 1 << 17;
/// The broker need not limit unacknowledged messages, since each job's window does.
const UNLIMITED: i64 = -1;

/// Names, opens and purges what one namespace has on the broker.
///
/// Each plan version has its own work queue, so that no worker holds up tasks that it cannot run.
#[derive(Clone)]
pub struct Queues {
    namespace: Namespace,
}

/// The work queue of one plan version.
pub struct WorkQueue {
    pub stream: Stream,
    /// The consumer through which all workers take tasks.
    pub workers: PullConsumer,
}

impl Queues {
    pub fn new(namespace: Namespace) -> Self {
        Self { namespace }
    }

    /// Where a server publishes one job's tasks.
    pub fn tasks(&self, plan_version: u32, channel: &str) -> String {
        format!("{}.work.v{plan_version}.{channel}", self.namespace)
    }

    /// Where workers publish one job's reports.
    pub fn reports(&self, channel: &str) -> String {
        format!("{}.results.{channel}", self.namespace)
    }

    /// Where every job calls the roll.
    pub fn roll_calls(&self) -> String {
        format!("{}.roll-call", self.namespace)
    }

    /// Where workers answer one job's roll calls.
    pub fn answers(&self, channel: &str) -> String {
        format!("{}.status.{channel}", self.namespace)
    }

    /// Where workers tell every job that they have come or are going.
    pub fn greetings(&self) -> String {
        format!("{}.status", self.namespace)
    }

    /// Where the worker that has `task` in hand says so.
    pub fn holder_of(&self, Task { channel, sitting, number, .. }: &Task) -> String {
        format!("{}.held.{channel}.{sitting}.{number}", self.namespace)
    }

    /// Adds to `error`, which is the broker's own denial, the permissions that a cluster needs.
    pub fn denial(&self, error: &str) -> BrokerError {
        let needed = format!("{}.>, $JS.API.>, $JS.ACK.> and _INBOX.>", self.namespace);
        BrokerError::new(format_args!("the broker must allow {needed}, but says: {error}"))
    }

    fn work_stream(&self, plan_version: u32) -> String {
        format!("{}_work_v{plan_version}", self.namespace)
    }

    fn results_stream(&self) -> String {
        format!("{}_results", self.namespace)
    }

    /// The work queue and its consumer, which are created if need be.
    pub async fn open_work(
        &self,
        broker: &Context,
        plan_version: u32,
        ack_wait: Duration,
    ) -> Result<WorkQueue, BrokerError> {
        let stream =
            open(broker, self.work_stream(plan_version), self.tasks(plan_version, "*")).await?;
        let workers = pull::Config {
            durable_name: Some(WORKERS.to_owned()),
            ack_wait,
            max_ack_pending: UNLIMITED,
            max_waiting: MAX_IDLE_WORKERS,
            ..Default::default()
        };
        let workers = stream.create_consumer(workers).await;
        let workers = workers.map_err(BrokerError::to("set up the work queue"))?;
        Ok(WorkQueue { stream, workers })
    }

    /// The workers' end of the work queue, once a server has created it.
    pub async fn find_work(
        &self,
        broker: &Context,
        plan_version: u32,
    ) -> Result<PullConsumer, BrokerError> {
        let consumer =
            broker.get_consumer_from_stream(WORKERS, self.work_stream(plan_version)).await;
        consumer.map_err(BrokerError::to("find the work queue, which comes with the first job"))
    }

    /// A consumer of every report of `channel` that has not been acknowledged, from the first.
    pub async fn open_reports(
        &self,
        broker: &Context,
        channel: &str,
        ack_wait: Duration,
    ) -> Result<PullConsumer, BrokerError> {
        let stream = open(broker, self.results_stream(), self.reports("*")).await?;
        // An old consumer would hold back what it gave to a server that then died.
        let _ = stream.delete_consumer(channel).await;
        let reader = pull::Config {
            durable_name: Some(channel.to_owned()),
            filter_subject: self.reports(channel),
            ack_wait,
            max_ack_pending: UNLIMITED,
            inactive_threshold: RETENTION,
            ..Default::default()
        };
        stream.create_consumer(reader).await.map_err(BrokerError::to("set up the job's results"))
    }

    /// Removes the tasks of `channel`.
    pub async fn purge_tasks(
        &self,
        broker: &Context,
        plan_version: u32,
        channel: &str,
    ) -> Result<(), async_nats::Error> {
        purge(broker, self.work_stream(plan_version), self.tasks(plan_version, channel)).await
    }

    /// Removes the reports of `channel`, and their consumer.
    pub async fn purge_reports(
        &self,
        broker: &Context,
        channel: &str,
    ) -> Result<(), async_nats::Error> {
        broker.delete_consumer_from_stream(channel, self.results_stream()).await?;
        purge(broker, self.results_stream(), self.reports(channel)).await
    }
}

/// Whether `error` from the broker is a denial of something that a cluster cannot do without. It
/// can do without asking who holds a task, and answering.
pub fn is_harmful_denial(error: &str) -> bool {
    error.starts_with("Permissions Violation")
        && !error.contains(".held.")
        && !error.contains("Publish to \"_INBOX")
}
