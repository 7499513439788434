//! A request for a count.

use super::{Key, Kind};
use crate::board::Matrix;
use crate::solver::{PlanVersion, Tally};

/// How a call uses the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CacheMode {
    /// Compute only what the cache lacks.
    Use,
    /// Compute again, and compare with the cache.
    Recompute,
    /// Never compute.
    Only,
}

/// What to count, and on what terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CountQuery {
    /// The problem's canonical form.
    pub matrix: Matrix,
    pub tally: Tally,
    pub key: Key,
    pub cache_mode: CacheMode,
    pub double_check: bool,
    /// None stands for the newest version, or for that of the work being resumed.
    pub plan_version: Option<PlanVersion>,
}

impl CountQuery {
    /// A query that uses the cache, does not double-check, and takes any plan version.
    pub fn new(matrix: &Matrix, tally: Tally) -> Self {
        let matrix = matrix.canonical();
        let kind = if tally == Tally::Unique { Kind::UniqueCount } else { Kind::Count };
        let key = Key { kind, problem: matrix.to_bytes(), seed: 0 };
        let cache_mode = CacheMode::Use;
        Self { matrix, tally, key, cache_mode, double_check: false, plan_version: None }
    }

    /// For a unique count, the count of all solutions on the same terms, which is most of its work.
    /// None for any other count.
    pub fn of_all(&self) -> Option<Self> {
        let key = Key { kind: Kind::Count, ..self.key.clone() };
        (self.tally == Tally::Unique).then(|| Self { tally: Tally::All, key, ..self.clone() })
    }
}
