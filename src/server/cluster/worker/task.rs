//! One task on a worker, from its delivery to its acknowledgement.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::jetstream::{self, AckKind, Context};
use bytes::Bytes;
use prost::Message;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::sleep;

use super::holding::{Announcement, RECONNECTION_TIME, is_held};
use super::state::{Outcome, RETRY_PERIOD, WorkerState};
use crate::server::cluster::messages::Checked;
use crate::server::cluster::{Report, Status, Task, decode_runs, encode_runs};
use crate::server::values::Partials;

/// The pause before a task is handed back. It may well come here again, and would otherwise go
/// round at full speed.
const AVOIDANCE_PAUSE: Duration = Duration::from_millis(50);
/// The pause before a task is refused. It keeps its thread meanwhile, so that this worker takes few
/// tasks from those who can run them.
const REFUSAL_PAUSE: Duration = Duration::from_secs(1);

impl WorkerState {
    /// Sees a task through: it is answered, dropped because its job has ended, handed back because
    /// the worker leaves, or left to another worker that has it. Without a `thread`, it is held
    /// until one is free.
    pub(super) async fn handle_task(
        self: Arc<Self>,
        message: jetstream::Message,
        thread: Option<OwnedSemaphorePermit>,
    ) {
        let Some(task) = Task::read(&message) else {
            // No worker could read it, so it is taken off the queue.
            let _ = message.ack().await;
            return;
        };
        let client = message.context.client();
        let subject = self.broker.queues.holder_of(&task);
        let stop = self.jobs().get(&task.channel).stop_of(task.sitting);
        let mut announcement = None;
        let partials = &decode_runs(&task.partial_runs).collect();
        let work = async {
            if self.is_held_elsewhere(&message, &subject).await {
                return None;
            }
            announcement = Some(Announcement::start(client, subject.clone()));
            self.answer(&task, &message, partials, thread).await;
            Some(AckKind::Ack)
        };
        let acknowledgement = tokio::select! {
            biased;
            () = stop.cancelled() => Some(AckKind::Ack),
            acknowledgement = work => acknowledgement,
            () = self.leaving.cancelled() => {
                self.send_progress(&task, partials, &message.context).await;
                Some(AckKind::Nak(None))
            }
            never = self.keep_sending_progress(&task, partials, &message.context) => match never {},
            never = hold(&task, &message) => match never {},
        };
        // Another worker has the task. That one will acknowledge it, or else it comes again.
        let Some(acknowledgement) = acknowledgement else {
            return tracing::debug!(units = ?task.units(), "left a task to its holder");
        };
        if let Some(announcement) = announcement {
            // A copy of a finished task may be on its way. One that is handed back must be taken.
            announcement.end(matches!(acknowledgement, AckKind::Ack)).await;
        }
        // If this is lost, the task is run again.
        let _ = message.ack_with(acknowledgement).await;
    }

    /// Whether another worker has this task in hand. It asks only if there is cause for doubt: the
    /// task has been delivered before, or the broker has just come back.
    async fn is_held_elsewhere(&self, message: &jetstream::Message, subject: &str) -> bool {
        let all_are_back = self.broker.connected_at().map(|time| time + RECONNECTION_TIME);
        let has_just_reconnected =
            self.broker.has_reconnected() && all_are_back.is_some_and(|time| Instant::now() < time);
        let is_doubtful = is_redelivered(message) || has_just_reconnected;
        is_doubtful && is_held(&message.context.client(), subject, all_are_back).await
    }

    /// Computes a task or hands it back, and reports. It ends once the broker has the report, or
    /// the task has proved malformed.
    async fn answer(
        &self,
        task: &Task,
        message: &jetstream::Message,
        partials: &Partials,
        thread: Option<OwnedSemaphorePermit>,
    ) {
        let broker = &message.context;
        // Whoever had the task before has told the server how far it came. So it is handed back,
        // by a report with no results, and the server sends it again with that progress.
        let is_outdated = task.progress_ms > 0 && is_redelivered(message);
        let thread = match thread {
            Some(thread) => thread,
            None => self.free_thread().await,
        };
        let mut report = Report {
            sitting: task.sitting,
            task: task.number,
            plan: task.plan.clone(),
            first_unit: task.first_unit,
            second_route: task.second_route,
            ..Report::default()
        };
        if is_outdated || task.avoid.contains(&self.status.name) {
            drop(thread);
            sleep(AVOIDANCE_PAUSE).await;
        } else {
            match self.compute_unless_refused(task, partials).await {
                Outcome::Done { kernel, results } => {
                    tracing::debug!(units = ?task.units(), "finished a task");
                    report.kernel = kernel;
                    report.results = results;
                    if task.double_check {
                        // The server saves a first run this way until the second agrees.
                        self.send_progress(task, partials, broker).await;
                    }
                }
                Outcome::Refused(reason) => {
                    self.jobs().get(&task.channel).refuse(reason);
                    sleep(REFUSAL_PAUSE).await;
                }
                Outcome::Malformed(fault) => {
                    return tracing::warn!("dropped a malformed message: {fault}");
                }
            }
            // The next task is fetched while this one's report travels.
            drop(thread);
        }
        report.worker = Some(self.status_for(&task.channel));
        self.deliver(&task.channel, report.encode_to_vec().into(), broker).await;
    }

    async fn compute_unless_refused(&self, task: &Task, partials: &Partials) -> Outcome {
        self.check_version(&task.channel, task.plan_version);
        let refusal = self.status_for(&task.channel).refusal;
        if !refusal.is_empty() {
            return Outcome::Refused(refusal);
        }
        tracing::debug!(resumed = task.partial_runs.len(), units = ?task.units(), "began a task");
        (self.compute)(task.clone(), partials.clone()).await
    }

    async fn keep_sending_progress(
        &self,
        task: &Task,
        partials: &Partials,
        broker: &Context,
    ) -> Infallible {
        if task.progress_ms == 0 {
            return std::future::pending().await;
        }
        loop {
            sleep(Duration::from_millis(task.progress_ms.into())).await;
            self.send_progress(task, partials, broker).await;
        }
    }

    /// Tells the server how far a task has come. The broker does not keep the message, since the
    /// next one says as much.
    async fn send_progress(&self, task: &Task, partials: &Partials, broker: &Context) {
        let partial_runs = encode_runs(&partials.all());
        if task.progress_ms > 0 && !partial_runs.is_empty() && self.broker.client().is_some() {
            let status = Status { partial_runs, ..self.status_for(&task.channel) };
            let subject = self.broker.queues.answers(&task.channel);
            let _ = broker.client().publish(subject, status.encode_to_vec().into()).await;
        }
    }

    /// Publishes a report, and tries until the broker has it. So it outlasts the broker's absence,
    /// and the loss of its streams until a server restores them.
    async fn deliver(&self, channel: &str, report: Bytes, broker: &Context) {
        let subject = self.broker.queues.reports(channel);
        let publish = async || broker.publish(subject.clone(), report.clone()).await?.await;
        loop {
            if self.broker.client().is_some() {
                match publish().await {
                    Ok(_) => return,
                    Err(error) => tracing::warn!("a report will be sent again: {error}"),
                }
            }
            sleep(RETRY_PERIOD).await;
        }
    }
}

fn is_redelivered(message: &jetstream::Message) -> bool {
    message.info().is_ok_and(|info| info.delivered > 1)
}

/// Tells the broker that the task is still in hand. Computing has other threads, so it cannot
/// starve this.
async fn hold(task: &Task, message: &jetstream::Message) -> Infallible {
    loop {
        sleep(Duration::from_millis(task.ack_wait_ms.into()) / 3).await;
        let _ = message.ack_with(AckKind::Progress).await;
    }
}
