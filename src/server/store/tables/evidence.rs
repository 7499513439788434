//! The `evidence` table: the attempts whose runs have been counted for each value of a problem.
//!
//! A count whose runs left no records needs no row. Any other value without one rests on `Evidence::unknown`:
//! version 0.1.0 kept none.

use rusqlite::{Connection, OptionalExtension, Row};

use crate::server::values::{Checksum, Entry, Evidence, Key, Kind, Standing, checksum};

/// What `recount` makes of the `stored` count, and the rows that would say so.
pub fn weigh(
    connection: &Connection,
    key: &Key,
    stored: Entry,
    recount: Entry,
) -> rusqlite::Result<(Standing, Vec<(u128, Evidence)>)> {
    let value = recount.count;
    let new = recount.evidence.clone();
    let claimed = Vec::from_iter(stored.rival.into_iter().chain([stored.count]));
    let source = &stored.provenance;
    let mut rows = Vec::new();
    let unrecorded =
        (!source.imported && source.program_version != "0.1.0").then_some(stored.count);
    let without_a_row =
        |value| if unrecorded == Some(value) { Evidence::default() } else { Evidence::unknown() };
    let earlier = match get(connection, key, value)? {
        Some(Some(earlier)) => Some(earlier),
        // Nobody can say any more which runs were counted, so these may have been.
        Some(None) => {
            let all = new.joined(&Evidence::unknown());
            rows.push((value, all.clone()));
            Some(all)
        }
        None => claimed.contains(&value).then(|| without_a_row(value)),
    };
    let standing = Standing::after(stored, recount, earlier.as_ref());
    if standing.is_repeat {
        // Runs with ids take the place of those without, so that the next count can be told from them.
        if let Some(earlier) = earlier.filter(|earlier| !earlier.is_named() && new.is_named()) {
            rows = vec![(value, earlier.named().joined(&new))];
        }
        return Ok((standing, rows));
    }
    // A value that loses its place in the result must still be known if it comes again.
    for &other in claimed.iter().filter(|&&other| other != value) {
        if get(connection, key, other)?.is_none() {
            rows.push((other, without_a_row(other)));
        }
    }
    if earlier.is_none() || !new.is_empty() {
        rows.push((value, new.joined(&earlier.unwrap_or_default())));
    }
    Ok((standing, rows))
}

/// Gives a problem's first count its evidence. A damaged result may have left some behind.
pub fn begin(connection: &Connection, key: &Key, entry: &Entry) -> rusqlite::Result<()> {
    let sql = "DELETE FROM evidence WHERE problem = ? AND kind = ?";
    connection.prepare_cached(sql)?.execute((&key.problem, key.kind.name()))?;
    if entry.evidence.is_empty() {
        Ok(())
    } else {
        put(connection, key, entry.count, &entry.evidence)
    }
}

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

/// The outer None is for a value without a row, and the inner one for a damaged row.
pub fn get(
    connection: &Connection,
    key: &Key,
    value: u128,
) -> rusqlite::Result<Option<Option<Evidence>>> {
    let mut statement = connection.prepare_cached(
        "SELECT kind, problem, count, attempts, checksum FROM evidence
         WHERE problem = ? AND kind = ? AND count = ?",
    )?;
    let wanted = (&key.problem, key.kind.name(), value.to_string());
    statement.query_row(wanted, |row| Ok(evidence_of(row))).optional()
}

/// Shows `visit` each sound row: a problem, a value that it was given, and what that rests on.
pub fn scan(
    connection: &Connection,
    mut visit: impl FnMut(&Key, u128, Evidence) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    let content = |row: &Row| {
        let evidence = evidence_of(row)?;
        let kind = Kind::named(row.get_ref(0).ok()?.as_str().ok()?)?;
        let value = row.get_ref(2).ok()?.as_str().ok()?.parse().ok()?;
        Some((Key { kind, problem: row.get(1).ok()?, seed: 0 }, value, evidence))
    };
    let mut statement =
        connection.prepare("SELECT kind, problem, count, attempts, checksum FROM evidence")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        if let Some((key, value, evidence)) = content(row) {
            visit(&key, value, evidence)?;
        }
    }
    Ok(())
}

/// The ids of the rows that fail their checksums.
pub fn damaged(connection: &Connection) -> rusqlite::Result<Vec<i64>> {
    let mut statement =
        connection.prepare("SELECT kind, problem, count, attempts, checksum, id FROM evidence")?;
    let id_if_damaged = |row: &Row| evidence_of(row).is_none().then(|| row.get(5)).transpose();
    statement.query_map([], id_if_damaged)?.filter_map(Result::transpose).collect()
}

fn evidence_of(row: &Row) -> Option<Evidence> {
    let bytes = |column| row.get_ref(column).ok()?.as_bytes().ok();
    let fields = [bytes(0)?, bytes(1)?, bytes(2)?, bytes(3)?];
    (checksum(&fields) == row.get::<_, Checksum>(4).ok()?).then(|| Evidence::from_bytes(fields[3]))
}
