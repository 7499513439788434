//! The subjects, streams and consumers that a cluster has on the broker.

use std::time::Duration;

use async_nats::jetstream::Context;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{self, RetentionPolicy, Stream};

use super::{BrokerError, Namespace};

/// The one consumer of each work queue.
const WORKERS: &str = "workers";
/// Each idle worker has one request waiting.
const MAX_IDLE_WORKERS: i64 = 1 << 17;
/// Each server's window is the limit.
const UNLIMITED: i64 = -1;
/// What a server that never came back has left is removed after this.
const RETENTION: Duration = Duration::from_secs(7 * 86_400);

/// Each plan version has its own work queue, so that no worker holds up tasks that it cannot run.
#[derive(Clone)]
pub struct Queues {
    namespace: Namespace,
}

impl Queues {
    pub fn new(namespace: Namespace) -> Self {
        Self { namespace }
    }

    pub fn tasks(&self, plan_version: u32, channel: &str) -> String {
        format!("{}.work.v{plan_version}.{channel}", self.namespace)
    }

    pub fn reports(&self, channel: &str) -> String {
        format!("{}.results.{channel}", self.namespace)
    }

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

    fn work_stream(&self, plan_version: u32) -> String {
        format!("{}_work_v{plan_version}", self.namespace)
    }

    fn results_stream(&self) -> String {
        format!("{}_results", self.namespace)
    }

    /// The consumer of the work queue, which is created if need be.
    pub async fn open_work(
        &self,
        broker: &Context,
        plan_version: u32,
        ack_wait: Duration,
    ) -> Result<PullConsumer, BrokerError> {
        let stream =
            open(broker, self.work_stream(plan_version), self.tasks(plan_version, "*")).await?;
        let workers = pull::Config {
            durable_name: Some(WORKERS.to_owned()),
            ack_wait,
            max_ack_pending: UNLIMITED,
            max_waiting: MAX_IDLE_WORKERS,
            ..Default::default()
        };
        stream.create_consumer(workers).await.map_err(BrokerError::to("set up the work queue"))
    }

    /// The workers' end of the work queue, once a server has created it.
    pub async fn join_work(
        &self,
        broker: &Context,
        plan_version: u32,
    ) -> Result<PullConsumer, BrokerError> {
        let consumer =
            broker.get_consumer_from_stream(WORKERS, self.work_stream(plan_version)).await;
        consumer.map_err(BrokerError::to("find the work queue, which comes with the first job"))
    }

    /// Every report of `channel` that has not been acknowledged, from the first.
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
        let stream = broker.get_stream_no_info(self.work_stream(plan_version)).await?;
        stream.purge().filter(self.tasks(plan_version, channel)).await?;
        Ok(())
    }

    /// Removes the reports of `channel`, and their consumer.
    pub async fn purge_reports(
        &self,
        broker: &Context,
        channel: &str,
    ) -> Result<(), async_nats::Error> {
        let stream = broker.get_stream_no_info(self.results_stream()).await?;
        stream.purge().filter(self.reports(channel)).await?;
        stream.delete_consumer(channel).await?;
        Ok(())
    }
}

/// A stream that exists is left as it is, so an operator may give it replicas.
async fn open(broker: &Context, name: String, subject: String) -> Result<Stream, BrokerError> {
    let config = stream::Config {
        name,
        subjects: vec![subject],
        retention: RetentionPolicy::WorkQueue,
        max_age: RETENTION,
        ..Default::default()
    };
    let stream = broker.get_or_create_stream(config).await;
    stream.map_err(BrokerError::to("open a stream (does it run with --jetstream?)"))
}
