//! The `results` table: finished answers.

use std::ops::ControlFlow;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::evidence;
use super::weighing::{self, Weighed};
use crate::server::values::{Checksum, Entry, Key, Kind, Provenance, Standing};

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

/// An insertion of a whole row, in the order in which `write` binds it.
macro_rules! insert {
    ($rest:literal) => {
        concat!(
            "INSERT INTO results (
                 kind, problem, seed, count, rival, method, kernel, program_version,
                 computed_at_unix_ms, cpu_microseconds, confirmations, double_checked, spot_checks,
                 disagreements, imported, checksum, boards)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17) ",
            $rest
        )
    };
}

/// A sound result, and the id of its row.
pub struct StoredResult {
    pub id: i64,
    pub entry: Entry,
}

/// Stores an answer, and gives the result as it then stands. A count is weighed against any that is
/// there, and other answers replace what is there.
pub fn record(connection: &Connection, key: &Key, entry: Entry) -> rusqlite::Result<Standing> {
    // Nearly every count is its problem's first, so trying that spares a search of the table.
    if key.kind.is_count() && write(connection, insert!("ON CONFLICT DO NOTHING"), key, &entry)? {
        evidence::begin(connection, key, &entry)?;
        return Ok(Standing::new(entry));
    }
    let Some(stored) = stored_count(connection, key)? else {
        add(connection, key, &entry)?;
        return Ok(Standing::new(entry));
    };
    let Weighed { standing, rows } = weighing::weigh(connection, key, stored, entry)?;
    for row in rows {
        evidence::put(connection, key, row.value, &row.evidence)?;
    }
    put(connection, key, &standing.entry)?;
    if let Entry { count, rival: Some(rival), .. } = standing.entry {
        tracing::error!(count, rival, "two counts of a problem disagree");
    }
    Ok(standing)
}

/// The entry that a new answer to `key` must be weighed against. Only a count has one.
pub fn stored_count(connection: &Connection, key: &Key) -> rusqlite::Result<Option<Entry>> {
    if !key.kind.is_count() {
        return Ok(None);
    }
    Ok(get(connection, key)?.map(|stored| stored.entry))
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

/// Whether there is a row for `key`, sound or not.
pub fn exists(connection: &Connection, key: &Key) -> rusqlite::Result<bool> {
    let sql = "SELECT 1 FROM results WHERE problem = ? AND kind = ? AND seed = ?";
    connection.prepare_cached(sql)?.exists((&key.problem, key.kind.name(), key.seed.cast_signed()))
}

/// The result for `key`. A damaged one is logged, and counts as absent.
pub fn get(connection: &Connection, key: &Key) -> rusqlite::Result<Option<StoredResult>> {
    let row = connection
        .prepare_cached(select!("WHERE problem = ? AND kind = ? AND seed = ?"))?
        .query_row((&key.problem, key.kind.name(), key.seed.cast_signed()), |row| {
            Ok((row.get(0)?, entry_of(row, key)))
        })
        .optional()?;
    let Some((id, entry)) = row else { return Ok(None) };
    if entry.is_none() {
        tracing::warn!(id, "a cached result fails its checksum and will not be used");
    }
    Ok(entry.map(|entry| StoredResult { id, entry }))
}

/// Writes the result for `key`. A row that is there keeps its id and its uses.
pub fn put(connection: &Connection, key: &Key, entry: &Entry) -> rusqlite::Result<()> {
    let sql = insert!(
        "ON CONFLICT DO UPDATE SET (
             count, rival, method, kernel, program_version, computed_at_unix_ms, cpu_microseconds,
             confirmations, double_checked, spot_checks, disagreements, imported, checksum, boards
         ) = (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)"
    );
    write(connection, sql, key, entry).map(drop)
}

/// Runs `sql`, which is an `insert!`, and gives whether it wrote the row.
fn write(connection: &Connection, sql: &str, key: &Key, entry: &Entry) -> rusqlite::Result<bool> {
    let source = &entry.provenance;
    let written = connection.prepare_cached(sql)?.execute(params![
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
    Ok(written > 0)
}

fn key_of(row: &Row) -> Option<Key> {
    let kind = Kind::named(row.get_ref(15).ok()?.as_str().ok()?)?;
    Some(Key {
        kind,
        problem: row.get(16).ok()?,
        seed: row.get::<_, i64>(17).ok()?.cast_unsigned(),
    })
}

/// Reads the entry of a row that `select!` gave. None if the row is damaged in any way.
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
    let stored_checksum: Checksum = row.get(13).ok()?;
    (entry.checksum(key) == stored_checksum).then_some(entry)
}
