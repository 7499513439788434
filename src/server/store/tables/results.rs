//! The `results` table: finished answers.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{checkpoints, evidence};
use crate::server::store::Store;
use crate::server::values::{
    CheckpointId, Checksum, Entry, Error, Key, Kind, Provenance, Standing,
};

/// About what a result takes in memory, beside its problem and its boards.
const ROW_BYTES: usize = 400;

/// A query for whole rows, in the order in which `entry_of` and `key_of` read them.
macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT id, count, rival, method, kernel, program_version, computed_at_unix_ms,
                    cpu_microseconds, confirmations, double_checked, spot_checks, disagreements,
                    imported, checksum, boards, kind, problem, seed
             FROM results ",
            $rest
        )
    };
}

impl Store {
    /// The stored answer to each key, from one snapshot. A row that fails its checksum is absent.
    pub fn look_up<'k>(
        &self,
        keys: impl ExactSizeIterator<Item = &'k Key>,
    ) -> Result<Vec<Option<Entry>>, Error> {
        self.read(|connection| {
            let _snapshot =
                (keys.len() > 1).then(|| connection.unchecked_transaction()).transpose()?;
            let used = |(id, entry)| {
                self.uses.note(id);
                entry
            };
            keys.map(|key| Ok(get(connection, key)?.map(used))).collect()
        })
    }

    /// Stores each answer, and gives the results as they then stand. Boards replace those that are
    /// there, and a count is compared. The same transaction removes the checkpoint that they
    /// supersede. None if that cannot be done promptly, and is left for later.
    pub async fn record(
        &self,
        answers: Arc<Vec<(Key, Entry)>>,
        superseded: Option<CheckpointId>,
    ) -> Result<Option<Vec<Standing>>, Error> {
        let size = |(key, entry): &(Key, Entry)| ROW_BYTES + key.problem.len() + entry.boards.len();
        let cpu = answers.iter().map(|(_, entry)| entry.provenance.cpu_microseconds).max();
        let cpu = Duration::from_micros(cpu.unwrap_or(0).max(0).cast_unsigned());
        self.write_or_defer(answers.iter().map(size).sum(), cpu, move |connection| {
            if let Some(checkpoint) = superseded {
                checkpoints::delete(connection, &checkpoint)?;
            }
            answers.iter().map(|(key, entry)| record(connection, key, entry.clone())).collect()
        })
        .await
    }

    /// What `record` would give for one answer. It writes nothing.
    pub fn weigh(&self, key: &Key, entry: Entry) -> Result<Standing, Error> {
        self.read(|connection| {
            let _snapshot = connection.unchecked_transaction()?;
            match key.kind.is_count().then(|| get(connection, key)).transpose()?.flatten() {
                Some((_, stored)) => Ok(evidence::weigh(connection, key, stored, entry)?.0),
                None => Ok(Standing::new(entry)),
            }
        })
    }

    /// Whether there is a row for `key`, sound or not. It takes microseconds, whatever the row holds.
    pub fn has(&self, key: &Key) -> Result<bool, Error> {
        let sql = "SELECT 1 FROM results WHERE problem = ? AND kind = ? AND seed = ?";
        let key = (&key.problem, key.kind.name(), key.seed.cast_signed());
        self.read(|connection| connection.prepare_cached(sql)?.exists(key))
    }

    /// Shows `visit` every sound result of one snapshot, with its evidence, until it breaks.
    pub fn scan(&self, mut visit: impl FnMut(Key, Entry) -> ControlFlow<()>) -> Result<(), Error> {
        self.read(|connection| {
            scan(connection, |id, row| {
                let Some((key, entry)) = row else {
                    tracing::warn!(id, "skipped a result that fails its checksum");
                    return Ok(ControlFlow::Continue(()));
                };
                let evidence = evidence::get(connection, &key, entry.count)?.flatten();
                Ok(visit(key, Entry { evidence: evidence.unwrap_or_default(), ..entry }))
            })
        })
    }
}

fn record(connection: &Connection, key: &Key, entry: Entry) -> rusqlite::Result<Standing> {
    let stored = key.kind.is_count().then(|| get(connection, key)).transpose()?.flatten();
    let Some((_, stored)) = stored else {
        add(connection, key, &entry)?;
        return Ok(Standing::new(entry));
    };
    let (standing, rows) = evidence::weigh(connection, key, stored, entry)?;
    for (value, evidence) in rows {
        evidence::put(connection, key, value, &evidence)?;
    }
    put(connection, key, &standing.entry)?;
    if let Entry { count, rival: Some(rival), .. } = standing.entry {
        tracing::error!(count, rival, "two counts of a problem disagree");
    }
    Ok(standing)
}

/// Stores an answer that has none before it to be compared with.
pub fn add(connection: &Connection, key: &Key, entry: &Entry) -> rusqlite::Result<()> {
    if key.kind.is_count() {
        evidence::begin(connection, key, entry)?;
    }
    put(connection, key, entry)
}

/// Shows `visit` each row's id and, unless it is damaged, its content.
pub fn scan(
    connection: &Connection,
    mut visit: impl FnMut(i64, Option<(Key, Entry)>) -> rusqlite::Result<ControlFlow<()>>,
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare(select!("ORDER BY id"))?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let content = key_of(row).and_then(|key| entry_of(row, &key).map(|entry| (key, entry)));
        if visit(row.get(0)?, content)?.is_break() {
            break;
        }
    }
    Ok(())
}

pub fn get(connection: &Connection, key: &Key) -> rusqlite::Result<Option<(i64, Entry)>> {
    let row = connection
        .prepare_cached(select!("WHERE problem = ? AND kind = ? AND seed = ?"))?
        .query_row((&key.problem, key.kind.name(), key.seed.cast_signed()), |row| {
            Ok((row.get(0)?, entry_of(row, key)))
        })
        .optional()?;
    if let Some((id, None)) = row {
        tracing::warn!(id, "a cached result fails its checksum and will not be used");
    }
    Ok(row.and_then(|(id, entry)| Some((id, entry?))))
}

pub fn put(connection: &Connection, key: &Key, entry: &Entry) -> rusqlite::Result<()> {
    let mut statement = connection.prepare_cached(
        "INSERT INTO results (
             kind, problem, seed, count, rival, method, kernel, program_version,
             computed_at_unix_ms, cpu_microseconds, confirmations, double_checked, spot_checks,
             disagreements, imported, checksum, boards)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)
         ON CONFLICT DO UPDATE SET (
             count, rival, method, kernel, program_version, computed_at_unix_ms, cpu_microseconds,
             confirmations, double_checked, spot_checks, disagreements, imported, checksum, boards
         ) = (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)",
    )?;
    let source = &entry.provenance;
    statement.execute(params![
        key.kind.name(),
        key.problem,
        key.seed.cast_signed(),
        entry.count.to_string(),
        entry.rival.map(|rival| rival.to_string()),
        source.method,
        source.kernel,
        source.program_version,
        source.computed_at_unix_ms,
        source.cpu_microseconds,
        source.confirmations,
        source.double_checked,
        source.spot_checks,
        source.disagreements,
        source.imported,
        entry.checksum(key),
        entry.boards,
    ])?;
    Ok(())
}

fn key_of(row: &Row) -> Option<Key> {
    let kind = Kind::named(row.get_ref(15).ok()?.as_str().ok()?)?;
    Some(Key {
        kind,
        problem: row.get(16).ok()?,
        seed: row.get::<_, i64>(17).ok()?.cast_unsigned(),
    })
}

/// None if the row is damaged in any way.
fn entry_of(row: &Row, key: &Key) -> Option<Entry> {
    let text = |column| row.get_ref(column).ok()?.as_str_or_null().ok();
    let provenance = Provenance {
        method: row.get(3).ok()?,
        kernel: row.get(4).ok()?,
        program_version: row.get(5).ok()?,
        computed_at_unix_ms: row.get(6).ok()?,
        cpu_microseconds: row.get(7).ok()?,
        confirmations: row.get(8).ok()?,
        double_checked: row.get(9).ok()?,
        spot_checks: row.get(10).ok()?,
        disagreements: row.get(11).ok()?,
        imported: row.get(12).ok()?,
    };
    let count = text(1)??.parse().ok()?;
    let rival = text(2)?.map(str::parse).transpose().ok()?;
    let entry = Entry { rival, ..Entry::of_boards(count, row.get(14).ok()?, provenance) };
    (entry.checksum(key) == row.get::<_, Checksum>(13).ok()?).then_some(entry)
}
