//! Estimates a count and its cost from a sample of shards. Nothing here touches the cache.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::limits::CallLimits;
use crate::board::Matrix;
use crate::runs::{Compute, End, Sweep, load_of};
use crate::solver::{Estimate, Kernel, Plan, PlanVersion, Survey, Tally};
use crate::values::{Caller, Error};

/// Bounds the memory of the measurements.
const MAX_SAMPLE: u64 = 1_000_000;

/// How much to measure.
#[derive(Clone, Copy, Debug)]
pub enum Effort {
    Default,
    Shards(u64),
    Time(Duration),
}

impl Effort {
    /// Fewer measurements give no interval.
    pub const MIN_SHARDS: u64 = 2;
}

pub struct Estimated {
    pub estimate: Estimate,
    pub shards: u64,
    pub kernel: Kernel,
}

pub struct Estimates {
    compute: Compute,
    limits: CallLimits,
}

impl Estimates {
    pub fn new(compute: &Compute, limits: &CallLimits) -> Self {
        Self { compute: compute.clone(), limits: limits.clone() }
    }

    pub async fn estimate(
        &self,
        caller: &Caller,
        matrix: Matrix,
        version: PlanVersion,
        seed: u64,
        effort: Effort,
    ) -> Result<Estimated, Error> {
        let _permit = self.limits.queue.take(caller.client)?;
        self.limits.in_time(self.survey(caller, matrix, version, seed, effort)).await
    }

    async fn survey(
        &self,
        caller: &Caller,
        matrix: Matrix,
        version: PlanVersion,
        seed: u64,
        effort: Effort,
    ) -> Result<Estimated, Error> {
        // A budget that ends with the call's time would leave none for the answer.
        let most_time = self.limits.max_time.mul_f64(0.9);
        let (size, budget) = match effort {
            Effort::Default => (Survey::DEFAULT_SIZE, most_time.min(Duration::from_secs(60))),
            Effort::Shards(size) => (size, Duration::MAX),
            Effort::Time(budget) => (MAX_SAMPLE, budget.min(most_time)),
        };
        let (began, share, solver) =
            (Instant::now(), self.compute.pool.share(caller), self.compute.solver);
        let plan =
            self.compute.briefly(caller, move || Plan::new(&matrix, Tally::All, version)).await?;
        let (load, seconds) = (load_of(&plan), plan.rough_seconds());
        let survey = Arc::new(Survey::new(plan, seed));
        let shards = survey.shards();
        let size = size.min(shards).min(MAX_SAMPLE);
        let least = if budget == Duration::MAX { size } else { size.min(Effort::MIN_SHARDS) };
        self.limits.admit(seconds * least as f64 / shards.max(1) as f64)?;

        let (end, measured) = (End::at(size), survey.clone());
        let mut sweep = Sweep::until(&share, load, 0, end.clone(), move |index, pace| {
            solver.measure(&measured, index, pace)
        });
        let mut results = BTreeMap::new();
        let mut out_of_time =
            std::pin::pin!(tokio::time::sleep(budget.saturating_sub(began.elapsed())));
        let mut is_in_time = true;
        loop {
            tokio::select! {
                more = sweep.next() => match more? {
                    Some(more) => results.extend(more),
                    None => break,
                },
                () = &mut out_of_time, if is_in_time => {
                    is_in_time = false;
                    end.lower_to(least);
                }
            }
        }
        // Shards after a gap would favour the quick ones, and so bias the estimate.
        let unbroken = (0..).map_while(|index| results.remove(&index)).collect::<Vec<_>>();
        Ok(Estimated { estimate: survey.estimate(&unbroken), shards, kernel: solver.kernel() })
    }
}
