//! A count's way from its checkpoint to the cache, whether a call, a job or a merge made it.

use std::sync::Arc;

use super::planned::PlannedCount;
use super::units::{Routes, Run};
use super::{Counted, Engine, Error};
use crate::solver::Plan;
use crate::store::{Entry, Key, LedgerId, Provenance};

impl Engine {
    /// A run of every unit that the checkpoint lacks.
    pub(super) async fn resume(
        self: &Arc<Self>,
        ledger: &LedgerId,
        planned: &PlannedCount,
    ) -> Result<Run, Error> {
        self.counters.computations.add(1);
        let (ledger, plan) = (ledger.clone(), planned.plan.clone());
        let double_check = planned.query.double_check;
        self.blocking(move |engine| {
            let records = engine.store.load_checkpoint(&ledger).unwrap_or_else(|error| {
                tracing::error!("{error}");
                Vec::new()
            });
            let (units, routes) = (0..plan.units(), Routes::new(engine.solver, plan, double_check));
            Run::resume(routes, units, records, engine.counters.units.clone())
        })
        .await
    }

    /// The count of a complete run. If its sum is impossible the checkpoint goes, so that the next
    /// try starts clean.
    pub(super) async fn total(
        &self,
        run: &Run,
        plan: &Plan,
        ledger: &LedgerId,
    ) -> Result<Entry, Error> {
        let count = run.ledger.total(plan);
        if let Err(error) = &count {
            tracing::error!("{error}");
            self.store.delete_checkpoint(ledger.clone()).await?;
        }
        count
    }

    /// Stores a count that has just been computed, or compares it with the one that is there.
    pub(super) async fn record_count(
        &self,
        key: Key,
        count: Entry,
        superseded: Option<LedgerId>,
    ) -> Result<Counted, Error> {
        let mut answers = self.record_counts(vec![(key, count)], superseded).await;
        answers.pop().expect("there is an answer for each count")
    }

    /// Like `record_count`, for a sum of records that outlive it, as those of jobs and parts do.
    /// Summing the same records again is no further count, so it confirms and settles nothing.
    pub(super) async fn record_sum(&self, key: Key, count: Entry) -> Result<Counted, Error> {
        // No two computations take the same time to the microsecond.
        let is_repeat = |stored: &Entry| {
            stored.count == count.count
                && stored.provenance.method == count.provenance.method
                && stored.provenance.cpu_microseconds == count.provenance.cpu_microseconds
        };
        match self.look_up(&key) {
            Some(stored) if is_repeat(&stored) || stored.rival == Some(count.count) => {
                Counted::of(stored, true)
            }
            _ => self.record_count(key, count, None).await,
        }
    }

    /// A cache that cannot be written costs the callers nothing.
    pub(super) async fn record_counts(
        &self,
        counts: Vec<(Key, Entry)>,
        superseded: Option<LedgerId>,
    ) -> Vec<Result<Counted, Error>> {
        let entries = match self.store.record_counts(counts.clone(), superseded).await {
            Ok(entries) => entries,
            Err(error) => {
                tracing::error!("a result was not stored: {error}");
                let compared = |(key, count)| match self.look_up(&key) {
                    Some(stored) => stored.reconciled(count),
                    None => count,
                };
                counts.iter().cloned().map(compared).collect()
            }
        };
        let answer = |(stored, (_, count))| Counted::of(as_computed(stored, count), false);
        let answers = entries.into_iter().zip(counts).map(answer);
        answers.map(|answer| answer.inspect_err(|error| tracing::error!("{error}"))).collect()
    }
}

/// The cache keeps the provenance of a problem's first count. The caller of a second count by
/// another method is told of that one, and of how many others agree with it.
fn as_computed(stored: Entry, computed: Entry) -> Entry {
    if stored.provenance.method == computed.provenance.method {
        return stored;
    }
    let confirmations = stored.provenance.confirmations;
    Entry { provenance: Provenance { confirmations, ..computed.provenance }, ..stored }
}
