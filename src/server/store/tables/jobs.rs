//! The `jobs` table: each job, and the lease of the server that runs it.

use rusqlite::{Connection, OptionalExtension, Row};

use crate::server::values::{Checksum, Job, checksum};

/// A server's right to run a job, until a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lease {
    pub holder: String,
    pub ends_unix_ms: i64,
}

/// A row of the `jobs` table.
pub struct JobRow {
    /// Rises in order of creation.
    pub position: i64,
    pub id: String,
    pub lease: Option<Lease>,
    /// None if the row fails its checksum.
    pub job: Option<Job>,
}

/// A query for whole rows, in the order in which `row_of` reads them.
macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT position, id, lease_holder, lease_ends_unix_ms, checksum, description
             FROM jobs ",
            $rest
        )
    };
}

/// Shows `visit` every row, damaged ones too.
pub fn scan(connection: &Connection, mut visit: impl FnMut(JobRow)) -> rusqlite::Result<()> {
    let mut statement = connection.prepare(select!(""))?;
    for row in statement.query_map([], row_of)? {
        visit(row?);
    }
    Ok(())
}

/// Up to `limit` rows, in order of creation, from the one after `position`.
pub fn after(connection: &Connection, position: i64, limit: u32) -> rusqlite::Result<Vec<JobRow>> {
    let sql = select!("WHERE position > ? ORDER BY position LIMIT ?");
    connection.prepare(sql)?.query_map((position, limit), row_of)?.collect()
}

/// The jobs that still need a server, oldest first.
pub fn active(connection: &Connection) -> rusqlite::Result<Vec<JobRow>> {
    let sql = select!("WHERE active ORDER BY position");
    connection.prepare_cached(sql)?.query_map([], row_of)?.collect()
}

pub fn get(connection: &Connection, id: &str) -> rusqlite::Result<Option<JobRow>> {
    connection.prepare_cached(select!("WHERE id = ?"))?.query_row([id], row_of).optional()
}

/// Writes a job and its lease. A row that is there keeps its position.
pub fn put(connection: &Connection, job: &Job, lease: Option<&Lease>) -> rusqlite::Result<()> {
    let description = serde_json::to_string(job).expect("a job is plain data");
    let mut statement = connection.prepare_cached(
        "INSERT INTO jobs (id, active, lease_holder, lease_ends_unix_ms, checksum, description)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET (active, lease_holder, lease_ends_unix_ms, checksum, description)
             = (?2, ?3, ?4, ?5, ?6)",
    )?;
    let holder = lease.map(|lease| &lease.holder);
    let ends = lease.map(|lease| lease.ends_unix_ms);
    let checksum = checksum(&[job.id.as_bytes(), description.as_bytes()]);
    statement.execute((&job.id, job.is_active(), holder, ends, checksum, description)).map(drop)
}

/// Gives false if there was no such job.
pub fn delete(connection: &Connection, id: &str) -> rusqlite::Result<bool> {
    Ok(connection.execute("DELETE FROM jobs WHERE id = ?", [id])? > 0)
}

/// Reads a row that `select!` gave, as far as it can be read.
fn row_of(row: &Row) -> rusqlite::Result<JobRow> {
    let id = String::from_utf8_lossy(row.get_ref(1)?.as_bytes().unwrap_or_default()).into_owned();
    Ok(JobRow { position: row.get(0)?, lease: lease_of(row), job: job_of(row, &id), id })
}

fn lease_of(row: &Row) -> Option<Lease> {
    Some(Lease { holder: row.get(2).ok()?, ends_unix_ms: row.get(3).ok()? })
}

fn job_of(row: &Row, id: &str) -> Option<Job> {
    let stored_checksum: Checksum = row.get(4).ok()?;
    let description = row.get_ref(5).ok()?.as_bytes().ok()?;
    if checksum(&[id.as_bytes(), description]) != stored_checksum {
        return None;
    }
    serde_json::from_slice(description).ok()
}
