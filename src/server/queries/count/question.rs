//! A count as the cache and the flights know it.

use crate::server::answers::{Answered, Question};
use crate::server::values::{
    CacheMode, Count, CountQuery, Entry, Error, Key, PlannedCount, Progress,
};
use crate::solver::PlanVersion;

/// What a caller who asked for a count gets.
pub type CountAnswer = Result<Answered<Count>, Error>;

/// What calls must have in common, beside their key, to share a flight.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CountVariant {
    pub double_check: bool,
    pub version: PlanVersion,
    pub takes_index: bool,
}

impl Question for CountQuery {
    type Answer = Count;
    type Update = Progress;
    type Variant = CountVariant;
    const STOPS_BY_ITSELF: bool = true;

    fn key(&self) -> &Key {
        &self.key
    }

    /// A caller who names a plan version gets only a count by the method that this version uses.
    fn is_served_by(&self, stored: &Entry) -> bool {
        let provenance = &stored.provenance;
        let method_of = |version| PlannedCount::new(self.clone(), version).plan.method();
        self.cache_mode != CacheMode::Recompute
            && (provenance.double_checked || !self.double_check)
            && self.plan_version.is_none_or(|version| method_of(version) == provenance.method)
    }

    fn answer(&self, entry: Entry) -> Result<Count, Error> {
        entry.into_count()
    }

    /// Finding the method of a named version takes planning.
    fn is_slow_to_look_up(&self) -> bool {
        self.plan_version.is_some()
    }
}
