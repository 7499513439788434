//! A request for a count.

use std::hash::{Hash, Hasher};

use super::{Key, Kind};
use crate::board::Matrix;
use crate::solver::{Index, PlanVersion, Tally};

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
#[derive(Clone, Debug, PartialEq, Eq)]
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

/// Queries of one problem are few, so its bytes are enough, and quicker to hash than the rest.
impl Hash for CountQuery {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.problem.hash(state);
    }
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

    /// The size of the index that may answer it, if any may. A caller who names a plan version, or
    /// wants the count checked or done again, gets fresh runs of a plan.
    pub fn size_of_index(&self) -> Option<usize> {
        let wants_plan = self.plan_version.is_some()
            || self.double_check
            || self.cache_mode == CacheMode::Recompute;
        (!wants_plan && Index::suits(&self.matrix)).then(|| self.matrix.n())
    }

    /// For a unique count, the count of all solutions on the same terms, which is most of its work.
    /// None for any other count.
    pub fn of_all(&self) -> Option<Self> {
        let key = Key { kind: Kind::Count, ..self.key.clone() };
        (self.tally == Tally::Unique).then(|| Self { tally: Tally::All, key, ..self.clone() })
    }
}
