//! The jobs in the cache. The cache is their only state, so any server on it can answer for any job.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{Notify, mpsc, watch};

use crate::board::Problem;
use crate::server::files::part::Header;
use crate::server::options::Options;
use crate::server::runs::{Compute, keep_distinct};
use crate::server::store::{JobRow, Store};
use crate::server::values::provenance::{HOST, now_unix_ms};
use crate::server::values::{
    Caller, CountQuery, Entry, Error, Job, JobState, JobWorkers, Owner, PlannedCount, Progress,
    Quota, Reason, Saved, Standing, UnitRecord,
};
use crate::solver::{PlanVersion, Tally};

/// How often the cache is read for changes that another process made.
pub const POLL_PERIOD: Duration = Duration::from_millis(500);
const RECORDS_PER_MESSAGE: usize = 2000;

#[derive(Clone)]
pub struct Jobs {
    store: Arc<Store>,
    compute: Compute,
    max_active: usize,
    /// How long a worker may be silent and still be counted.
    ack_wait: Duration,
    /// These wake those who wait on jobs, when this process changes or creates one.
    pub(super) changed: watch::Sender<()>,
    pub(super) created: Arc<Notify>,
    /// By job, the last write that failed, until some of its work is saved.
    storage_faults: Arc<Mutex<HashMap<String, String>>>,
}

/// What the cache says of its jobs, whichever server runs them.
#[derive(Default)]
pub struct JobCounts {
    pub queued: usize,
    pub running: usize,
    pub done: usize,
    pub cancelled: usize,
    pub failed: usize,
    /// The remote workers that running jobs have heard from lately.
    pub workers: usize,
    /// Of each job that is queued or running: its id, its n, and its share done.
    pub progress: Vec<(String, u32, f64)>,
}

pub struct JobPage {
    /// Each with the position after which the rest come.
    pub jobs: Vec<(i64, Job)>,
    /// Where the next page begins, if there is one.
    pub next: Option<i64>,
}

pub enum JobExport {
    Records(Vec<UnitRecord>),
    /// The next bytes of a part file.
    File(Bytes),
}

pub fn query_of(problem: &Problem, unique: bool, double_check: bool) -> Result<CountQuery, Error> {
    let query = CountQuery::new(&problem.countable()?, Tally::unique_if(unique));
    Ok(CountQuery { double_check, ..query })
}

fn not_found(id: &str) -> Error {
    let id: String = id.chars().take(64).collect();
    Reason::JobNotFound.because(format!("there is no job {id:?}"))
}

fn sound(row: Option<JobRow>, id: &str) -> Result<Job, Error> {
    row.ok_or_else(|| not_found(id))?.job.ok_or_else(|| {
        Reason::CheckFailed.because(format!(
            "job {id} fails its checksum. Create it again, and it goes on from its checkpoint"
        ))
    })
}

/// A job that exists comes before a direct call's checkpoint, which a new job takes over, and that
/// before the newest version.
fn plan(
    store: &Store,
    query: CountQuery,
    version: Option<PlanVersion>,
) -> Result<PlannedCount, Error> {
    if let Some(version) = version {
        return Ok(PlannedCount::new(query, version));
    }
    let plans = Vec::from_iter(PlannedCount::in_each_version(&query));
    for planned in &plans {
        if store.job(&planned.job_id())?.is_some() {
            return Ok(planned.clone());
        }
    }
    let is_begun =
        |it: &&PlannedCount| store.has_checkpoint(&it.direct_checkpoint()).unwrap_or(false);
    Ok(plans.iter().find(is_begun).unwrap_or(&plans[0]).clone())
}

impl Jobs {
    pub fn new(store: &Arc<Store>, compute: &Compute, options: &Options) -> Self {
        let store = store.clone();
        let compute = compute.clone();
        let (changed, created, storage_faults) = Default::default();
        Self {
            store,
            compute,
            max_active: options.max_jobs,
            ack_wait: options.ack_wait,
            changed,
            created,
            storage_faults,
        }
    }

    pub async fn create(
        &self,
        caller: &Caller,
        owner: Owner,
        problem: Problem,
        unique: bool,
        double_check: bool,
        version: Option<PlanVersion>,
    ) -> Result<Job, Error> {
        let store = self.store.clone();
        let query = query_of(&problem, unique, double_check)?;
        let planned = self.compute.briefly(caller, move || plan(&store, query, version)).await??;
        let job = Job {
            id: planned.job_id(),
            problem,
            unique,
            double_check,
            plan_version: planned.version().number(),
            plan: planned.id,
            created_at_unix_ms: now_unix_ms(),
            creator: caller.client.number(),
            owner,
            first_host: None,
            units_total: planned.plan.units(),
            units_done: 0,
            units_in_progress: 0.0,
            units_per_second: 0.0,
            state: JobState::Queued,
            cluster: Default::default(),
            storage_fault: None,
        };
        self.queue(job).await
    }

    /// A cancelled or failed job goes on from its checkpoint, and keeps its owner.
    pub async fn resume(&self, id: &str) -> Result<Job, Error> {
        match sound(self.store.job(id)?, id)? {
            job if job.can_resume() => self.queue(job).await,
            job => Ok(self.as_it_stands(job)),
        }
    }

    async fn queue(&self, job: Job) -> Result<Job, Error> {
        let client = job.creator;
        let quota = Quota::new(self.max_active, "queued or running jobs (--max-jobs)");
        let admit = move |creators: &[u64]| {
            let own = creators.iter().filter(|&&creator| creator == client).count();
            quota.check(1, own, creators.len())
        };
        let job = self.store.create_job(job, admit).await??;
        self.created.notify_one();
        Ok(self.as_it_stands(job))
    }

    pub fn get(&self, id: &str) -> Result<Job, Error> {
        Ok(self.as_it_stands(sound(self.store.job(id)?, id)?))
    }

    /// A finished job shows as failed while the cache disputes its count, or once that is overruled.
    fn as_it_stands(&self, job: Job) -> Job {
        if job.is_active() {
            let held_up =
                || "the cache is busy with an import, or locked by another process".into();
            let fault = self.storage_faults().get(&job.id).cloned();
            return Job { storage_fault: fault.or(self.store.is_held_up().then(held_up)), ..job };
        }
        let JobState::Done { count, provenance } = &job.state else { return job };
        let fault = || {
            let key = query_of(&job.problem, job.unique, job.double_check).ok()?.key;
            let stored = self.store.look_up(std::iter::once(&key)).ok()?.pop()??;
            Standing::new(stored)
                .seen_by(&Entry::of_count(count.parse().ok()?, provenance.clone()))
                .err()
        };
        match fault() {
            Some(Error { reason, message, .. }) => {
                Job { state: JobState::Failed { reason: reason.name(), message }, ..job }
            }
            None => job,
        }
    }

    /// Damaged jobs are left out: a check of the cache names them.
    pub async fn list(&self, after: i64, size: u32) -> Result<JobPage, Error> {
        let mut rows = self.store.blocking(move |store| store.jobs_after(after, size + 1)).await?;
        let has_more = rows.len() > size as usize;
        rows.truncate(size as usize);
        let next = rows.last().filter(|_| has_more).map(|row| row.position);
        let jobs = rows
            .into_iter()
            .filter_map(|row| Some((row.position, self.as_it_stands(row.job?))))
            .collect();
        Ok(JobPage { jobs, next })
    }

    /// Sends the job now and whenever it changes, until it has ended.
    pub async fn watch(&self, id: &str, updates: &mpsc::Sender<Job>) -> Result<(), Error> {
        let mut changes = self.changed.subscribe();
        let mut last = None;
        loop {
            let job = self.get(id)?;
            if last.as_ref() != Some(&job) {
                updates.send(job.clone()).await?;
            }
            if !job.is_active() {
                return Ok(());
            }
            last = Some(job);
            let _ = tokio::time::timeout(POLL_PERIOD, changes.changed()).await;
        }
    }

    pub async fn cancel(&self, id: &str) -> Result<Job, Error> {
        let row = self.store.cancel_job(id.to_owned()).await?;
        self.changed.send_replace(());
        Ok(self.as_it_stands(sound(row, id)?))
    }

    pub async fn delete(&self, id: &str) -> Result<(), Error> {
        let existed = self.store.delete_job(id.to_owned()).await?;
        self.changed.send_replace(());
        if existed { Ok(()) } else { Err(not_found(id)) }
    }

    /// Sends the record of each finished unit, in order.
    pub async fn export(
        &self,
        id: &str,
        as_part_file: bool,
        pieces: &mpsc::Sender<JobExport>,
    ) -> Result<(), Error> {
        let job = self.get(id)?;
        let checkpoint = job.checkpoint();
        let records = self.store.blocking(move |store| {
            let mut records = store.load_checkpoint(&checkpoint)?.records;
            keep_distinct(&mut records);
            Ok(records)
        });
        let records = records.await?;
        let query = query_of(&job.problem, job.unique, job.double_check)?;
        let header = Header::new(&query, job.plan_version, job.units_total, 0, 1);
        if as_part_file {
            pieces.send(JobExport::File(header.to_bytes().into())).await?;
        }
        for records in records.chunks(RECORDS_PER_MESSAGE) {
            let piece = match as_part_file {
                true => JobExport::File(header.record_bytes(records).into()),
                false => JobExport::Records(records.to_vec()),
            };
            pieces.send(piece).await?;
        }
        Ok(())
    }

    pub async fn counts(&self) -> Result<JobCounts, Error> {
        let lately = now_unix_ms() - self.ack_wait.as_millis() as i64;
        let count = move |store: &Store| {
            let mut counts = JobCounts::default();
            let mut workers = HashSet::new();
            store.scan_jobs(|job| {
                *match job.state {
                    JobState::Queued => &mut counts.queued,
                    JobState::Running => &mut counts.running,
                    JobState::Done { .. } => &mut counts.done,
                    JobState::Cancelled => &mut counts.cancelled,
                    JobState::Failed { .. } => &mut counts.failed,
                } += 1;
                if job.is_active() {
                    let done = f64::from(job.units_done) + job.units_in_progress;
                    counts.progress.push((
                        job.id,
                        job.problem.n(),
                        done / f64::from(job.units_total),
                    ));
                }
                let listed =
                    job.cluster.workers.into_iter().filter(|_| job.state == JobState::Running);
                let able =
                    listed.filter(|it| it.last_contact_unix_ms >= lately && it.refusal.is_empty());
                workers.extend(able.map(|it| it.name).filter(|name| *name != *HOST));
            })?;
            Ok(JobCounts { workers: workers.len(), ..counts })
        };
        self.store.blocking(count).await
    }

    pub(super) async fn advance(
        &self,
        id: &str,
        saved: Saved,
        progress: Progress,
    ) -> Result<(), Error> {
        self.noting_fault(id, self.store.advance_job(id.to_owned(), saved, progress).await)?;
        self.storage_faults().remove(id);
        self.changed.send_replace(());
        Ok(())
    }

    /// Passes on the outcome of a write for a job, and keeps its failure for those who ask about the job.
    pub(super) fn noting_fault<T>(&self, id: &str, written: Result<T, Error>) -> Result<T, Error> {
        written.inspect_err(|error| {
            self.storage_faults().insert(id.to_owned(), error.message.clone());
            self.changed.send_replace(());
        })
    }

    fn storage_faults(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.storage_faults.lock().expect("nothing panics under the lock")
    }

    /// The list is only for show, so the job goes on without it.
    pub(super) async fn set_workers(&self, id: &str, workers: JobWorkers) {
        if let Err(error) = self.store.set_job_workers(id.to_owned(), workers).await {
            tracing::error!(job = id, "a job's workers were not stored: {error}");
        }
        self.changed.send_replace(());
    }
}
