//! The `checkpoints` table: the finished units of counts.

use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Row};

use super::Store;
use super::pages::{decode_page, encode_page};
use crate::values::{CheckpointId, Checksum, Error, UnitRecord, checksum};

/// The most records in a page, and so the most that one flipped bit can cost.
const PAGE_RECORDS: usize = 200;

impl Store {
    /// Every sound record, in no order and perhaps with repeats. Damaged pages are left out.
    pub fn load_checkpoint(&self, checkpoint: &CheckpointId) -> Result<Vec<UnitRecord>, Error> {
        self.read(|connection| {
            let mut statement = connection.prepare_cached(
                "SELECT id, plan, checksum, records FROM checkpoints WHERE job = ? AND plan = ?",
            )?;
            let mut rows = statement.query((&checkpoint.job, &checkpoint.plan))?;
            let mut records = Vec::new();
            while let Some(row) = rows.next()? {
                let id: i64 = row.get(0)?;
                match records_of(row) {
                    Some(page) => records.extend(page),
                    None => tracing::warn!(id, "a checkpoint fails its checksum and is not used"),
                }
            }
            Ok(records)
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
        records: Vec<UnitRecord>,
    ) -> Result<(), Error> {
        let bytes = size_of_val(&records[..]);
        let append = move |connection: &Connection| append(connection, &checkpoint, records);
        self.write_or_defer(bytes, Duration::ZERO, append).await.map(drop)
    }

    pub async fn delete_checkpoint(&self, checkpoint: CheckpointId) -> Result<(), Error> {
        let delete = move |connection: &Connection| delete(connection, &checkpoint);
        self.write_or_defer(0, Duration::ZERO, delete).await.map(drop)
    }
}

/// Fills the last page first, so that slow units do not cost a row each.
pub(super) fn append(
    connection: &Connection,
    checkpoint: &CheckpointId,
    mut records: Vec<UnitRecord>,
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
        && page.len() < PAGE_RECORDS
    {
        connection.execute("DELETE FROM checkpoints WHERE id = ?", [id])?;
        records.splice(..0, page);
    }
    let mut insert = connection.prepare_cached(
        "INSERT INTO checkpoints (job, plan, cpu_microseconds, checksum, records)
         VALUES (?, ?, ?, ?, ?)",
    )?;
    for page in records.chunks(PAGE_RECORDS) {
        let cpu: i64 = page.iter().map(|record| record.cpu_microseconds).sum();
        let bytes = encode_page(page);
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

pub(super) fn delete(connection: &Connection, checkpoint: &CheckpointId) -> rusqlite::Result<()> {
    let sql = "DELETE FROM checkpoints WHERE job = ? AND plan = ?";
    connection.execute(sql, (&checkpoint.job, &checkpoint.plan)).map(drop)
}

/// Gives a job the records that direct calls have left for its plan.
pub(super) fn adopt(connection: &Connection, checkpoint: &CheckpointId) -> rusqlite::Result<()> {
    let sql = "UPDATE checkpoints SET job = ? WHERE job = '' AND plan = ?";
    connection.execute(sql, (&checkpoint.job, &checkpoint.plan)).map(drop)
}

/// Shows `visit` each page's id and whether it is sound.
pub(super) fn scan(
    connection: &Connection,
    mut visit: impl FnMut(i64, bool),
) -> rusqlite::Result<()> {
    let mut statement =
        connection.prepare("SELECT id, plan, checksum, records FROM checkpoints")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        visit(row.get(0)?, records_of(row).is_some());
    }
    Ok(())
}

fn records_of(row: &Row) -> Option<Vec<UnitRecord>> {
    let blob = |column| row.get_ref(column).ok()?.as_blob().ok();
    let is_sound = checksum(&[blob(1)?, blob(3)?]) == row.get::<_, Checksum>(2).ok()?;
    decode_page(blob(3).filter(|_| is_sound)?)
}
