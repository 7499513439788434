//! The `checkpoints` table: the finished units of counts, and their partial runs.

use rusqlite::{Connection, OptionalExtension, Row};

use super::pages::{decode_page, encode_page};
use crate::server::values::{CheckpointId, Checksum, PartialRun, Saved, UnitRecord, checksum};

/// The most records in a page, and so the most that one flipped bit can cost.
const PAGE_RECORDS: usize = 200;

/// The records and partial runs of every sound page. Damaged pages are logged and left out.
pub fn load(connection: &Connection, checkpoint: &CheckpointId) -> rusqlite::Result<Saved> {
    let mut statement = connection.prepare_cached(
        "SELECT id, plan, checksum, records FROM checkpoints WHERE job = ? AND plan = ?",
    )?;
    let mut rows = statement.query((&checkpoint.job, &checkpoint.plan))?;
    let mut saved = Saved::default();
    while let Some(row) = rows.next()? {
        let id: i64 = row.get(0)?;
        match page_of(row) {
            Some(page) => {
                saved.records.extend(page.records);
                saved.partials.extend(page.partials);
            }
            None => tracing::warn!(id, "a checkpoint fails its checksum and is not used"),
        }
    }
    Ok(saved)
}

pub fn exists(connection: &Connection, checkpoint: &CheckpointId) -> rusqlite::Result<bool> {
    let sql = "SELECT 1 FROM checkpoints WHERE job = ? AND plan = ?";
    connection.prepare_cached(sql)?.exists((&checkpoint.job, &checkpoint.plan))
}

/// Whether any checkpoint belongs to a direct call.
pub fn any_is_direct(connection: &Connection) -> rusqlite::Result<bool> {
    connection.prepare_cached("SELECT 1 FROM checkpoints WHERE job = ''")?.exists([])
}

/// Adds the records of `saved` to a checkpoint, and replaces its partial runs. The last page is
/// filled first, so that slow units do not cost a row each.
pub fn append(
    connection: &Connection,
    checkpoint: &CheckpointId,
    saved: Saved,
) -> rusqlite::Result<()> {
    let mut records = take_last_page(connection, checkpoint)?;
    records.extend(saved.records);

    let mut pages = Vec::from_iter(records.chunks(PAGE_RECORDS));
    if pages.is_empty() && !saved.partials.is_empty() {
        pages.push(&[]);
    }
    for (index, page) in pages.iter().enumerate() {
        let is_last = index + 1 == pages.len();
        let partials = if is_last { &saved.partials[..] } else { &[] };
        insert_page(connection, checkpoint, page, partials)?;
    }
    Ok(())
}

/// Deletes the last page and gives its records, if it must be written again because it has room
/// or has partial runs. A damaged page stays as it is.
fn take_last_page(
    connection: &Connection,
    checkpoint: &CheckpointId,
) -> rusqlite::Result<Vec<UnitRecord>> {
    let last = connection
        .prepare_cached(
            "SELECT id, plan, checksum, records FROM checkpoints WHERE job = ? AND plan = ?
             ORDER BY id DESC LIMIT 1",
        )?
        .query_row((&checkpoint.job, &checkpoint.plan), |row| {
            Ok((row.get::<_, i64>(0)?, page_of(row)))
        })
        .optional()?;
    if let Some((id, Some(page))) = last
        && (page.records.len() < PAGE_RECORDS || !page.partials.is_empty())
    {
        connection.execute("DELETE FROM checkpoints WHERE id = ?", [id])?;
        return Ok(page.records);
    }
    Ok(Vec::new())
}

fn insert_page(
    connection: &Connection,
    checkpoint: &CheckpointId,
    records: &[UnitRecord],
    partials: &[PartialRun],
) -> rusqlite::Result<()> {
    let mut insert = connection.prepare_cached(
        "INSERT INTO checkpoints (job, plan, cpu_microseconds, checksum, records)
         VALUES (?, ?, ?, ?, ?)",
    )?;
    let record_times = records.iter().map(|record| record.cpu_microseconds);
    let partial_times = partials.iter().map(|run| run.cpu_microseconds);
    let cpu = record_times.chain(partial_times).fold(0, i64::saturating_add);
    let bytes = encode_page(records, partials);
    let checksum = checksum(&[&checkpoint.plan, &bytes]);
    insert.execute((&checkpoint.job, &checkpoint.plan, cpu, checksum, bytes)).map(drop)
}

pub fn delete(connection: &Connection, checkpoint: &CheckpointId) -> rusqlite::Result<()> {
    let sql = "DELETE FROM checkpoints WHERE job = ? AND plan = ?";
    connection.execute(sql, (&checkpoint.job, &checkpoint.plan)).map(drop)
}

/// Deletes all the pages of a job.
pub fn delete_of_job(connection: &Connection, job: &str) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM checkpoints WHERE job = ?", [job]).map(drop)
}

/// Gives a job the records that direct calls have left for its plan.
pub fn adopt(connection: &Connection, checkpoint: &CheckpointId) -> rusqlite::Result<()> {
    let sql = "UPDATE checkpoints SET job = ? WHERE job = '' AND plan = ?";
    connection.execute(sql, (&checkpoint.job, &checkpoint.plan)).map(drop)
}

/// Shows `visit` each page's id and whether it is sound.
pub fn scan(connection: &Connection, mut visit: impl FnMut(i64, bool)) -> rusqlite::Result<()> {
    let mut statement =
        connection.prepare("SELECT id, plan, checksum, records FROM checkpoints")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        visit(row.get(0)?, page_of(row).is_some());
    }
    Ok(())
}

/// Reads a row of `id, plan, checksum, records`. None if it is damaged.
fn page_of(row: &Row) -> Option<Saved> {
    let plan = row.get_ref(1).ok()?.as_blob().ok()?;
    let stored_checksum: Checksum = row.get(2).ok()?;
    let bytes = row.get_ref(3).ok()?.as_blob().ok()?;
    if checksum(&[plan, bytes]) != stored_checksum {
        return None;
    }
    decode_page(bytes)
}
