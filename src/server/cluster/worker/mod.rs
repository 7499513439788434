//! The worker's end: takes a task for each free thread, and answers roll calls.
//!
//! While two plan versions have work it may fetch a task of each, and runs them in turn. It sends each
//! task's progress every 2 to 20 seconds, and the server saves it.

mod holding;
mod jobs;
mod task;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::{self, Context};
use futures::future::{BoxFuture, select_all};
use futures::{FutureExt, StreamExt, TryStreamExt};
use prost::Message;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::jobs::Jobs;
use super::messages::{Checked, RollCall, as_refusal};
use super::{Broker, BrokerError, Status, Task, UnitResult};
use crate::server::values::Partials;

/// How long one request for tasks waits at the broker.
const PULL_TIME: Duration = Duration::from_secs(5);
const RETRY_PERIOD: Duration = Duration::from_secs(1);
/// A version's queue may never come, and a roll call tells when it has.
const SLOW_RETRY_PERIOD: Duration = Duration::from_secs(30);
/// A worker that leaves waits no longer than this for the broker.
const CLOSING_TIME: Duration = Duration::from_secs(2);

/// What came of computing a task.
pub enum Outcome {
    Done {
        kernel: String,
        results: Vec<UnitResult>,
    },
    /// This worker cannot be trusted with the job, though another may.
    Refused(String),
    /// No worker could run the task.
    Malformed(&'static str),
}

struct Consumer {
    broker: Broker,
    status: Status,
    compute: Box<dyn Fn(Task, Partials) -> BoxFuture<'static, Outcome> + Send + Sync>,
    free_threads: Arc<Semaphore>,
    jobs: Mutex<Jobs>,
    /// For each of its plan versions. A roll call shows that the version's work queue exists.
    called: BTreeMap<u32, Notify>,
    in_hand: TaskTracker,
    leaving: CancellationToken,
}

/// Gives the tasks of `status.plan_versions` to `compute`, `status.threads` at a time, and hands
/// back the unfinished ones at `stop`. Dropping a future of `compute` must stop its work, and it
/// keeps the partial runs that it is given up to date. It fails
/// only if the broker rejects the settings from the start.
pub async fn work<Computed: Future<Output = Outcome> + Send + 'static>(
    broker: Broker,
    status: Status,
    compute: impl Fn(Task, Partials) -> Computed + Send + Sync + 'static,
    stop: impl Future<Output = ()>,
) -> Result<(), BrokerError> {
    let consumer = Arc::new(Consumer {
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
        rejection = consumer.serve() => return Err(rejection),
        () = stop => {}
    }
    tracing::info!("leaving");
    let _ = timeout(CLOSING_TIME, consumer.leave()).await;
    Ok(())
}

impl Consumer {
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

    async fn leave(&self) -> Result<(), async_nats::Error> {
        self.leaving.cancel();
        self.in_hand.close();
        let Some(client) = self.broker.client() else { return Ok(()) };
        self.in_hand.wait().await;
        let gone = Status { threads: 0, ..self.status.clone() };
        client.publish(self.broker.queues.greetings(), gone.encode_to_vec().into()).await?;
        Ok(client.flush().await?)
    }

    async fn answer_roll_calls(&self, client: &Client) -> Result<Infallible, BrokerError> {
        let queues = &self.broker.queues;
        let what = "carry roll calls";
        let say = async |subject: String, status: Status| {
            client
                .publish(subject, status.encode_to_vec().into())
                .await
                .map_err(BrokerError::to(what))
        };
        let mut calls =
            client.subscribe(queues.roll_calls()).await.map_err(BrokerError::to(what))?;
        say(queues.greetings(), self.status.clone()).await?;
        while let Some(message) = calls.next().await {
            match RollCall::read(&message) {
                Some(RollCall { ended: true, channel, sitting, job, .. }) => {
                    let is_news = self.jobs().get(&channel).end(sitting);
                    if is_news {
                        tracing::info!(job, "a job has ended");
                    }
                }
                Some(RollCall { channel, plan_version, .. }) => {
                    self.called.get(&plan_version).into_iter().for_each(Notify::notify_one);
                    self.check_version(&channel, plan_version);
                    let mut status = self.status_for(&channel);
                    if let Some(denial) = self.broker.denial() {
                        status.refusal = as_refusal(denial.to_string());
                    }
                    say(queues.answers(&channel), status).await?;
                }
                None => {}
            }
        }
        Err(BrokerError::to(what)("the subscription ended"))
    }

    async fn keep_taking_tasks(
        self: &Arc<Self>,
        broker: &Context,
        plan_version: u32,
    ) -> Infallible {
        let mut last = None;
        loop {
            let Err(error) = self.take_tasks(broker, plan_version).await;
            let is_news = last.replace(error.clone()).as_ref() != Some(&error);
            if is_news {
                tracing::info!(plan_version, "waiting for work: {error}");
            }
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
        let queue = self.broker.queues.join_work(broker, plan_version).await?;
        let what = "deliver tasks";
        // A broker with `max_request_batch` gives nothing to a larger request.
        let most =
            usize::try_from(queue.cached_info().config.max_batch).ok().filter(|&most| most > 0);
        loop {
            drop(self.free_thread().await);
            // Another queue's loop may hold that thread for a moment.
            let wanted = self.free_threads.available_permits().clamp(1, most.unwrap_or(usize::MAX));
            let request = queue.batch().max_messages(wanted);
            let tasks = request.expires(PULL_TIME).messages().await;
            let mut tasks = tasks.map_err(BrokerError::to(what))?;
            while let Some(message) = tasks.try_next().await.map_err(BrokerError::to(what))? {
                let thread = self.free_threads.clone().try_acquire_owned().ok();
                self.in_hand.spawn(self.clone().handle_task(message, thread));
            }
        }
    }

    async fn free_thread(&self) -> OwnedSemaphorePermit {
        self.free_threads.clone().acquire_owned().await.expect("the semaphore is never closed")
    }

    fn check_version(&self, channel: &str, plan_version: u32) {
        if let Some(refusal) = self.status.version_refusal(plan_version) {
            self.jobs().get(channel).refuse(refusal);
        }
    }

    fn status_for(&self, channel: &str) -> Status {
        let refusal = self.jobs().get(channel).refusal().to_owned();
        Status { refusal, ..self.status.clone() }
    }

    fn jobs(&self) -> MutexGuard<'_, Jobs> {
        self.jobs.lock().expect("nothing panics under the lock")
    }
}
