//! Shares a job's units between workers elsewhere and this server's own threads.
//!
//! The `Coordinator` does the waiting and the sending. It leaves the choice of tasks to its
//! `Schedule`, which tests can drive in simulated time.

mod capacity;
mod cluster;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod local;
mod reports;
mod schedule;
#[cfg(test)]
mod tests;
mod workers;

use std::time::{Duration, Instant};

use futures::StreamExt;
use tokio::sync::watch;
use tokio::time::{Interval, MissedTickBehavior};

use self::capacity::Taker;
use self::local::{LocalReport, LocalWorker};
use self::reports::hear_report;
use self::schedule::{Assignment, Schedule};
use self::workers::KnownWorkers;
use crate::server::cluster::{
    Attempt, BrokerError, Dispatcher, Event, Receipt, Task, decode_runs, encode_runs,
};
use crate::server::runs::{Compute, Finding, Judge, Past, Routes, Source};
use crate::server::values::{Error, Job, JobWorker, JobWorkers, PlannedCount, Reason, Route};
pub use cluster::Cluster;

/// How often silent workers and late tasks are looked for.
const TICK: Duration = Duration::from_millis(100);
/// How often the list of workers is stored.
const LIST_PERIOD: Duration = Duration::from_secs(2);
/// How long workers get to answer the first roll call.
const FIRST_ROLL_CALL_TIME: Duration = Duration::from_millis(500);

/// Hands out the units of one job, and hears what comes back.
pub struct Coordinator {
    attempt: Attempt,
    dispatcher: Dispatcher,
    /// Whether the broker can be reached. It is None until the first try has ended.
    link: Option<Result<(), BrokerError>>,
    schedule: Schedule,
    workers: KnownWorkers,
    local: LocalWorker,
    /// The receipts of reports whose records are not saved yet. They are acknowledged only after
    /// that, so the broker keeps what a crash would lose.
    receipts: Vec<Receipt>,
    /// The job's workers and what it waits for, as they were last published.
    list: watch::Sender<JobWorkers>,
    ticks: Interval,
    began: Instant,
    list_due: Instant,
}

impl Coordinator {
    /// Begins an attempt at `job`, which goes on from the `past` of earlier ones.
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
        let attempt_id = routes.attempt.into();
        let unit_seconds = plan.rough_seconds() / f64::from(plan.units());
        let template = Task {
            channel: cluster.channel_of(job),
            sitting: attempt_id,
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
        let start = if past.settled.is_empty() { 0 } else { attempt_id };
        let judge = Judge::new(plan.units(), job.double_check, past);
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            dispatcher: Dispatcher::start(&cluster.broker, attempt.clone()),
            attempt,
            link: None,
            schedule: Schedule::new(judge, unit_seconds, start),
            workers: KnownWorkers::new(&job.cluster.workers, ack_wait),
            local: LocalWorker::new(compute, routes, local_threads),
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

    /// Gives a task to each idle thread of this server, and then fills the broker's window.
    fn hand_out(&mut self, now: Instant) {
        let expects_more = !self.have_workers_had_time(now);
        let capacity = self.local.capacity(&self.workers, expects_more);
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

    /// Takes in news from the broker, and returns the findings that follow from it.
    fn hear_event(&mut self, event: Event, now: Instant) -> Result<Vec<Finding>, Error> {
        match event {
            Event::Up => self.link = Some(Ok(())),
            Event::Down(error) => {
                let link = Some(Err(error.clone()));
                if self.link != link {
                    tracing::warn!(job = self.attempt.job, "a job has no workers: {error}");
                }
                self.link = link;
            }
            Event::Status(mut status) => {
                // A greeting is meant for every job, so it cannot refuse this one.
                if let Some(refusal) = status.version_refusal(self.attempt.template.plan_version) {
                    status.refusal = refusal;
                }
                for run in decode_runs(&status.partial_runs) {
                    self.schedule.judge.hear_partial(run);
                }
                self.workers.hear(&status, now);
            }
            Event::Lost(numbers) => {
                let job = &self.attempt.job;
                let tasks = numbers.len();
                tracing::warn!(job, tasks, "the broker has lost tasks, which go out again");
                for number in numbers {
                    self.schedule.close(number);
                }
            }
            Event::Report(report, receipt) => {
                let Self { attempt, schedule, workers, .. } = self;
                let findings = hear_report(*report, &attempt.template, schedule, workers, now)?;
                if findings.is_empty() {
                    Receipt::acknowledge(vec![receipt]);
                } else {
                    self.receipts.push(receipt);
                }
                return Ok(findings);
            }
        }
        Ok(Vec::new())
    }

    fn hear_local(&mut self, report: LocalReport, now: Instant) -> Result<Vec<Finding>, Error> {
        let LocalReport { task, runs } = report;
        self.workers.credit(&self.local.status, task.units.len(), now);
        self.schedule.hear(Some(task.number), task.route, runs?)
    }

    /// Does what time alone calls for: it drops silent workers, repeats late tasks, and publishes
    /// the list of workers.
    fn tick(&mut self, now: Instant) {
        self.workers.expire(now);
        self.schedule.repeat_tail(self.local.capacity(&self.workers, false), now);
        let waiting_for = self.waiting_for();
        let has_news =
            self.have_workers_had_time(now) && waiting_for != self.list.borrow().waiting_for;
        if now >= self.list_due || has_news {
            self.list_due = now + LIST_PERIOD;
            let list = JobWorkers { workers: self.workers.list(), waiting_for };
            self.list.send_if_modified(|known| {
                let has_changed = *known != list;
                *known = list;
                has_changed
            });
        }
    }

    /// Whether the workers have had their time to answer the first roll call.
    fn have_workers_had_time(&self, now: Instant) -> bool {
        now >= self.began + FIRST_ROLL_CALL_TIME
    }

    /// What keeps the job from going on, in words for its owner. It is empty while somebody can
    /// compute.
    fn waiting_for(&self) -> String {
        match &self.link {
            _ if self.local.status.threads > 0 => String::new(),
            None => "the broker: it has not answered yet".to_owned(),
            Some(Err(error)) => format!("the broker: {error}"),
            Some(Ok(())) if self.workers.able_workers() > 0 => String::new(),
            Some(Ok(())) => match self.workers.refuser() {
                Some(JobWorker { name, refusal, .. }) => {
                    format!("a worker: {name} refuses, since {refusal}")
                }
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
                Some(report) = self.local.running.next() => {
                    self.hear_local(report, Instant::now())?
                }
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
