//! Speaks the cluster's protocol by hand, to say what no sound server or worker would.

use std::ops::Range;
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{self, Context};
use async_nats::{Client, Subscriber};
use futures::StreamExt;
use prost::Message;

use crate::support::broker::{Broker, subscribe};
use crate::support::poll_until;
use crate::support::sizes::NEWEST_VERSION;
use crate::support::wire::{Report, Status, Task};

/// Where workers' reports wait until a server has acknowledged them.
pub const RESULTS_STREAM: &str = "nqueens_results";

/// A client of the broker that a test plays a worker or a server with.
pub struct Impostor {
    client: Client,
    context: Context,
}

/// A task that the impostor has taken, and has not acknowledged.
pub struct HeldTask {
    pub task: Task,
    /// The broker's delivery, through which the task is acknowledged.
    pub message: jetstream::Message,
}

/// Where the tasks of new jobs wait.
pub fn work_stream() -> String {
    format!("nqueens_work_v{NEWEST_VERSION}")
}

/// What a worker of one thread and the newest plan version says of itself.
pub fn status(name: &str) -> Status {
    Status {
        name: name.into(),
        plan_versions: vec![NEWEST_VERSION],
        threads: 1,
        ..Default::default()
    }
}

/// A report on `task` that has no results yet.
pub fn report_on(task: &Task, name: &str) -> Report {
    Report {
        sitting: task.sitting,
        task: task.number,
        plan: task.plan.clone(),
        first_unit: task.first_unit,
        second_route: task.second_route,
        worker: Some(status(name)),
        ..Default::default()
    }
}

impl Impostor {
    pub async fn join(broker: &Broker) -> Self {
        let client = async_nats::connect(broker.url()).await.unwrap();
        Self { context: jetstream::new(client.clone()), client }
    }

    pub async fn say(&self, subject: &str, bytes: Vec<u8>) {
        self.client.publish(subject.to_owned(), bytes.into()).await.unwrap();
        self.client.flush().await.unwrap();
    }

    pub async fn listen(&self, subject: &str) -> Subscriber {
        subscribe(&self.client, subject).await
    }

    /// Offers a thread to a job that is waiting for workers, and holds the task that comes.
    pub async fn take_task(&self, name: &str) -> HeldTask {
        self.say("nqueens.status", status(name).encode_to_vec()).await;
        let queue = self.context.get_consumer_from_stream("workers", work_stream());
        let queue: PullConsumer = queue.await.unwrap();
        let request = queue.batch().max_messages(1).expires(Duration::from_secs(180));
        let message = request.messages().await.unwrap().next().await.unwrap().unwrap();
        HeldTask { task: Task::decode(message.payload.clone()).unwrap(), message }
    }

    /// Puts an encoded task in the work queue, as the job of `channel` would.
    pub async fn post(&self, channel: &str, task: Vec<u8>) {
        self.say(&format!("nqueens.work.v{NEWEST_VERSION}.{channel}"), task).await;
    }

    /// Swaps the two tasks that a job of `HUGE_N` gives one thread for one that nobody can finish,
    /// and leaves. The next worker is held by that task, whose units this gives.
    pub async fn leave_an_endless_task(&self) -> Range<u32> {
        let taken = [self.take_task("idler").await, self.take_task("idler").await];
        self.say("nqueens.status", Status { threads: 0, ..status("idler") }.encode_to_vec()).await;
        let task =
            Task { first_unit: 0, unit_count: 4096, progress_ms: 0, ..taken[0].task.clone() };
        self.post(&task.channel, task.encode_to_vec()).await;
        for held in taken {
            held.message.double_ack().await.unwrap();
        }
        0..task.unit_count
    }

    pub async fn report(&self, task: &Task, report: &Report) {
        self.say(&format!("nqueens.results.{}", task.channel), report.encode_to_vec()).await;
    }

    /// Waits until the broker has stored so many `reports`, and a server has acknowledged them all.
    pub async fn has_reports_acknowledged(&self, reports: u64) {
        poll_until("the reports are acknowledged", async || {
            let stream = self.context.get_stream(RESULTS_STREAM).await.unwrap();
            let state = &stream.cached_info().state;
            state.last_sequence >= reports && state.messages == 0
        })
        .await;
    }

    /// The member of a NATS cluster that leads `stream`, once its two replicas have caught up.
    pub async fn leader_of(&self, stream: &str) -> Option<String> {
        let cluster = self.context.get_stream(stream).await.ok()?.cached_info().cluster.clone()?;
        cluster.leader.filter(|_| cluster.replicas.iter().filter(|it| it.current).count() == 2)
    }

    /// How many tasks the workers' consumer has yet to deliver, or to hear the end of.
    pub async fn tasks_left(&self) -> u64 {
        let queue: PullConsumer =
            self.context.get_consumer_from_stream("workers", work_stream()).await.unwrap();
        queue.cached_info().num_pending + queue.cached_info().num_ack_pending as u64
    }

    pub async fn messages_in(&self, stream: &str) -> u64 {
        self.context.get_stream(stream).await.unwrap().cached_info().state.messages
    }
}
