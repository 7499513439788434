//! The records that counts keep in the cache, so that they can go on after a stop.

use std::sync::Arc;
use std::time::Duration;

use super::compute::Compute;
use super::count_attempt::CountAttempt;
use super::routes::Routes;
use crate::server::store::Store;
use crate::server::values::{Caller, CheckpointId, CountQuery, Entry, Error, PlannedCount, Saved};
use crate::solver::{Plan, PlanVersion};

/// Loads, saves and drops the checkpoints of a server's counts.
#[derive(Clone)]
pub struct Checkpoints {
    store: Arc<Store>,
    compute: Compute,
    /// How often a running count saves its records.
    pub interval: Duration,
}

impl Checkpoints {
    pub fn new(store: &Arc<Store>, compute: &Compute, interval: Duration) -> Self {
        Self { store: store.clone(), compute: compute.clone(), interval }
    }

    /// An attempt at every unit that the checkpoint lacks. A checkpoint that cannot be read counts
    /// as empty.
    pub async fn resume(
        &self,
        id: &CheckpointId,
        count: &PlannedCount,
    ) -> Result<CountAttempt, Error> {
        self.compute.computations.inc();
        let routes = Routes::new(self.compute.solver, &count.plan, count.query.double_check);
        let id = id.clone();
        let units = count.plan.units();
        let finished = self.compute.units.clone();
        let resume = move |store: &Store| {
            let saved = store.load_checkpoint(&id).inspect_err(|it| tracing::error!("{it}"));
            Ok(CountAttempt::resume(routes, 0..units, saved.unwrap_or_default(), finished))
        };
        let attempt = self.store.blocking(resume).await?;
        self.compute.resumed_units.inc_by(attempt.ledger.units().into());
        Ok(attempt)
    }

    /// Adds to a direct count's checkpoint. The count goes on even if that cannot be written.
    pub async fn save(&self, id: &CheckpointId, saved: Saved) {
        if let Err(error) = self.store.extend_checkpoint(id.clone(), saved).await {
            tracing::error!("a checkpoint was not stored: {error}");
        }
    }

    /// The count of a complete attempt. If its sum is impossible the checkpoint goes, so that the
    /// next attempt starts clean.
    pub async fn total(
        &self,
        id: &CheckpointId,
        attempt: &CountAttempt,
        plan: &Plan,
    ) -> Result<Entry, Error> {
        let count = attempt.ledger.total(plan);
        if let Err(error) = &count {
            tracing::error!("{error}");
            self.store.delete_checkpoint(id.clone()).await?;
        }
        count
    }

    /// The version that `query` names, or else the newest in which a direct call has left a
    /// checkpoint, or else the newest.
    pub async fn version_for(
        &self,
        caller: &Caller,
        query: &CountQuery,
    ) -> Result<PlanVersion, Error> {
        if let Some(version) = query.plan_version {
            return Ok(version);
        }
        // A checkpoint is known by its plan's id, so finding it takes planning. Most calls can
        // skip that. A cache that cannot be read has no checkpoints.
        if !self.store.has_direct_checkpoints().unwrap_or(false) {
            return Ok(PlanVersion::NEWEST);
        }
        let store = self.store.clone();
        let query = query.clone();
        let choose = move || {
            for count in PlannedCount::in_each_version(&query) {
                if store.has_checkpoint(&count.direct_checkpoint()).unwrap_or(false) {
                    return count.version();
                }
            }
            PlanVersion::NEWEST
        };
        self.compute.briefly(caller, choose).await
    }
}
