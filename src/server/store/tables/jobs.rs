//! The `jobs` table: each job, and the lease of the server that runs it.

use rusqlite::{Connection, OptionalExtension, Row};

use super::checkpoints;
use crate::server::store::Store;
use crate::server::values::provenance::HOST;
use crate::server::values::{
    Checksum, Error, Job, JobState, JobWorkers, Progress, Saved, checksum,
};

/// A server's right to run a job, until a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lease {
    pub holder: String,
    pub ends_unix_ms: i64,
}

/// A row of the table.
pub struct JobRow {
    /// Rises in order of creation.
    pub position: i64,
    pub id: String,
    pub lease: Option<Lease>,
    /// None if the row fails its checksum.
    pub job: Option<Job>,
}

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT position, id, lease_holder, lease_ends_unix_ms, checksum, description
             FROM jobs ",
            $rest
        )
    };
}

impl Store {
    pub fn job(&self, id: &str) -> Result<Option<JobRow>, Error> {
        self.read(|connection| get(connection, id))
    }

    pub fn jobs_after(&self, position: i64, limit: u32) -> Result<Vec<JobRow>, Error> {
        let sql = select!("WHERE position > ? ORDER BY position LIMIT ?");
        self.read(|connection| {
            connection.prepare(sql)?.query_map((position, limit), row_of)?.collect()
        })
    }

    pub fn active_jobs(&self) -> Result<Vec<JobRow>, Error> {
        self.read(active)
    }

    /// Shows `visit` every job that passes its checksum.
    pub fn scan_jobs(&self, mut visit: impl FnMut(Job)) -> Result<(), Error> {
        self.read(|connection| scan(connection, |row| row.job.into_iter().for_each(&mut visit)))
    }

    /// Adds `job` unless it exists. One that was cancelled or has failed is queued again. Before
    /// either, `admit` sees the creators of the active jobs, and may refuse.
    pub async fn create_job<E: Send + 'static>(
        &self,
        new: Job,
        admit: impl FnOnce(&[u64]) -> Result<(), E> + Send + 'static,
    ) -> Result<Result<Job, E>, Error> {
        self.write_or_give_up(move |connection| {
            let job = match get(connection, &new.id)?.and_then(|row| row.job) {
                Some(job) if !job.can_resume() => return Ok(Ok(job)),
                Some(job) => {
                    Job { state: JobState::Queued, creator: new.creator, owner: new.owner, ..job }
                }
                None => Job { state: JobState::Queued, ..new },
            };
            let others = active(connection)?.into_iter().filter_map(|row| row.job);
            if let Err(refusal) = admit(&Vec::from_iter(others.map(|job| job.creator))) {
                return Ok(Err(refusal));
            }
            put(connection, &job, None)?;
            checkpoints::adopt(connection, &job.checkpoint())?;
            Ok(Ok(job))
        })
        .await
    }

    /// Gives the row as it then stands.
    pub async fn cancel_job(&self, id: String) -> Result<Option<JobRow>, Error> {
        self.write_or_give_up(move |connection| {
            let mut row = get(connection, &id)?;
            let job = row.as_mut().and_then(|row| row.job.as_mut());
            if let Some(job) = job.filter(|job| job.is_active()) {
                job.state = JobState::Cancelled;
                put(connection, job, None)?;
            }
            Ok(row)
        })
        .await
    }

    /// Removes a job and its records. False if there was none.
    pub async fn delete_job(&self, id: String) -> Result<bool, Error> {
        self.write_or_give_up(move |connection| {
            let existed = connection.execute("DELETE FROM jobs WHERE id = ?", [&id])? > 0;
            if existed {
                connection.execute("DELETE FROM checkpoints WHERE job = ?", [&id])?;
            }
            Ok(existed)
        })
        .await
    }

    /// Takes or renews the lease on an active job. It fails if the job's present lease is not one
    /// that `may_replace` accepts. The write may be held up, so the lease is made when its turn comes.
    pub async fn lease_job(
        &self,
        id: String,
        lease: fn() -> Lease,
        may_replace: impl FnOnce(Option<&Lease>) -> bool + Send + 'static,
    ) -> Result<bool, Error> {
        self.write(move |connection| {
            let row = get(connection, &id)?.filter(|row| may_replace(row.lease.as_ref()));
            let Some(job) = row.and_then(|row| row.job).filter(Job::is_active) else {
                return Ok(false);
            };
            let first_host = job.first_host.or_else(|| Some(HOST.clone()));
            put(connection, &Job { state: JobState::Running, first_host, ..job }, Some(&lease()))?;
            Ok(true)
        })
        .await
    }

    /// Adds finished units to a job that still exists, whoever holds it: they are true regardless.
    pub async fn advance_job(
        &self,
        id: String,
        saved: Saved,
        Progress { done, in_progress, units_per_second, .. }: Progress,
    ) -> Result<(), Error> {
        self.write(move |connection| {
            let Some(JobRow { job: Some(job), lease, .. }) = get(connection, &id)? else {
                return Ok(());
            };
            checkpoints::append(connection, &job.checkpoint(), saved)?;
            let units_done = done.max(job.units_done);
            put(
                connection,
                &Job { units_done, units_in_progress: in_progress, units_per_second, ..job },
                lease.as_ref(),
            )
        })
        .await
    }

    /// Replaces the workers of a job that still exists.
    pub async fn set_job_workers(&self, id: String, cluster: JobWorkers) -> Result<(), Error> {
        self.write(move |connection| match get(connection, &id)? {
            Some(JobRow { job: Some(job), lease, .. }) => {
                put(connection, &Job { cluster, ..job }, lease.as_ref())
            }
            _ => Ok(()),
        })
        .await
    }

    /// Ends the lease of `holder`, if it still has it, and leaves the job in `state`.
    pub async fn release_job(
        &self,
        id: String,
        holder: String,
        state: JobState,
    ) -> Result<(), Error> {
        self.write(move |connection| match get(connection, &id)? {
            Some(JobRow { job: Some(mut job), lease: Some(lease), .. })
                if lease.holder == holder =>
            {
                if matches!(state, JobState::Done { .. }) {
                    (job.units_done, job.units_in_progress) = (job.units_total, 0.0);
                }
                put(connection, &Job { state, ..job }, None)
            }
            _ => Ok(()),
        })
        .await
    }
}

pub fn scan(connection: &Connection, mut visit: impl FnMut(JobRow)) -> rusqlite::Result<()> {
    let mut statement = connection.prepare(select!(""))?;
    statement.query_map([], row_of)?.try_for_each(|row| row.map(&mut visit))
}

fn active(connection: &Connection) -> rusqlite::Result<Vec<JobRow>> {
    let sql = select!("WHERE active ORDER BY position");
    connection.prepare_cached(sql)?.query_map([], row_of)?.collect()
}

fn get(connection: &Connection, id: &str) -> rusqlite::Result<Option<JobRow>> {
    connection.prepare_cached(select!("WHERE id = ?"))?.query_row([id], row_of).optional()
}

fn put(connection: &Connection, job: &Job, lease: Option<&Lease>) -> rusqlite::Result<()> {
    let description = serde_json::to_string(job).expect("a job is plain data");
    let mut statement = connection.prepare_cached(
        "INSERT INTO jobs (id, active, lease_holder, lease_ends_unix_ms, checksum, description)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET (active, lease_holder, lease_ends_unix_ms, checksum, description)
             = (?2, ?3, ?4, ?5, ?6)",
    )?;
    let (holder, ends) = lease.map(|lease| (&lease.holder, lease.ends_unix_ms)).unzip();
    let checksum = checksum(&[job.id.as_bytes(), description.as_bytes()]);
    statement.execute((&job.id, job.is_active(), holder, ends, checksum, description)).map(drop)
}

fn row_of(row: &Row) -> rusqlite::Result<JobRow> {
    let id = String::from_utf8_lossy(row.get_ref(1)?.as_bytes().unwrap_or_default()).into_owned();
    let lease = || Some(Lease { holder: row.get(2).ok()?, ends_unix_ms: row.get(3).ok()? });
    let job = || {
        let description = row.get_ref(5).ok()?.as_bytes().ok()?;
        let is_sound = checksum(&[id.as_bytes(), description]) == row.get::<_, Checksum>(4).ok()?;
        serde_json::from_slice(description).ok().filter(|_| is_sound)
    };
    Ok(JobRow { position: row.get(0)?, lease: lease(), job: job(), id })
}
