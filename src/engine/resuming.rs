//! Picks the plan version for a request that names none: that of the work which it would resume,
//! or else the newest. Where several versions have work, the newest of them wins.

use std::sync::Arc;

use super::planned::PlannedCount;
use super::{Client, CountQuery, Engine, Error};
use crate::pool::{Load, Turn};
use crate::solver::PlanVersion;

impl Engine {
    pub(super) async fn version_for_call(
        self: &Arc<Self>,
        client: Client,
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
        let (engine, query) = (self.clone(), query.clone());
        let choose = move |_: &Turn| {
            let begun = PlannedCount::in_each_version(&query).find(|it| engine.has_checkpoint(it));
            begun.map_or(PlanVersion::NEWEST, |planned| planned.version())
        };
        Ok(self.pool.share(client).spawn(Load::Light, choose).await?)
    }

    /// A job that exists comes before a direct call's checkpoint, which a new job takes over.
    pub(super) async fn plan_for_job(
        self: &Arc<Self>,
        client: Client,
        query: CountQuery,
    ) -> Result<PlannedCount, Error> {
        let engine = self.clone();
        let choose = move |_: &Turn| {
            if let Some(version) = query.plan_version {
                return Ok(PlannedCount::new(query, version));
            }
            let plans = Vec::from_iter(PlannedCount::in_each_version(&query));
            for planned in &plans {
                if engine.store.job(&planned.job_id())?.is_some() {
                    return Ok(planned.clone());
                }
            }
            Ok(plans.iter().find(|it| engine.has_checkpoint(it)).unwrap_or(&plans[0]).clone())
        };
        self.pool.share(client).spawn(Load::Light, choose).await?
    }

    fn has_checkpoint(&self, planned: &PlannedCount) -> bool {
        self.store.has_checkpoint(&planned.direct_ledger()).unwrap_or(false)
    }
}
