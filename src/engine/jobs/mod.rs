//! Durable counts. The cache is their only state, so any server on it can answer for any job.

mod lease;
mod runner;
mod spread;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{Notify, mpsc, watch};

use super::files::part::Header;
use super::provenance::now_unix_ms;
use super::units::keep_distinct;
use super::{Bound, CacheMode, Client, CountQuery, Engine, Error, Reason, countable};
use crate::board::Problem;
use crate::solver::{PlanVersion, Tally};
use crate::store::{Job, JobRow, JobState, UnitRecord};

/// How often the cache is read for changes that another process made.
const POLL_PERIOD: Duration = Duration::from_millis(500);
const RECORDS_PER_MESSAGE: usize = 2000;

/// Wake those who wait on jobs when this process changes one.
#[derive(Default)]
pub struct Signals {
    changed: watch::Sender<()>,
    created: Notify,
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

fn query_of(problem: &Problem, unique: bool, double_check: bool) -> Result<CountQuery, Error> {
    let query = CountQuery::new(&countable(problem)?, Tally::unique_if(unique));
    Ok(query.with(CacheMode::Use, double_check))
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

impl Engine {
    pub async fn create_job(
        self: &Arc<Self>,
        client: Client,
        problem: Problem,
        unique: bool,
        double_check: bool,
        version: Option<PlanVersion>,
    ) -> Result<Job, Error> {
        let query = query_of(&problem, unique, double_check)?.in_version(version);
        let planned = self.plan_for_job(client, query).await?;
        let job = Job {
            id: planned.job_id(),
            problem,
            unique,
            double_check,
            plan_version: planned.version().number(),
            plan: planned.id,
            created_at_unix_ms: now_unix_ms(),
            creator: client.number(),
            units_total: planned.plan.units(),
            units_done: 0,
            units_per_second: 0.0,
            state: JobState::Queued,
            crew: Default::default(),
        };
        let bound = Bound::new(self.options.max_jobs, "queued or running jobs (--max-jobs)");
        let admit = move |creators: &[u64]| {
            let own = creators.iter().filter(|&&creator| creator == client.number()).count();
            bound.check(1, own, creators.len())
        };
        let job = self.store.create_job(job, admit).await??;
        self.job_signals.created.notify_one();
        Ok(job)
    }

    pub fn job(&self, id: &str) -> Result<Job, Error> {
        sound(self.store.job(id)?, id)
    }

    /// Damaged jobs are left out: a check of the cache names them.
    pub async fn list_jobs(self: &Arc<Self>, after: i64, size: u32) -> Result<JobPage, Error> {
        let mut rows =
            self.blocking(move |engine| engine.store.jobs_after(after, size + 1)).await??;
        let has_more = rows.len() > size as usize;
        rows.truncate(size as usize);
        let next = rows.last().filter(|_| has_more).map(|row| row.position);
        let jobs = rows.into_iter().filter_map(|row| Some((row.position, row.job?))).collect();
        Ok(JobPage { jobs, next })
    }

    /// Sends the job now and whenever it changes, until it has ended.
    pub async fn watch_job(&self, id: &str, updates: &mpsc::Sender<Job>) -> Result<(), Error> {
        let (mut changes, mut last) = (self.job_signals.changed.subscribe(), None);
        loop {
            let job = self.job(id)?;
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

    pub async fn cancel_job(&self, id: &str) -> Result<Job, Error> {
        let row = self.store.cancel_job(id.to_owned()).await?;
        self.job_signals.changed.send_replace(());
        sound(row, id)
    }

    pub async fn delete_job(&self, id: &str) -> Result<(), Error> {
        let existed = self.store.delete_job(id.to_owned()).await?;
        self.job_signals.changed.send_replace(());
        if existed { Ok(()) } else { Err(not_found(id)) }
    }

    /// Sends the record of each finished unit, in order.
    pub async fn export_job(
        self: &Arc<Self>,
        id: &str,
        as_part_file: bool,
        pieces: &mpsc::Sender<JobExport>,
    ) -> Result<(), Error> {
        let job = self.job(id)?;
        let ledger = job.ledger();
        let records = self.blocking(move |engine| {
            let mut records = engine.store.load_checkpoint(&ledger)?;
            keep_distinct(&mut records);
            Ok::<_, Error>(records)
        });
        let records = records.await??;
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
}
