//! The `checkpoints` table: the finished units of counts, and their partial runs.

use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Row};

use super::pages::{decode_page, encode_page};
use crate::server::store::Store;
use crate::server::values::{CheckpointId, Checksum, Error, Saved, checksum};

/// The most records in a page, and so the most that one flipped bit can cost.
const PAGE_RECORDS: usize = 200;

impl Store {
    /// Every sound record, in no order and perhaps with repeats. Damaged pages are left out.
    pub fn load_checkpoint(&self, checkpoint: &CheckpointId) -> Result<Saved, Error> {
        self.read(|connection| {
            let mut statement = connection.prepare_cached(
                "SELECT id, plan, checksum, records FROM checkpoints WHERE job = ? AND plan = ?",
            )?;
            let mut rows = statement.query((&checkpoint.job, &checkpoint.plan))?;
            let mut saved = Saved::default();
            while let Some(row) = rows.next()? {
                let id: i64 = row.get(0)?;
                match records_of(row) {
                    Some(page) => {
                        saved.records.extend(page.records);
                        saved.partials.extend(page.partials);
                    }
                    None => tracing::warn!(id, "a checkpoint fails its checksum and is not used"),
                }
            }
            Ok(saved)
        })
    }

    pub fn has_checkpoint(&self, checkpoint: &CheckpointId) -> Result<bool, Error> {
        let sql = "SELECT 1 FROM checkpoints WHERE job = ? AND plan = ?";
        self.read(|connection| {
            connection.prepare_cached(sql)?.exists((&checkpoint.job, &checkpoint.plan))
        })
    }

    /// Whether any direct call has left a checkpoint.
    pub fn has_direct_checkpoints(&self) -> Result<bool, Error> {
        let sql = "SELECT 1 FROM checkpoints WHERE job = ''";
        self.read(|connection| connection.prepare_cached(sql)?.exists([]))
    }

    pub async fn extend_checkpoint(
        &self,
        checkpoint: CheckpointId,
        saved: Saved,
    ) -> Result<(), Error> {
        let bytes = size_of_val(&saved.records[..]) + size_of_val(&saved.partials[..]);
        let append = move |connection: &Connection| append(connection, &checkpoint, saved);
        self.write_or_defer(bytes, Duration::ZERO, append).await.map(drop)
    }

    pub async fn delete_checkpoint(&self, checkpoint: CheckpointId) -> Result<(), Error> {
        let delete = move |connection: &Connection| delete(connection, &checkpoint);
        self.write_or_defer(0, Duration::ZERO, delete).await.map(drop)
    }
}

/// Fills the last page first, so that slow units do not cost a row each, and its partial runs are replaced.
pub fn append(
    connection: &Connection,
    checkpoint: &CheckpointId,
    Saved { mut records, partials }: Saved,
) -> rusqlite::Result<()> {
    let last = connection
        .prepare_cached(
            "SELECT id, plan, checksum, records FROM checkpoints WHERE job = ? AND plan = ?
             ORDER BY id DESC LIMIT 1",
        )?
        .query_row((&checkpoint.job, &checkpoint.plan), |row| {
            Ok((row.get::<_, i64>(0)?, records_of(row)))
        })
        .optional()?;
    if let Some((id, Some(page))) = last
        && (page.records.len() < PAGE_RECORDS || !page.partials.is_empty())
    {
        connection.execute("DELETE FROM checkpoints WHERE id = ?", [id])?;
        records.splice(..0, page.records);
    }
    let mut insert = connection.prepare_cached(
        "INSERT INTO checkpoints (job, plan, cpu_microseconds, checksum, records)
         VALUES (?, ?, ?, ?, ?)",
    )?;
    let pages = records.len().div_ceil(PAGE_RECORDS).max(usize::from(!partials.is_empty()));
    for at in 0..pages {
        let page = records.chunks(PAGE_RECORDS).nth(at).unwrap_or_default();
        let partials = if at + 1 == pages { &partials[..] } else { &[] };
        let times = page.iter().map(|record| record.cpu_microseconds);
        let cpu = times
            .chain(partials.iter().map(|run| run.cpu_microseconds))
            .fold(0, i64::saturating_add);
        let bytes = encode_page(page, partials);
        insert.execute((
            &checkpoint.job,
            &checkpoint.plan,
            cpu,
            checksum(&[&checkpoint.plan, &bytes]),
            bytes,
        ))?;
    }
    Ok(())
}

pub fn delete(connection: &Connection, checkpoint: &CheckpointId) -> rusqlite::Result<()> {
    let sql = "DELETE FROM checkpoints WHERE job = ? AND plan = ?";
    connection.execute(sql, (&checkpoint.job, &checkpoint.plan)).map(drop)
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
        visit(row.get(0)?, records_of(row).is_some());
    }
    Ok(())
}

fn records_of(row: &Row) -> Option<Saved> {
    let blob = |column| row.get_ref(column).ok()?.as_blob().ok();
    let is_sound = checksum(&[blob(1)?, blob(3)?]) == row.get::<_, Checksum>(2).ok()?;
    decode_page(blob(3).filter(|_| is_sound)?)
}
