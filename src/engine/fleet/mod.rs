//! A job's units, run by workers elsewhere and by this server's own threads.

#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod reports;
mod roster;
mod schedule;
#[cfg(test)]
mod tests;
mod trials;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::sync::watch;
use tokio::time::{Interval, MissedTickBehavior};

use self::reports::hear_report;
use self::roster::Roster;
use self::schedule::{Assignment, Hands, Schedule, Taker};
use self::trials::Trials;
use super::planned::PlannedCount;
use super::provenance::{HOST, status_of};
use super::units::{Finding, Past, Route, Routes, Source};
use super::{Engine, Error, Reason};
use crate::cluster::{Broker, Dispatcher, Event, Receipt, Sitting, Status, Task, Trouble};
use crate::pool::Share;
use crate::store::{self, Crew, Job, UnitRecord};

const TICK: Duration = Duration::from_millis(100);
/// How often the list of workers is stored.
const CREW_PERIOD: Duration = Duration::from_secs(2);
/// How long workers get to answer the first roll call.
const MUSTER_TIME: Duration = Duration::from_millis(500);

type LocalRuns = (Assignment, Result<Vec<UnitRecord>, Error>);

pub struct Fleet {
    sitting: Sitting,
    dispatcher: Dispatcher,
    /// None while the broker is untried.
    link: Option<Result<(), Trouble>>,
    schedule: Schedule,
    roster: Roster,
    local: Local,
    /// For the reports whose records have not been saved.
    receipts: Vec<Receipt>,
    crew: watch::Sender<Crew>,
    ticks: Interval,
    began: Instant,
    crew_due: Instant,
}

/// This server as one of the workers. It needs no broker.
struct Local {
    status: Status,
    share: Share,
    routes: [Arc<Routes>; 2],
    running: FuturesUnordered<BoxFuture<'static, LocalRuns>>,
}

impl Engine {
    /// Names a job on the broker: the same after a restart, so that reports which came meanwhile
    /// are found, and different for another cache or for a job that is created anew.
    fn channel_of(&self, job: &Job) -> String {
        let cache = self.store.path().as_os_str().as_encoded_bytes();
        let created = job.created_at_unix_ms.to_le_bytes();
        hex::encode(&store::digest(&[HOST.as_bytes(), cache, &job.plan, &created])[..12])
    }
}

impl Fleet {
    pub fn muster(
        engine: &Engine,
        broker: &Broker,
        job: &Job,
        planned: &PlannedCount,
        past: &Past,
    ) -> Self {
        let PlannedCount { query, plan, .. } = planned;
        let (options, now) = (&engine.options, Instant::now());
        let nonce = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), now);
        let template = Task {
            channel: engine.channel_of(job),
            sitting: nonce,
            plan_version: job.plan_version,
            plan: job.plan.clone(),
            matrix: query.matrix.to_bytes(),
            unique: job.unique,
            double_check: job.double_check,
            ack_wait_ms: options.ack_wait.as_millis().try_into().unwrap_or(u32::MAX),
            ..Task::default()
        };
        let checkpoint_interval = options.checkpoint_interval;
        let sitting = Sitting { job: job.id.clone(), template, checkpoint_interval };
        // Workers may still hold tasks of the last sitting. Beginning anywhere else gives their
        // reports time to come, before the same units go out again.
        let start = if past.settled.is_empty() { 0 } else { nonce };
        let trials = Trials::new(plan.units(), job.double_check, past);
        let unit_seconds = plan.rough_seconds() / f64::from(plan.units());
        let threads = if options.computes_jobs { options.threads.get() } else { 0 };
        let routes = |route| Routes::only(route, engine.solver, plan.clone(), job.double_check);
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            dispatcher: Dispatcher::start(broker, sitting.clone()),
            sitting,
            link: None,
            schedule: Schedule::new(trials, unit_seconds, start),
            roster: Roster::new(&job.crew.workers, options.ack_wait),
            local: Local {
                status: status_of(HOST.clone(), &engine.solver, threads),
                share: engine.pool.background_share(),
                routes: [Route::First, Route::Second].map(routes).map(Arc::new),
                running: FuturesUnordered::new(),
            },
            receipts: Vec::new(),
            crew: watch::Sender::default(),
            ticks,
            began: now,
            crew_due: now + MUSTER_TIME,
        }
    }

    /// Follows who works on the job, and what it waits for.
    pub fn crew(&self) -> watch::Receiver<Crew> {
        self.crew.subscribe()
    }

    /// Ends the sitting, and returns who has worked. If the job is to go on, the workers keep the
    /// tasks that they have.
    pub async fn disband(self, job_goes_on: bool) -> Crew {
        let (job, repeats) = (&self.sitting.job, self.schedule.trials.repeats());
        tracing::info!(job, repeats, job_goes_on, "left a job's workers");
        drop(self.local);
        if !job_goes_on {
            self.dispatcher.end().await;
        }
        Crew { workers: self.roster.list(), waiting_for: String::new() }
    }

    fn hand_out(&mut self, now: Instant) {
        let hands = self.local.hands(&self.roster, now < self.began + MUSTER_TIME);
        while self.local.running.len() < hands.local_threads
            && let Some(assignment) = self.schedule.assign(Taker::Local, hands, now)
        {
            self.local.start(assignment);
        }
        while self.link == Some(Ok(()))
            && let Some(assignment) = self.schedule.assign(Taker::Remote, hands, now)
        {
            let Assignment { number, units, route, avoid } = assignment;
            self.dispatcher.send(Task {
                number,
                first_unit: units.start,
                unit_count: units.len() as u32,
                second_route: route == Route::Second,
                avoid,
                ..self.sitting.template.clone()
            });
        }
    }

    fn hear_event(&mut self, event: Event, now: Instant) -> Result<Vec<Finding>, Error> {
        match event {
            Event::Up => self.link = Some(Ok(())),
            Event::Down(trouble) => {
                if self.link.replace(Err(trouble.clone())) != Some(Err(trouble.clone())) {
                    tracing::warn!(job = self.sitting.job, "a job has no workers: {trouble}");
                }
            }
            Event::Status(mut status) => {
                // A greeting is meant for every job, so it cannot refuse this one.
                if let Some(refusal) = status.version_refusal(self.sitting.template.plan_version) {
                    status.refusal = refusal;
                }
                self.roster.hear(&status, now);
            }
            Event::Lost(numbers) => {
                let (job, tasks) = (&self.sitting.job, numbers.len());
                tracing::warn!(job, tasks, "the broker has lost tasks, which go out again");
                numbers.into_iter().for_each(|number| self.schedule.close(number));
            }
            Event::Report(report, receipt) => {
                let Self { sitting, schedule, roster, .. } = self;
                let findings = hear_report(*report, &sitting.template, schedule, roster, now)?;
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
        self.roster.credit(&self.local.status, task.units.len(), now);
        self.schedule.hear(Some(task.number), task.route, runs?)
    }

    fn tick(&mut self, now: Instant) {
        self.roster.expire(now);
        self.schedule.repeat_tail(self.local.hands(&self.roster, false), now);
        let waiting_for = self.waiting_for();
        let is_mustered = now >= self.began + MUSTER_TIME;
        if now >= self.crew_due || is_mustered && waiting_for != self.crew.borrow().waiting_for {
            self.crew_due = now + CREW_PERIOD;
            let crew = Crew { workers: self.roster.list(), waiting_for };
            self.crew.send_if_modified(|known| std::mem::replace(known, crew) != *known);
        }
    }

    /// Empty while somebody can compute.
    fn waiting_for(&self) -> String {
        match &self.link {
            _ if self.local.status.threads > 0 => String::new(),
            None => "the broker: it has not answered yet".to_owned(),
            Some(Err(trouble)) => format!("the broker: {trouble}"),
            Some(Ok(())) if self.roster.able_workers() > 0 => String::new(),
            Some(Ok(())) => match self.roster.refusal() {
                Some((worker, reason)) => format!("a worker: {worker} refuses, since {reason}"),
                None => "a worker: none is connected. `nqueens worker` starts one".to_owned(),
            },
        }
    }
}

impl Source for Fleet {
    async fn next(&mut self) -> Result<Option<Vec<Finding>>, Error> {
        while !self.schedule.trials.is_finished() {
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
    fn hands<'a>(&'a self, roster: &'a Roster, expects_more: bool) -> Hands<'a> {
        let (local_name, local_threads) = (&self.status.name, self.status.threads as usize);
        Hands { roster, local_name, local_threads, expects_more }
    }

    fn start(&self, task: Assignment) {
        let runs = self.routes[task.route as usize].run_all(&self.share, task.units.clone());
        self.running.push(runs.map(|runs| (task, runs)).boxed());
    }
}
