//! Adds all that one cache holds to another.

use rusqlite::{Connection, params_from_iter};

use super::error::Fault;
use super::results;

/// The first column of each is a row number, which the copy gets afresh.
const TABLES: [&str; 4] = ["jobs", "checkpoints", "results", "evidence"];

/// Gives the number of rows added. `if_corrupt` decides whether to go on with the other tables.
pub fn add_rows(
    from: &Connection,
    to: &Connection,
    if_corrupt: fn(String) -> Result<(), Fault>,
) -> Result<usize, Fault> {
    let mut rows = 0;
    // After a failure SQLite may have ended the transaction, so nothing more is tried.
    let disputes = std::iter::once_with(|| results::carry_disputes(from, to));
    let copies = TABLES.into_iter().map(|table| copy(table, from, to, &mut rows));
    for outcome in disputes.chain(copies) {
        match outcome.map_err(Fault::from) {
            Err(Fault::Corrupt(cause)) => if_corrupt(cause)?,
            outcome => outcome?,
        }
    }
    Ok(rows)
}

/// Where both have a row for one question or job, that of `to` stays.
fn copy(
    table: &str,
    from: &Connection,
    to: &Connection,
    added: &mut usize,
) -> rusqlite::Result<()> {
    let mut select = from.prepare(&format!("SELECT * FROM {table}"))?;
    let (columns, names) =
        (select.column_count(), Vec::from_iter(select.column_names().skip(1)).join(", "));
    let marks = vec!["?"; columns - 1].join(", ");
    let mut insert =
        to.prepare(&format!("INSERT OR IGNORE INTO {table} ({names}) VALUES ({marks})"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let values = (1..columns).map(|column| row.get_ref_unwrap(column));
        *added += insert.execute(params_from_iter(values))?;
    }
    Ok(())
}
