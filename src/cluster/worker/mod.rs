//! The worker's end: takes a task for each free thread, and answers roll calls.

mod errand;
mod jobs;

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::{self, Context};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, TryStreamExt};
use prost::Message;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::jobs::Jobs;
use super::messages::{Checked, RollCall};
use super::{Broker, Status, Task, Trouble, UnitResult};

/// How long one request for tasks waits at the broker.
const PULL_TIME: Duration = Duration::from_secs(5);
const RETRY_PERIOD: Duration = Duration::from_secs(1);
/// A worker that leaves waits no longer than this for the broker.
const FAREWELL_TIME: Duration = Duration::from_secs(2);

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

struct Worker {
    broker: Broker,
    status: Status,
    compute: Box<dyn Fn(Task) -> BoxFuture<'static, Outcome> + Send + Sync>,
    free_threads: Arc<Semaphore>,
    jobs: Mutex<Jobs>,
    /// A roll call shows that the work queue exists.
    called: tokio::sync::Notify,
    errands: TaskTracker,
    leaving: CancellationToken,
}

/// Gives tasks to `compute`, `status.threads` at a time, and hands back the unfinished ones at
/// `stop`. Dropping a future of `compute` must stop its work. It fails only if the broker rejects
/// the settings from the start.
pub async fn work<Computed: Future<Output = Outcome> + Send + 'static>(
    broker: Broker,
    status: Status,
    compute: impl Fn(Task) -> Computed + Send + Sync + 'static,
    stop: impl Future<Output = ()>,
) -> Result<(), Trouble> {
    let worker = Arc::new(Worker {
        broker,
        free_threads: Arc::new(Semaphore::new(status.threads as usize)),
        status,
        compute: Box::new(move |task| compute(task).boxed()),
        jobs: Mutex::default(),
        called: Default::default(),
        errands: TaskTracker::new(),
        leaving: CancellationToken::new(),
    });
    tokio::select! {
        rejection = worker.serve() => return Err(rejection),
        () = stop => {}
    }
    tracing::info!("leaving");
    let _ = timeout(FAREWELL_TIME, worker.leave()).await;
    Ok(())
}

impl Worker {
    async fn serve(self: &Arc<Self>) -> Trouble {
        let session = |client: Client| async move {
            tokio::select! {
                trouble = self.answer_roll_calls(&client) => trouble,
                never = self.keep_taking_tasks(jetstream::new(client.clone())) => Ok(never),
            }
        };
        loop {
            let trouble = self.broker.session(session).await;
            if trouble.is_rejection {
                return trouble;
            }
            tracing::debug!("{trouble}");
            self.broker.pause().await;
        }
    }

    async fn leave(&self) -> Result<(), async_nats::Error> {
        self.leaving.cancel();
        self.errands.close();
        let Some(client) = self.broker.client() else { return Ok(()) };
        self.errands.wait().await;
        let gone = Status { threads: 0, ..self.status.clone() };
        client.publish(self.broker.queues.greetings(), gone.encode_to_vec().into()).await?;
        Ok(client.flush().await?)
    }

    async fn answer_roll_calls(&self, client: &Client) -> Result<Infallible, Trouble> {
        let (queues, what) = (&self.broker.queues, "carry roll calls");
        let say = async |subject: String, status: Status| {
            client.publish(subject, status.encode_to_vec().into()).await.map_err(Trouble::to(what))
        };
        let mut calls = client.subscribe(queues.roll_calls()).await.map_err(Trouble::to(what))?;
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
                    self.called.notify_one();
                    self.check_version(&channel, plan_version);
                    say(queues.answers(&channel), self.status_for(&channel)).await?;
                }
                None => {}
            }
        }
        Err(Trouble::to(what)("the subscription ended"))
    }

    async fn keep_taking_tasks(self: &Arc<Self>, broker: Context) -> Infallible {
        let mut last = None;
        loop {
            let Err(trouble) = self.take_tasks(&broker).await;
            if last.replace(trouble.clone()).as_ref() != Some(&trouble) {
                tracing::info!("waiting for work: {trouble}");
            }
            tokio::select! {
                () = sleep(RETRY_PERIOD) => {}
                () = self.called.notified() => {}
            }
        }
    }

    /// Asks only for what can start now, so that no worker hoards the end of a job.
    async fn take_tasks(self: &Arc<Self>, broker: &Context) -> Result<Infallible, Trouble> {
        let (queue, what) = (self.broker.queues.join_work(broker).await?, "deliver tasks");
        let free_thread = || self.free_threads.clone().acquire_owned();
        let open = "the semaphore is never closed";
        loop {
            drop(free_thread().await.expect(open));
            let request = queue.batch().max_messages(self.free_threads.available_permits());
            let tasks = request.expires(PULL_TIME).messages().await;
            let mut tasks = tasks.map_err(Trouble::to(what))?;
            while let Some(message) = tasks.try_next().await.map_err(Trouble::to(what))? {
                let thread = free_thread().await.expect(open);
                self.errands.spawn(self.clone().run_errand(message, thread));
            }
        }
    }

    fn check_version(&self, channel: &str, theirs: u32) {
        let ours = self.status.plan_version;
        if theirs != ours {
            self.jobs().get(channel).refuse(Status::version_refusal(theirs, ours));
        }
    }

    fn status_for(&self, channel: &str) -> Status {
        Status { refusal: self.jobs().get(channel).refusal().to_owned(), ..self.status.clone() }
    }

    fn jobs(&self) -> MutexGuard<'_, Jobs> {
        self.jobs.lock().expect("nothing panics under the lock")
    }
}
