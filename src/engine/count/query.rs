//! A request for a count, and its answer.

use crate::board::Matrix;
use crate::engine::{CacheMode, Error, Reason};
use crate::solver::Tally;
use crate::store::{Entry, Key, Kind, Provenance};

#[derive(Clone, Debug)]
pub struct CountQuery {
    /// In canonical form.
    pub(in crate::engine) matrix: Matrix,
    pub(in crate::engine) tally: Tally,
    pub(in crate::engine) key: Key,
    pub cache_mode: CacheMode,
    pub double_check: bool,
}

#[derive(Clone, Debug)]
pub struct Counted {
    pub count: u128,
    pub cached: bool,
    pub provenance: Provenance,
}

impl CountQuery {
    /// Uses the cache, and does not double-check.
    pub fn new(matrix: &Matrix, tally: Tally) -> Self {
        let matrix = matrix.canonical();
        let kind = if tally == Tally::Unique { Kind::UniqueCount } else { Kind::Count };
        let key = Key { kind, problem: matrix.to_bytes(), seed: 0 };
        Self { matrix, tally, key, cache_mode: CacheMode::Use, double_check: false }
    }

    pub fn with(self, cache_mode: CacheMode, double_check: bool) -> Self {
        Self { cache_mode, double_check, ..self }
    }

    /// The answer that `stored` gives to this query, or None if it must be computed.
    pub(super) fn answer_from(&self, stored: Option<Entry>) -> Option<Result<Counted, Error>> {
        let serves = |entry: &Entry| entry.provenance.double_checked || !self.double_check;
        let entry = stored.filter(|entry| self.cache_mode != CacheMode::Recompute && serves(entry));
        entry.map(|entry| Counted::of(entry, true))
    }
}

impl Counted {
    /// Fails for an entry that is in conflict.
    pub(in crate::engine) fn of(entry: Entry, cached: bool) -> Result<Self, Error> {
        let Entry { count, rival, provenance, .. } = entry;
        match rival {
            None => Ok(Self { count, cached, provenance }),
            Some(rival) => Err(Reason::CacheConflict.because(format!(
                "two counts of this problem disagree: {count} and {rival}. A further count \
                 settles it: use CACHE_MODE_RECOMPUTE, or --recompute"
            ))),
        }
    }
}
