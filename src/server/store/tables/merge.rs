//! Adds all that one cache holds to another. Doing it twice adds nothing more.

use std::collections::HashSet;
use std::ops::ControlFlow;

use rusqlite::types::Value;
use rusqlite::{Connection, Row};

use super::{checkpoints, evidence, jobs, results};
use crate::server::store::error::Fault;
use crate::server::values::{Entry, Key};

/// Adds the rows of `from` to `to`, and gives their number. If a table proves corrupt, `if_corrupt`
/// gets the cause and decides whether to go on with the others.
pub fn add_rows(
    from: &Connection,
    to: &Connection,
    if_corrupt: fn(String) -> Result<(), Fault>,
) -> Result<usize, Fault> {
    let mut added = 0;
    for add_table in [add_jobs, add_checkpoints, add_results, add_evidence] {
        // After any other failure SQLite may have ended the transaction, so nothing more is tried.
        match add_table(from, to, &mut added).map_err(Fault::from) {
            Err(Fault::Corrupt(cause)) => if_corrupt(cause)?,
            outcome => outcome?,
        }
    }
    Ok(added)
}

/// Adds the rows of `from` to `to`, and then reads every sound one back. Any corruption fails it.
pub fn add_and_verify(from: &Connection, to: &Connection) -> Result<usize, Fault> {
    let added = add_rows(from, to, |cause| Err(Fault::Corrupt(cause)))?;
    let mut missing = pages_in(from)?.difference(&pages_in(to)?).count();
    missing += sound_jobs_in(from)?.difference(&sound_jobs_in(to)?).count();
    for_each_result(from, |key, theirs| {
        let is_kept = results::get(to, key)?.is_some_and(|stored| {
            let ours = stored.entry;
            !key.kind.is_count() || ours.count == theirs.count || ours.rival.is_some()
        });
        missing += usize::from(!is_kept);
        Ok(())
    })?;
    match missing {
        0 => Ok(added),
        _ => Err(Fault::Unusable(format!("{missing} rows that were added could not be read back"))),
    }
}

/// The number of rows that fail their checksums.
pub fn count_damaged(cache: &Connection) -> Result<usize, Fault> {
    let mut damaged = evidence::damaged(cache)?.len();
    results::scan(cache, |_, row| {
        damaged += usize::from(row.is_none());
        Ok(ControlFlow::Continue(()))
    })?;
    checkpoints::scan(cache, |_, is_sound| damaged += usize::from(!is_sound))?;
    jobs::scan(cache, |row| damaged += usize::from(row.job.is_none()))?;
    Ok(damaged)
}

/// Adds the sound jobs that `to` lacks. Where both have a job, that of `to` stays, and
/// `add_checkpoints` gives it the other's pages.
fn add_jobs(from: &Connection, to: &Connection, added: &mut usize) -> rusqlite::Result<()> {
    const COLUMNS: &str = "id, active, lease_holder, lease_ends_unix_ms, checksum, description";
    let present = sound_jobs_in(to)?;
    let mut new = Vec::new();
    let scanned = jobs::scan(from, |row| {
        if row.job.is_some() && !present.contains(&row.id) {
            new.push(row.position);
        }
    });
    // If the scan failed part of the way, the jobs that it reached are still added.
    for position in new {
        let select = format!("SELECT {COLUMNS} FROM jobs WHERE position = ?");
        let insert = format!("REPLACE INTO jobs ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)");
        *added += to.execute(&insert, values_of(from, &select, position)?)?;
    }
    scanned
}

fn add_checkpoints(from: &Connection, to: &Connection, added: &mut usize) -> rusqlite::Result<()> {
    const COLUMNS: &str = "job, plan, cpu_microseconds, checksum, records";
    let present = pages_in(to)?;
    let select = format!("SELECT {COLUMNS} FROM checkpoints WHERE id = ?");
    let mut insert =
        to.prepare(&format!("INSERT INTO checkpoints ({COLUMNS}) VALUES (?, ?, ?, ?, ?)"))?;
    let mut pages = from.prepare("SELECT job, checksum, id FROM checkpoints ORDER BY id")?;
    let mut pages = pages.query([])?;
    while let Some(page) = pages.next()? {
        if !present.contains(&PageId::of(page)?) {
            *added += insert.execute(values_of(from, &select, page.get(2)?)?)?;
        }
    }
    Ok(())
}

fn add_results(from: &Connection, to: &Connection, added: &mut usize) -> rusqlite::Result<()> {
    for_each_result(from, |key, theirs| match results::get(to, key)? {
        Some(ours) => match combine(key, ours.entry, theirs) {
            Some(entry) => results::put(to, key, &entry),
            None => Ok(()),
        },
        None => {
            *added += 1;
            results::put(to, key, &theirs)
        }
    })
}

/// What to store for a question that both caches answer: the longer list of boards, a conflict, or
/// the better checked count. None if ours stays as it is.
fn combine(key: &Key, ours: Entry, theirs: Entry) -> Option<Entry> {
    if !key.kind.is_count() {
        return (theirs.boards.len() > ours.boards.len()).then_some(theirs);
    }
    if ours.rival.is_some() {
        return None;
    }
    let mut their_values = std::iter::once(theirs.count).chain(theirs.rival);
    if let Some(rival) = their_values.find(|&value| value != ours.count) {
        return Some(Entry { rival: Some(rival), ..ours });
    }
    // The counts agree, so the one with more checks stays. A double check outranks confirmations.
    let checks = |entry: &Entry| (entry.provenance.double_checked, entry.provenance.confirmations);
    (checks(&theirs) > checks(&ours)).then_some(theirs)
}

/// Unites the evidence, since runs that either cache has counted must not pass for fresh ones
/// afterwards.
fn add_evidence(from: &Connection, to: &Connection, added: &mut usize) -> rusqlite::Result<()> {
    evidence::scan(from, |key, value, theirs| {
        let ours = evidence::get(to, key, value)?.sound();
        *added += usize::from(ours.is_none());
        evidence::put(to, key, value, &theirs.union(&ours.unwrap_or_default()))
    })
}

/// Shows `visit` every sound result.
fn for_each_result(
    cache: &Connection,
    mut visit: impl FnMut(&Key, Entry) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    results::scan(cache, |_, row| {
        if let Some((key, entry)) = row {
            visit(&key, entry)?;
        }
        Ok(ControlFlow::Continue(()))
    })
}

fn sound_jobs_in(cache: &Connection) -> rusqlite::Result<HashSet<String>> {
    let mut ids = HashSet::new();
    jobs::scan(cache, |row| {
        if row.job.is_some() {
            ids.insert(row.id);
        }
    })?;
    Ok(ids)
}

/// Names a page of a checkpoint in any cache. The checksum covers the plan and the records.
#[derive(PartialEq, Eq, Hash)]
struct PageId {
    job: String,
    checksum: Vec<u8>,
}

impl PageId {
    /// Reads a row that begins with `job, checksum`.
    fn of(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self { job: row.get(0)?, checksum: row.get(1)? })
    }
}

fn pages_in(cache: &Connection) -> rusqlite::Result<HashSet<PageId>> {
    let mut select = cache.prepare("SELECT job, checksum FROM checkpoints")?;
    select.query_map([], PageId::of)?.collect()
}

/// The one row that `select` gives for `id`, as the parameters of an insertion.
fn values_of(cache: &Connection, select: &str, id: i64) -> rusqlite::Result<impl rusqlite::Params> {
    let mut select = cache.prepare_cached(select)?;
    let columns = 0..select.column_count();
    let values: Vec<Value> =
        select.query_row([id], |row| columns.map(|at| row.get(at)).collect())?;
    Ok(rusqlite::params_from_iter(values))
}
