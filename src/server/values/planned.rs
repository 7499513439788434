//! A count with its plan. Direct calls, jobs, parts and workers all get theirs here.

use std::sync::Arc;

use super::{CheckpointId, CountQuery, Error, Reason, checksum, digest};
use crate::solver::{Plan, PlanVersion};

/// A query, its plan, and the id that names them.
#[derive(Clone)]
pub struct PlannedCount {
    pub query: CountQuery,
    pub plan: Arc<Plan>,
    /// Names the numbering of units, so that records never pass from one to another.
    pub id: Vec<u8>,
}

impl PlannedCount {
    /// Plans the count. That can take milliseconds, so keep it off the async threads.
    pub fn new(query: CountQuery, version: PlanVersion) -> Self {
        let plan = Arc::new(Plan::new(&query.matrix, query.tally, version));
        // Stored checkpoints, jobs and tasks bear this digest, so its fields never change.
        let fields: [&[u8]; 6] = [
            query.key.kind.name().as_bytes(),
            &query.key.problem,
            &version.number().to_le_bytes(),
            plan.method().as_bytes(),
            &plan.units().to_le_bytes(),
            &[query.double_check.into()],
        ];
        let id = digest(&fields)[..16].to_vec();
        Self { query, plan, id }
    }

    /// The count in each version, the newest first.
    pub fn in_each_version(query: &CountQuery) -> impl Iterator<Item = Self> {
        PlanVersion::ALL.into_iter().rev().map(|version| Self::new(query.clone(), version))
    }

    pub fn version(&self) -> PlanVersion {
        self.plan.version()
    }

    /// The id of a job for this count. Equal counts get the same one.
    pub fn job_id(&self) -> String {
        hex::encode(checksum(&[&self.id]))
    }

    /// Names the checkpoint that direct calls keep for it.
    pub fn direct_checkpoint(&self) -> CheckpointId {
        CheckpointId { job: String::new(), plan: self.id.clone() }
    }
}

/// The plan version that a request names. None if it gives 0, which leaves the choice open.
pub fn requested_version(number: u32) -> Result<Option<PlanVersion>, Error> {
    let version = PlanVersion::from_number(number);
    if version.is_some() || number == 0 {
        return Ok(version);
    }
    let oldest = PlanVersion::ALL[0];
    let newest = PlanVersion::NEWEST;
    let message = format!("plan_version is {number}, but must be from {oldest} to {newest}");
    Err(Reason::InvalidField.because(message).in_field("plan_version"))
}
