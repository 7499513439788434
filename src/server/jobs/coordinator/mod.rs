//! A job's units, run by workers elsewhere and by this server's own threads.

#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod reports;
mod schedule;
#[cfg(test)]
mod tests;
mod workers;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::sync::watch;
use tokio::time::{Interval, MissedTickBehavior};

use self::reports::hear_report;
use self::schedule::{Assignment, Capacity, Schedule, Taker};
use self::workers::KnownWorkers;
use crate::server::cluster::{
    Attempt, Broker, BrokerError, Dispatcher, Event, Receipt, Status, Task, decode_runs,
    encode_runs,
};
use crate::server::options::Options;
use crate::server::pool::Share;
use crate::server::runs::{Compute, Finding, Judge, Past, Routes, Source};
use crate::server::system::user_files::DataFolder;
use crate::server::values::provenance::HOST;
use crate::server::values::{
    Error, Job, JobWorkers, PlannedCount, Reason, Route, UnitRecord, digest,
};

const TICK: Duration = Duration::from_millis(100);
/// How often the list of workers is stored.
const LIST_PERIOD: Duration = Duration::from_secs(2);
/// How long workers get to answer the first roll call.
const FIRST_ROLL_CALL_TIME: Duration = Duration::from_millis(500);

/// With the longest piece and the wait for a checkpoint, a stop then loses under a minute.
const MAX_PROGRESS_PERIOD: Duration = Duration::from_secs(20);

type LocalRuns = (Assignment, Result<Vec<UnitRecord>, Error>);

/// How this server shares its jobs.
pub struct Cluster {
    broker: Broker,
    cache: PathBuf,
    ack_wait: Duration,
    checkpoint_interval: Duration,
    local_threads: usize,
}

/// Hands out the units of one job, and hears what comes back.
pub struct Coordinator {
    attempt: Attempt,
    dispatcher: Dispatcher,
    /// None while the broker is untried.
    link: Option<Result<(), BrokerError>>,
    schedule: Schedule,
    workers: KnownWorkers,
    local: Local,
    /// For the reports whose records have not been saved.
    receipts: Vec<Receipt>,
    list: watch::Sender<JobWorkers>,
    ticks: Interval,
    began: Instant,
    list_due: Instant,
}

/// This server as one of the workers. It needs no broker.
struct Local {
    status: Status,
    share: Share,
    routes: Arc<Routes>,
    running: FuturesUnordered<BoxFuture<'static, LocalRuns>>,
}

impl Cluster {
    pub fn new(broker: Broker, cache: &Path, options: &Options) -> Self {
        Self {
            broker,
            cache: cache.to_owned(),
            ack_wait: options.ack_wait,
            checkpoint_interval: options.checkpoint_interval,
            local_threads: if options.computes_jobs { options.threads.get() } else { 0 },
        }
    }

    /// Names a job on the broker: the same after a restart, so that reports which came meanwhile
    /// are found, and different for another cache or for a job that is created anew.
    fn channel_of(&self, job: &Job) -> String {
        let host = job.first_host.as_ref().unwrap_or(&HOST);
        // The default cache goes by the name that it has had, or would have had, on the job's first
        // host. So neither its move to `cache.db` nor a new name for the host changes the channel.
        let default = DataFolder::with_cache(&self.cache).map(|folder| folder.cache_of(host));
        let cache = default.as_ref().unwrap_or(&self.cache).as_os_str().as_encoded_bytes();
        let created = job.created_at_unix_ms.to_le_bytes();
        hex::encode(&digest(&[host.as_bytes(), cache, &job.plan, &created])[..12])
    }

    /// How often workers say how far their tasks have come. A task that outlives its worker is taken
    /// up within `ack_wait`, and must be saved well before the next worker can be lost in turn.
    fn progress_period(&self, unit_seconds: f64) -> Duration {
        let least = self.checkpoint_interval.min(self.ack_wait / 3).as_secs_f64();
        Duration::from_secs_f64((unit_seconds / 50.0).max(least)).clamp(TICK, MAX_PROGRESS_PERIOD)
    }
}

impl Coordinator {
    pub fn start(
        cluster: &Cluster,
        compute: &Compute,
        job: &Job,
        planned: &PlannedCount,
        past: &Past,
    ) -> Self {
        let PlannedCount { query, plan, .. } = planned;
        let &Cluster { ack_wait, checkpoint_interval, local_threads, .. } = cluster;
        let now = Instant::now();
        let mut routes = Routes::new(compute.solver, plan, job.double_check);
        routes.partials = past.partials.clone();
        let sitting = routes.attempt.into();
        let routes = Arc::new(routes);
        let unit_seconds = plan.rough_seconds() / f64::from(plan.units());
        let template = Task {
            channel: cluster.channel_of(job),
            sitting,
            plan_version: job.plan_version,
            plan: job.plan.clone(),
            matrix: query.matrix.to_bytes(),
            unique: job.unique,
            double_check: job.double_check,
            ack_wait_ms: ack_wait.as_millis().try_into().unwrap_or(u32::MAX),
            progress_ms: cluster.progress_period(unit_seconds).as_millis() as u32,
            ..Task::default()
        };
        let attempt = Attempt { job: job.id.clone(), template, checkpoint_interval };
        // Workers may still hold tasks of the last attempt. Beginning anywhere else gives their
        // reports time to come, before the same units go out again.
        let start = if past.settled.is_empty() { 0 } else { sitting };
        let judge = Judge::new(plan.units(), job.double_check, past);
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            dispatcher: Dispatcher::start(&cluster.broker, attempt.clone()),
            attempt,
            link: None,
            schedule: Schedule::new(judge, unit_seconds, start),
            workers: KnownWorkers::new(&job.cluster.workers, ack_wait),
            local: Local {
                status: Status::new(HOST.clone(), compute.solver.kernel(), local_threads),
                share: compute.pool.background_share(),
                routes,
                running: FuturesUnordered::new(),
            },
            receipts: Vec::new(),
            list: watch::Sender::default(),
            ticks,
            began: now,
            list_due: now + FIRST_ROLL_CALL_TIME,
        }
    }

    /// Follows who works on the job, and what it waits for.
    pub fn watch_workers(&self) -> watch::Receiver<JobWorkers> {
        self.list.subscribe()
    }

    /// Ends the attempt, and returns who has worked. If the job is to go on, the workers keep the
    /// tasks that they have.
    pub async fn finish(self, job_goes_on: bool) -> JobWorkers {
        let job = &self.attempt.job;
        let repeats = self.schedule.judge.repeats;
        tracing::info!(job, repeats, job_goes_on, "left a job's workers");
        drop(self.local);
        if !job_goes_on {
            self.dispatcher.end().await;
        }
        JobWorkers { workers: self.workers.list(), waiting_for: String::new() }
    }

    fn hand_out(&mut self, now: Instant) {
        let capacity = self.local.capacity(&self.workers, now < self.began + FIRST_ROLL_CALL_TIME);
        while self.local.running.len() < capacity.local_threads
            && let Some(assignment) = self.schedule.assign(Taker::Local, capacity, now)
        {
            self.local.start(assignment);
        }
        while self.link == Some(Ok(()))
            && let Some(assignment) = self.schedule.assign(Taker::Remote, capacity, now)
        {
            let Assignment { number, units, route, avoid } = assignment;
            self.dispatcher.send(Task {
                number,
                first_unit: units.start,
                unit_count: units.len() as u32,
                second_route: route == Route::Second,
                avoid,
                partial_runs: encode_runs(&self.schedule.judge.partials(units, route)),
                ..self.attempt.template.clone()
            });
        }
    }

    fn hear_event(&mut self, event: Event, now: Instant) -> Result<Vec<Finding>, Error> {
        match event {
            Event::Up => self.link = Some(Ok(())),
            Event::Down(error) => {
                if self.link.replace(Err(error.clone())) != Some(Err(error.clone())) {
                    tracing::warn!(job = self.attempt.job, "a job has no workers: {error}");
                }
            }
            Event::Status(mut status) => {
                // A greeting is meant for every job, so it cannot refuse this one.
                if let Some(refusal) = status.version_refusal(self.attempt.template.plan_version) {
                    status.refusal = refusal;
                }
                decode_runs(&status.partial_runs)
                    .for_each(|run| self.schedule.judge.hear_partial(run));
                self.workers.hear(&status, now);
            }
            Event::Lost(numbers) => {
                let job = &self.attempt.job;
                let tasks = numbers.len();
                tracing::warn!(job, tasks, "the broker has lost tasks, which go out again");
                numbers.into_iter().for_each(|number| self.schedule.close(number));
            }
            Event::Report(report, receipt) => {
                let Self { attempt, schedule, workers, .. } = self;
                let findings = hear_report(*report, &attempt.template, schedule, workers, now)?;
                match findings.is_empty() {
                    true => Receipt::acknowledge(vec![receipt]),
                    false => self.receipts.push(receipt),
                }
                return Ok(findings);
            }
        }
        Ok(Vec::new())
    }

    fn hear_local(&mut self, (task, runs): LocalRuns, now: Instant) -> Result<Vec<Finding>, Error> {
        self.workers.credit(&self.local.status, task.units.len(), now);
        self.schedule.hear(Some(task.number), task.route, runs?)
    }

    fn tick(&mut self, now: Instant) {
        self.workers.expire(now);
        self.schedule.repeat_tail(self.local.capacity(&self.workers, false), now);
        let waiting_for = self.waiting_for();
        let have_answered = now >= self.began + FIRST_ROLL_CALL_TIME;
        if now >= self.list_due || have_answered && waiting_for != self.list.borrow().waiting_for {
            self.list_due = now + LIST_PERIOD;
            let list = JobWorkers { workers: self.workers.list(), waiting_for };
            self.list.send_if_modified(|known| std::mem::replace(known, list) != *known);
        }
    }

    /// Empty while somebody can compute.
    fn waiting_for(&self) -> String {
        match &self.link {
            _ if self.local.status.threads > 0 => String::new(),
            None => "the broker: it has not answered yet".to_owned(),
            Some(Err(error)) => format!("the broker: {error}"),
            Some(Ok(())) if self.workers.able_workers() > 0 => String::new(),
            Some(Ok(())) => match self.workers.refusal() {
                Some((worker, reason)) => format!("a worker: {worker} refuses, since {reason}"),
                None => JobWorkers::NONE_CONNECTED.to_owned(),
            },
        }
    }
}

impl Source for Coordinator {
    async fn next(&mut self) -> Result<Option<Vec<Finding>>, Error> {
        while !self.schedule.judge.is_finished() {
            self.hand_out(Instant::now());
            let findings = tokio::select! {
                event = self.dispatcher.next() => {
                    let gone = || Reason::Internal.because("the link to the broker panicked");
                    self.hear_event(event.ok_or_else(gone)?, Instant::now())?
                }
                Some(runs) = self.local.running.next() => self.hear_local(runs, Instant::now())?,
                _ = self.ticks.tick() => {
                    self.tick(Instant::now());
                    continue;
                }
            };
            if !findings.is_empty() {
                return Ok(Some(findings));
            }
        }
        Ok(None)
    }

    fn once_saved(&mut self) -> Box<dyn FnOnce() + Send> {
        let receipts = std::mem::take(&mut self.receipts);
        Box::new(|| Receipt::acknowledge(receipts))
    }
}

impl Local {
    fn capacity<'a>(&'a self, workers: &'a KnownWorkers, expects_more: bool) -> Capacity<'a> {
        let local_name = &self.status.name;
        let local_threads = self.status.threads as usize;
        Capacity { workers, local_name, local_threads, expects_more }
    }

    fn start(&self, task: Assignment) {
        let runs = self.routes.run_all(&self.share, task.route, task.units.clone());
        self.running.push(runs.map(|runs| (task, runs)).boxed());
    }
}
