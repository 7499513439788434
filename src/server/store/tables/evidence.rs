//! The `evidence` table: the attempts whose runs have been counted for each value of a problem.

use rusqlite::{Connection, OptionalExtension, Row};

use crate::server::values::{Checksum, Entry, Evidence, Key, Kind, checksum};

/// What the table has for one value of a problem.
pub enum StoredEvidence {
    Absent,
    Damaged,
    Sound(Evidence),
}

impl StoredEvidence {
    pub fn sound(self) -> Option<Evidence> {
        match self {
            Self::Sound(evidence) => Some(evidence),
            Self::Absent | Self::Damaged => None,
        }
    }
}

/// Stores the evidence of a problem's first count. Any older rows are deleted, since a damaged
/// result may have left some behind.
pub fn begin(connection: &Connection, key: &Key, entry: &Entry) -> rusqlite::Result<()> {
    let sql = "DELETE FROM evidence WHERE problem = ? AND kind = ?";
    connection.prepare_cached(sql)?.execute((&key.problem, key.kind.name()))?;
    if entry.evidence.is_empty() {
        Ok(())
    } else {
        put(connection, key, entry.count, &entry.evidence)
    }
}

/// Replaces what `value` rests on.
pub fn put(
    connection: &Connection,
    key: &Key,
    value: u128,
    evidence: &Evidence,
) -> rusqlite::Result<()> {
    let kind = key.kind.name();
    let value = value.to_string();
    let attempts = evidence.to_bytes();
    let checksum = checksum(&[kind.as_bytes(), &key.problem, value.as_bytes(), &attempts]);
    let sql =
        "REPLACE INTO evidence (kind, problem, count, attempts, checksum) VALUES (?, ?, ?, ?, ?)";
    connection
        .prepare_cached(sql)?
        .execute((kind, &key.problem, value, attempts, checksum))
        .map(drop)
}

pub fn get(connection: &Connection, key: &Key, value: u128) -> rusqlite::Result<StoredEvidence> {
    let mut statement = connection.prepare_cached(
        "SELECT kind, problem, count, attempts, checksum FROM evidence
         WHERE problem = ? AND kind = ? AND count = ?",
    )?;
    let wanted = (&key.problem, key.kind.name(), value.to_string());
    Ok(match statement.query_row(wanted, |row| Ok(evidence_of(row))).optional()? {
        None => StoredEvidence::Absent,
        Some(None) => StoredEvidence::Damaged,
        Some(Some(evidence)) => StoredEvidence::Sound(evidence),
    })
}

/// Shows `visit` each sound row: a problem, a value that it was given, and what that rests on.
pub fn scan(
    connection: &Connection,
    mut visit: impl FnMut(&Key, u128, Evidence) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    let mut statement =
        connection.prepare("SELECT kind, problem, count, attempts, checksum FROM evidence")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        if let Some(evidence) = evidence_of(row)
            && let Some(key) = key_of(row)
            && let Some(value) = value_of(row)
        {
            visit(&key, value, evidence)?;
        }
    }
    Ok(())
}

/// The ids of the rows that fail their checksums.
pub fn damaged(connection: &Connection) -> rusqlite::Result<Vec<i64>> {
    let mut statement =
        connection.prepare("SELECT kind, problem, count, attempts, checksum, id FROM evidence")?;
    let mut rows = statement.query([])?;
    let mut ids = Vec::new();
    while let Some(row) = rows.next()? {
        if evidence_of(row).is_none() {
            ids.push(row.get(5)?);
        }
    }
    Ok(ids)
}

fn key_of(row: &Row) -> Option<Key> {
    let kind = Kind::named(row.get_ref(0).ok()?.as_str().ok()?)?;
    Some(Key { kind, problem: row.get(1).ok()?, seed: 0 })
}

fn value_of(row: &Row) -> Option<u128> {
    row.get_ref(2).ok()?.as_str().ok()?.parse().ok()
}

/// Reads a row that begins with `kind, problem, count, attempts, checksum`. None if it is damaged.
fn evidence_of(row: &Row) -> Option<Evidence> {
    let bytes = |column| row.get_ref(column).ok()?.as_bytes().ok();
    let attempts = bytes(3)?;
    let stored_checksum: Checksum = row.get(4).ok()?;
    let is_sound = checksum(&[bytes(0)?, bytes(1)?, bytes(2)?, attempts]) == stored_checksum;
    is_sound.then(|| Evidence::from_bytes(attempts))
}
