//! The `results` table: finished answers.

use std::ops::ControlFlow;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{Store, checkpoints};
use crate::values::{CheckpointId, Checksum, Entry, Error, Key, Kind, Provenance};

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

/// What an import did, or would have done but for its conflicts.
#[derive(Default)]
pub struct Imported {
    pub added: u64,
    pub already_present: u64,
    pub conflict_count: u64,
    /// The first few.
    pub conflicts: Vec<Conflict>,
}

/// An imported answer that contradicts the cache.
pub struct Conflict {
    pub key: Key,
    pub ours: u128,
    pub theirs: u128,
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

    /// Stores each answer, and gives the rows as they then stand. Boards replace those that are there,
    /// and a count is compared. The same transaction removes the checkpoint that they supersede.
    pub async fn record(
        &self,
        answers: Vec<(Key, Entry)>,
        superseded: Option<CheckpointId>,
    ) -> Result<Vec<Entry>, Error> {
        self.write(move |connection| {
            if let Some(checkpoint) = superseded {
                checkpoints::delete(connection, &checkpoint)?;
            }
            answers.into_iter().map(|(key, entry)| record(connection, &key, entry)).collect()
        })
        .await
    }

    /// Shows `visit` every sound result of one snapshot, until it breaks.
    pub fn scan(&self, mut visit: impl FnMut(Key, Entry) -> ControlFlow<()>) -> Result<(), Error> {
        self.read(|connection| {
            scan(connection, |id, row| match row {
                Some((key, entry)) => visit(key, entry),
                None => {
                    tracing::warn!(id, "skipped a result that fails its checksum");
                    ControlFlow::Continue(())
                }
            })
        })
    }

    /// Adds all of `results`, or none if one is an error or contradicts the cache.
    pub async fn import<E: Send + 'static>(
        &self,
        results: impl Iterator<Item = Result<(Key, Entry), E>> + Send + 'static,
    ) -> Result<Result<Imported, E>, Error> {
        self.write(move |connection| {
            connection.execute_batch("SAVEPOINT import")?;
            let outcome = import(connection, results)?;
            if !outcome.as_ref().is_ok_and(|imported| imported.conflict_count == 0) {
                connection.execute_batch("ROLLBACK TO import")?;
            }
            connection.execute_batch("RELEASE import")?;
            Ok(outcome)
        })
        .await
    }
}

fn record(connection: &Connection, key: &Key, mut entry: Entry) -> rusqlite::Result<Entry> {
    if key.kind.is_count()
        && let Some((_, stored)) = get(connection, key)?
    {
        entry = stored.reconciled(entry);
    }
    put(connection, key, &entry)?;
    Ok(entry)
}

/// Puts in conflict each count of `to` that `from` contradicts, or has in conflict.
pub(super) fn carry_disputes(from: &Connection, to: &Connection) -> rusqlite::Result<()> {
    let carry = |key: Key, theirs: Entry| {
        let Some((_, ours)) = get(to, &key)?.filter(|(_, ours)| ours.rival.is_none()) else {
            return Ok(());
        };
        match [Some(theirs.count), theirs.rival].into_iter().flatten().find(|&it| it != ours.count)
        {
            Some(rival) => put(to, &key, &Entry { rival: Some(rival), ..ours }),
            None => Ok(()),
        }
    };
    let mut carried = Ok(());
    scan(from, |_, row| {
        if let Some((key, entry)) = row.filter(|(key, _)| key.kind.is_count()) {
            carried = carry(key, entry);
        }
        if carried.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    carried
}

fn import<E>(
    connection: &Connection,
    results: impl Iterator<Item = Result<(Key, Entry), E>>,
) -> rusqlite::Result<Result<Imported, E>> {
    const MAX_CONFLICTS_NAMED: usize = 10;
    let mut imported = Imported::default();
    for result in results {
        let (key, mut theirs) = match result {
            Ok(result) => result,
            Err(error) => return Ok(Err(error)),
        };
        let Some((_, ours)) = get(connection, &key)? else {
            theirs.provenance.imported = true;
            put(connection, &key, &theirs)?;
            imported.added += 1;
            continue;
        };
        let agrees = match key.kind.is_seeded() {
            true => (ours.count == 0) == (theirs.count == 0),
            false => ours.count == theirs.count && ours.boards == theirs.boards,
        };
        if agrees {
            imported.already_present += 1;
            continue;
        }
        imported.conflict_count += 1;
        if imported.conflicts.len() < MAX_CONFLICTS_NAMED {
            imported.conflicts.push(Conflict { key, ours: ours.count, theirs: theirs.count });
        }
    }
    Ok(Ok(imported))
}

/// Shows `visit` each row's id and, unless it is damaged, its content.
pub(super) fn scan(
    connection: &Connection,
    mut visit: impl FnMut(i64, Option<(Key, Entry)>) -> ControlFlow<()>,
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare(select!("ORDER BY id"))?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let content = key_of(row).and_then(|key| entry_of(row, &key).map(|entry| (key, entry)));
        if visit(row.get(0)?, content).is_break() {
            break;
        }
    }
    Ok(())
}

fn get(connection: &Connection, key: &Key) -> rusqlite::Result<Option<(i64, Entry)>> {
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

fn put(connection: &Connection, key: &Key, entry: &Entry) -> rusqlite::Result<()> {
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
    let entry = Entry { count, rival, boards: row.get(14).ok()?, provenance };
    (entry.checksum(key) == row.get::<_, Checksum>(13).ok()?).then_some(entry)
}
