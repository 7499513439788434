//! A dispatcher's traffic with the broker, which starts afresh after any failure.

use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{self, Context};
use futures::{StreamExt, TryStreamExt, stream};
use prost::Message;
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::posted::{Posted, QueueState};
use super::{Attempt, Event, Receipt};
use crate::server::cluster::messages::Checked;
use crate::server::cluster::queues::WorkQueue;
use crate::server::cluster::{Broker, BrokerError, Report, Status, Task};

const INSPECTION_PERIOD: Duration = Duration::from_secs(1);
const ROLL_CALL_PERIOD: Duration = Duration::from_secs(2);
/// How many tasks may await the broker's confirmation.
const PUBLISHING: usize = 256;
/// Beyond the checkpoint interval, how long a commit may take before its reports come again.
const COMMIT_TIME: Duration = Duration::from_secs(60);

/// The result of work that ends only by failing.
type Endless = Result<Infallible, BrokerError>;

/// The background task of a dispatcher.
pub struct Relay {
    broker: Broker,
    attempt: Attempt,
    events: mpsc::Sender<Event>,
    posted: Mutex<Posted>,
}

impl Relay {
    pub fn new(broker: Broker, attempt: Attempt, events: mpsc::Sender<Event>) -> Self {
        Self { broker, attempt, events, posted: Mutex::default() }
    }

    /// Holds one session after another, until the relay is aborted.
    pub async fn run(self, mut outbox: mpsc::UnboundedReceiver<Task>) {
        loop {
            let error = tokio::select! {
                biased;
                denial = self.broker.denied() => denial,
                error = self.broker.session(|client| self.session(client, &mut outbox)) => error,
            };
            self.tell(Event::Down(error)).await;
            let unconfirmed = self.posted().take_unconfirmed();
            self.tell_of_lost(unconfirmed).await;
            self.broker.pause().await;
        }
    }

    /// Opens the job's queues, and then does all of its traffic until any part of that fails.
    async fn session(&self, client: Client, outbox: &mut mpsc::UnboundedReceiver<Task>) -> Endless {
        let queues = &self.broker.queues;
        let context = jetstream::new(client.clone());
        let ack_wait = self.attempt.checkpoint_interval.saturating_add(COMMIT_TIME);
        let reports = queues.open_reports(&context, self.channel(), ack_wait).await?;
        let queue =
            queues.open_work(&context, self.plan_version(), self.attempt.ack_wait()).await?;
        self.inspect(&queue).await;
        self.tell(Event::Up).await;
        tokio::select! {
            error = self.publish(&context, outbox) => error,
            error = self.collect(reports) => error,
            error = self.call_roll(&client) => error,
            error = self.keep_inspecting(queue) => error,
        }
    }

    /// Sends the tasks of `outbox` to the work queue.
    async fn publish(
        &self,
        context: &Context,
        outbox: &mut mpsc::UnboundedReceiver<Task>,
    ) -> Endless {
        let subject = &self.broker.queues.tasks(self.plan_version(), self.channel());
        let publish = |task: Task| {
            self.posted().sending(task.number);
            async move {
                let sent = context.publish(subject.clone(), task.encode_to_vec().into()).await?;
                let sequence = sent.await?.sequence;
                self.posted().confirmed(task.number, sequence);
                Ok::<_, jetstream::context::PublishError>(())
            }
        };
        let tasks = stream::poll_fn(|waker| outbox.poll_recv(waker));
        let published = tasks.map(publish).buffer_unordered(PUBLISHING).try_collect::<()>();
        published.await.map_err(BrokerError::to("take a task"))?;
        Err(BrokerError::new("the job has ended"))
    }

    /// Passes on the job's reports. A malformed one is acknowledged, so that it never comes again.
    async fn collect(&self, reports: PullConsumer) -> Endless {
        let what = "deliver the results";
        let mut messages = reports.messages().await.map_err(BrokerError::to(what))?;
        while let Some(message) = messages.try_next().await.map_err(BrokerError::to(what))? {
            let (message, acker) = message.split();
            let Some(report) = Report::read(&message) else {
                Receipt::acknowledge(vec![Receipt(acker)]);
                continue;
            };
            if report.sitting == self.attempt.template.sitting {
                self.posted().reported(report.task);
            }
            self.tell(Event::Report(report.into(), Receipt(acker))).await;
        }
        Err(BrokerError::to(what)("their stream ended"))
    }

    /// Calls the roll regularly, and passes on every status that workers send.
    async fn call_roll(&self, client: &Client) -> Endless {
        let queues = &self.broker.queues;
        let what = "call the workers";
        let answers = client.subscribe(queues.answers(self.channel())).await;
        let greetings = client.subscribe(queues.greetings()).await;
        let mut statuses = stream::select(
            answers.map_err(BrokerError::to(what))?,
            greetings.map_err(BrokerError::to(what))?,
        );
        let mut due = tokio::time::interval(ROLL_CALL_PERIOD.min(self.attempt.ack_wait() / 3));
        due.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                _ = due.tick() => {
                    let call = self.attempt.roll_call().encode_to_vec().into();
                    client.publish(queues.roll_calls(), call).await.map_err(BrokerError::to(what))?;
                }
                Some(message) = statuses.next() => {
                    if let Some(status) = Status::read(&message) {
                        self.tell(Event::Status(status)).await;
                    }
                }
            }
        }
    }

    async fn keep_inspecting(&self, mut queue: WorkQueue) -> Endless {
        let what = "describe the work queue";
        loop {
            sleep(INSPECTION_PERIOD).await;
            // These refresh the cached figures that the inspection reads.
            queue.workers.info().await.map_err(BrokerError::to(what))?;
            queue.stream.info().await.map_err(BrokerError::to(what))?;
            self.inspect(&queue).await;
        }
    }

    /// Tells of the tasks that the broker has lost. It asks the consumer what is left, and not the
    /// stream: after a purge by an older server, NATS 2.9 skips tasks that stay in the stream.
    async fn inspect(&self, queue: &WorkQueue) {
        let stream = queue.stream.cached_info();
        let workers = queue.workers.cached_info();
        let is_empty = workers.num_pending == 0 && workers.num_ack_pending == 0;
        let lost = self.posted().inspect(QueueState {
            description: stream.config.description.clone(),
            last_sequence: stream.state.last_sequence,
            oldest_sequence: (!is_empty).then_some(workers.ack_floor.stream_sequence + 1),
        });
        self.tell_of_lost(lost).await;
    }

    async fn tell_of_lost(&self, numbers: Vec<u64>) {
        if !numbers.is_empty() {
            self.tell(Event::Lost(numbers)).await;
        }
    }

    async fn tell(&self, event: Event) {
        // This fails only if the dispatcher has gone, which also aborts the relay.
        let _ = self.events.send(event).await;
    }

    fn channel(&self) -> &str {
        &self.attempt.template.channel
    }

    fn plan_version(&self) -> u32 {
        self.attempt.template.plan_version
    }

    fn posted(&self) -> MutexGuard<'_, Posted> {
        self.posted.lock().expect("nothing panics under the lock")
    }
}
