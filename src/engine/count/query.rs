//! A request for a count, and its answer.

use crate::board::Matrix;
use crate::engine::planned::PlannedCount;
use crate::engine::{CacheMode, Error, Reason};
use crate::solver::{PlanVersion, Tally};
use crate::store::{Entry, Key, Kind, Provenance};

#[derive(Clone, Debug)]
pub struct CountQuery {
    /// In canonical form.
    pub(in crate::engine) matrix: Matrix,
    pub(in crate::engine) tally: Tally,
    pub(in crate::engine) key: Key,
    pub cache_mode: CacheMode,
    pub double_check: bool,
    /// None for the newest, or that of the work being resumed.
    pub plan_version: Option<PlanVersion>,
}

#[derive(Clone, Debug)]
pub struct Counted {
    pub count: u128,
    pub cached: bool,
    pub provenance: Provenance,
}

impl CountQuery {
    /// Uses the cache, does not double-check, and takes any plan version.
    pub fn new(matrix: &Matrix, tally: Tally) -> Self {
        let matrix = matrix.canonical();
        let kind = if tally == Tally::Unique { Kind::UniqueCount } else { Kind::Count };
        let key = Key { kind, problem: matrix.to_bytes(), seed: 0 };
        Self {
            matrix,
            tally,
            key,
            cache_mode: CacheMode::Use,
            double_check: false,
            plan_version: None,
        }
    }

    pub fn with(self, cache_mode: CacheMode, double_check: bool) -> Self {
        Self { cache_mode, double_check, ..self }
    }

    pub fn in_version(self, plan_version: Option<PlanVersion>) -> Self {
        Self { plan_version, ..self }
    }

    /// The answer that `stored` gives to this query, or None if it must be computed. With a plan
    /// version it plans the count, so then keep it off the async threads.
    pub(super) fn answer_from(&self, stored: Option<Entry>) -> Option<Result<Counted, Error>> {
        let entry = stored.filter(|entry| self.is_served_by(&entry.provenance));
        entry.map(|entry| Counted::of(entry, true))
    }

    /// Whoever names a version wants its algorithm's word, and not another's.
    fn is_served_by(&self, source: &Provenance) -> bool {
        let method_of = |version| PlannedCount::new(self.clone(), version).plan.method();
        self.cache_mode != CacheMode::Recompute
            && (source.double_checked || !self.double_check)
            && self.plan_version.is_none_or(|version| method_of(version) == source.method)
    }

    /// Whether, after a miss, it takes a count that another caller has stored meanwhile.
    pub(super) fn takes_late_hit(&self) -> bool {
        self.cache_mode != CacheMode::Recompute && self.plan_version.is_none()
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
