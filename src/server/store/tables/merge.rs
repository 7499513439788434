//! Adds all that one cache holds to another. Doing it twice adds nothing more.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::Value;

use super::{checkpoints, evidence, jobs, results};
use crate::server::store::Store;
use crate::server::store::error::Fault;
use crate::server::store::file::open::{self as file, Access};
use crate::server::store::file::schema;
use crate::server::values::{Entry, Error, Key};

/// What was taken from another cache.
pub struct Adopted {
    pub added: usize,
    /// The rows that fail their checksums, and so were of no use.
    pub damaged: usize,
}

impl Store {
    /// Adds the results, checkpoints and jobs of the cache at `path`, all or none. That file stays as it is.
    pub async fn adopt(&self, path: &Path) -> Result<Adopted, Error> {
        let open = || {
            if file::is_same(path, &self.path) {
                return Err(Fault::Unusable("it is the one that is in use".to_owned()));
            }
            let path = std::path::absolute(path)?;
            let source = match file::open_alone(&path) {
                Ok(source) if schema::version(&source)? == 0 => return Err(Fault::Foreign),
                Err(Fault::Locked) => {
                    return Err(Fault::Unusable("it is open in another program".to_owned()));
                }
                Err(Fault::Unwritable(_)) => return Access::Frozen.reader(&path),
                source => source?,
            };
            schema::read_as_current(&source)?;
            Ok(source)
        };
        let source = open().map_err(|fault| fault.at(path))?;
        let damaged = count_damaged(&source).map_err(|fault| fault.at(path))?;
        let added = self.writer.write(move |own| add_and_verify(&source, own)).await;
        Ok(Adopted { added: added.map_err(|fault| fault.at(&self.path))?, damaged })
    }
}

/// Gives the number of rows added. `if_corrupt` decides whether to go on with the other tables.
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

/// Like `add_rows`, and then reads every sound row back from `to`.
pub fn add_and_verify(from: &Connection, to: &Connection) -> Result<usize, Fault> {
    let added = add_rows(from, to, |cause| Err(Fault::Corrupt(cause)))?;
    let mut missing = pages_in(from)?.difference(&pages_in(to)?).count();
    missing += sound_jobs_in(from)?.difference(&sound_jobs_in(to)?).count();
    for_each_result(from, |key, theirs| {
        let is_kept = results::get(to, key)?.is_some_and(|(_, ours)| {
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

/// The rows that fail their checksums.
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

/// Where both have a job, that of `to` stays, and gains the other's checkpoint.
fn add_jobs(from: &Connection, to: &Connection, added: &mut usize) -> rusqlite::Result<()> {
    const COLUMNS: &str = "id, active, lease_holder, lease_ends_unix_ms, checksum, description";
    let present = sound_jobs_in(to)?;
    let mut new = Vec::new();
    let scanned = jobs::scan(from, |row| {
        new.extend((row.job.is_some() && !present.contains(&row.id)).then_some(row.position));
    });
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
        if !present.contains(&(page.get(0)?, page.get(1)?)) {
            *added += insert.execute(values_of(from, &select, page.get(2)?)?)?;
        }
    }
    Ok(())
}

fn add_results(from: &Connection, to: &Connection, added: &mut usize) -> rusqlite::Result<()> {
    for_each_result(from, |key, theirs| match results::get(to, key)? {
        Some((_, ours)) => {
            combine(key, ours, theirs).map_or(Ok(()), |entry| results::put(to, key, &entry))
        }
        None => {
            *added += 1;
            results::put(to, key, &theirs)
        }
    })
}

/// What to store for a question that both caches answer. None if ours says it all.
fn combine(key: &Key, ours: Entry, theirs: Entry) -> Option<Entry> {
    if !key.kind.is_count() {
        return (theirs.boards.len() > ours.boards.len()).then_some(theirs);
    }
    if ours.rival.is_some() {
        return None;
    }
    if let Some(rival) =
        std::iter::once(theirs.count).chain(theirs.rival).find(|&it| it != ours.count)
    {
        return Some(Entry { rival: Some(rival), ..ours });
    }
    let checks = |it: &Entry| (it.provenance.double_checked, it.provenance.confirmations);
    (checks(&theirs) > checks(&ours)).then_some(theirs)
}

/// Runs that either cache has counted must not pass for fresh ones afterwards.
fn add_evidence(from: &Connection, to: &Connection, added: &mut usize) -> rusqlite::Result<()> {
    evidence::scan(from, |key, value, theirs| {
        let ours = evidence::get(to, key, value)?.flatten();
        *added += usize::from(ours.is_none());
        evidence::put(to, key, value, &theirs.joined(&ours.unwrap_or_default()))
    })
}

fn for_each_result(
    cache: &Connection,
    mut visit: impl FnMut(&Key, Entry) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    results::scan(cache, |_, row| {
        row.map_or(Ok(()), |(key, entry)| visit(&key, entry)).map(ControlFlow::Continue)
    })
}

fn sound_jobs_in(cache: &Connection) -> rusqlite::Result<HashSet<String>> {
    let mut ids = HashSet::new();
    jobs::scan(cache, |row| ids.extend(row.job.map(|_| row.id)))?;
    Ok(ids)
}

/// The job and the checksum of each page of a checkpoint. The checksum covers the plan and the records.
fn pages_in(cache: &Connection) -> rusqlite::Result<HashSet<(String, Vec<u8>)>> {
    let mut select = cache.prepare("SELECT job, checksum FROM checkpoints")?;
    select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

/// The one row that `select` gives for `id`, as the parameters of an insertion.
fn values_of(cache: &Connection, select: &str, id: i64) -> rusqlite::Result<impl rusqlite::Params> {
    let mut select = cache.prepare_cached(select)?;
    let columns = 0..select.column_count();
    let values: Vec<Value> =
        select.query_row([id], |row| columns.map(|at| row.get(at)).collect())?;
    Ok(rusqlite::params_from_iter(values))
}
