//! Weighs a second count of a problem against the stored one, and works out the evidence to keep.
//!
//! `Standing::after` is the conflict rule itself. This module gives it what earlier counts rest on.
//! A count whose runs left no records needs no row of evidence, and nor does one by an index, whose
//! method tells what it rests on. Any other value without a row rests on `Evidence::unknown`, since
//! version 0.1.0 kept none.

use rusqlite::Connection;

use super::evidence::{self, StoredEvidence};
use crate::server::values::{Entry, Evidence, Key, Standing};
use crate::solver::Index;

/// What a second count makes of the stored one.
pub struct Weighed {
    pub standing: Standing,
    /// The rows of evidence to write, in this order, if the count is stored.
    pub rows: Vec<EvidenceRow>,
}

/// What one value of the problem rests on.
pub struct EvidenceRow {
    pub value: u128,
    pub evidence: Evidence,
}

/// Weighs `recount` against the `stored` count. It writes nothing.
pub fn weigh(
    connection: &Connection,
    key: &Key,
    stored: Entry,
    mut recount: Entry,
) -> rusqlite::Result<Weighed> {
    if recount.evidence.is_empty() {
        recount.evidence = implied_by_method(&recount);
    }
    let value = recount.count;
    let new = recount.evidence.clone();
    // The values that the stored result names: its rival, if it has one, and its count.
    let claimed = Vec::from_iter(stored.rival.into_iter().chain([stored.count]));
    let unrecorded = unrecorded_value(&stored);
    let implied = implied_by_method(&stored);
    let without_a_row =
        |value| if unrecorded == Some(value) { implied.clone() } else { Evidence::unknown() };

    let mut rows = Vec::new();
    let earlier = match evidence::get(connection, key, value)? {
        StoredEvidence::Sound(earlier) => Some(earlier),
        // Nobody can say any more which runs were counted, so the new ones may have been.
        StoredEvidence::Damaged => {
            let all = new.union(&Evidence::unknown());
            rows.push(EvidenceRow { value, evidence: all.clone() });
            Some(all)
        }
        StoredEvidence::Absent => claimed.contains(&value).then(|| without_a_row(value)),
    };
    let standing = Standing::after(stored, recount, earlier.as_ref());

    if standing.is_repeat {
        // Runs with ids take the place of those without, so that the next count can be told from
        // them.
        if let Some(earlier) = earlier
            && !earlier.is_named()
            && new.is_named()
        {
            rows = vec![EvidenceRow { value, evidence: earlier.named().union(&new) }];
        }
        return Ok(Weighed { standing, rows });
    }

    // A value that loses its place in the result must still be known if it comes again.
    for other in claimed {
        if other != value
            && matches!(evidence::get(connection, key, other)?, StoredEvidence::Absent)
        {
            rows.push(EvidenceRow { value: other, evidence: without_a_row(other) });
        }
    }
    if earlier.is_none() || !new.is_empty() {
        rows.push(EvidenceRow { value, evidence: new.union(&earlier.unwrap_or_default()) });
    }
    Ok(Weighed { standing, rows })
}

/// What a count rests on if its runs left no records.
fn implied_by_method(count: &Entry) -> Evidence {
    if count.provenance.method == Index::METHOD {
        Evidence::of_index()
    } else {
        Evidence::default()
    }
}

/// The stored count, if having no row of evidence would mean that its runs left no records. That
/// does not follow for a count that was imported, or that version 0.1.0 made.
fn unrecorded_value(stored: &Entry) -> Option<u128> {
    let source = &stored.provenance;
    (!source.imported && source.program_version != "0.1.0").then_some(stored.count)
}
