//! The records that counts keep in the cache, so that they can go on after a stop.

use std::sync::Arc;
use std::time::Duration;

use super::compute::Compute;
use super::count_attempt::CountRun;
use super::routes::Routes;
use crate::server::store::Store;
use crate::server::values::{Caller, CheckpointId, CountQuery, Entry, Error, PlannedCount, Saved};
use crate::solver::{Plan, PlanVersion};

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

    /// A run of every unit that the checkpoint lacks.
    pub async fn resume(&self, id: &CheckpointId, count: &PlannedCount) -> Result<CountRun, Error> {
        self.compute.computations.inc();
        let routes = Routes::new(self.compute.solver, &count.plan, count.query.double_check);
        let id = id.clone();
        let units = count.plan.units();
        let finished = self.compute.units.clone();
        let resume = move |store: &Store| {
            let saved = store.load_checkpoint(&id).inspect_err(|it| tracing::error!("{it}"));
            Ok(CountRun::resume(routes, 0..units, saved.unwrap_or_default(), finished))
        };
        let run = self.store.blocking(resume).await?;
        self.compute.resumed_units.inc_by(run.ledger.units().into());
        Ok(run)
    }

    /// A direct count goes on even if its checkpoint cannot be written.
    pub async fn save(&self, id: &CheckpointId, saved: Saved) {
        if let Err(error) = self.store.extend_checkpoint(id.clone(), saved).await {
            tracing::error!("a checkpoint was not stored: {error}");
        }
    }

    /// The count of a complete run. If its sum is impossible the checkpoint goes, so that the next
    /// try starts clean.
    pub async fn total(
        &self,
        id: &CheckpointId,
        run: &CountRun,
        plan: &Plan,
    ) -> Result<Entry, Error> {
        let count = run.ledger.total(plan);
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
        // A checkpoint is known by its plan's id, so finding it takes planning. Most calls can
        // skip that. A cache that cannot be read has no checkpoints.
        if query.plan_version.is_some() || !self.store.has_direct_checkpoints().unwrap_or(false) {
            return Ok(query.plan_version.unwrap_or(PlanVersion::NEWEST));
        }
        let store = self.store.clone();
        let query = query.clone();
        let choose = move || {
            let is_begun = |count: &PlannedCount| store.has_checkpoint(&count.direct_checkpoint());
            let begun =
                PlannedCount::in_each_version(&query).find(|it| is_begun(it).unwrap_or(false));
            begun.map_or(PlanVersion::NEWEST, |count| count.version())
        };
        self.compute.briefly(caller, choose).await
    }
}
