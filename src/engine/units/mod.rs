//! A count is a sum over numbered units. Direct calls, jobs and parts all run theirs here, and
//! differ only in which units they take and where they keep the records.

mod ledger;
mod progress;
mod routes;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::stream::FuturesUnordered;
use futures::{StreamExt, TryStreamExt};
use tokio::sync::watch;

pub use self::ledger::{Ledger, keep_distinct};
pub use self::progress::Progress;
pub use self::routes::Routes;
use super::Error;
use super::sweep::Sweep;
use crate::pool::Share;
use crate::solver::{PLAN_VERSION, Plan};
use crate::store::{self, Key, UnitRecord};

/// Names a count's numbering of units, so that records never pass from one to another.
pub fn plan_id(key: &Key, plan: &Plan, double_check: bool) -> Vec<u8> {
    let fields: [&[u8]; 6] = [
        key.kind.name().as_bytes(),
        &key.problem,
        &PLAN_VERSION.to_le_bytes(),
        plan.method().as_bytes(),
        &plan.units().to_le_bytes(),
        &[double_check.into()],
    ];
    store::digest(&fields)[..16].to_vec()
}

/// One sitting of a count: from the records that exist until the end, or until it is stopped.
pub struct Run {
    /// Every finished unit, saved or not.
    pub ledger: Ledger,
    /// Finished units that have not been handed to `save`.
    pub unsaved: Vec<UnitRecord>,
    routes: Arc<Routes>,
    pending: Arc<[u32]>,
    done_before: u32,
    began: Instant,
}

impl Run {
    /// A run of those of `units` that `records` lack. `records` are of those units alone.
    pub fn resume(
        routes: Routes,
        units: impl Iterator<Item = u32>,
        mut records: Vec<UnitRecord>,
    ) -> Self {
        for unit in keep_distinct(&mut records) {
            tracing::error!(unit, "the records of a unit disagree, so it will be computed again");
        }
        let is_pending = |unit: &u32| records.binary_search_by_key(unit, |it| it.unit).is_err();
        Self {
            ledger: records.iter().collect(),
            unsaved: Vec::new(),
            routes: Arc::new(routes),
            pending: units.filter(is_pending).collect(),
            done_before: records.len() as u32,
            began: Instant::now(),
        }
    }

    pub fn progress(&self) -> Progress {
        let done_now = self.ledger.units() - self.done_before;
        Progress {
            done: self.ledger.units(),
            total: self.done_before + self.pending.len() as u32,
            units_per_second: f64::from(done_now) / self.began.elapsed().as_secs_f64().max(1e-6),
        }
    }

    /// Runs the pending units, and every `interval` hands the new records to `save` while the work
    /// goes on. However it ends, the records since the last `save` are left in `unsaved`.
    pub async fn complete<Saved: Future<Output = Result<(), Error>>>(
        &mut self,
        share: &Share,
        interval: Duration,
        save: impl Fn(Vec<UnitRecord>, Progress) -> Saved,
        progress: &watch::Sender<Progress>,
        stop: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        let (routes, pending) = (self.routes.clone(), self.pending.clone());
        let (load, range) = (routes.load(), 0..pending.len() as u64);
        let mut sweep = Sweep::new(share, load, range, move |index, leash| {
            routes.run(pending[index as usize], leash)
        });
        let mut saving = FuturesUnordered::new();
        let work = async {
            let mut due = std::pin::pin!(tokio::time::sleep(interval));
            loop {
                progress.send_replace(self.progress());
                tokio::select! {
                    results = sweep.next() => {
                        let Some(results) = results? else { return Ok(()) };
                        for (_, record) in results {
                            let record = record?;
                            self.ledger.add(&record);
                            self.unsaved.push(record);
                        }
                    }
                    () = &mut due, if saving.is_empty() && !self.unsaved.is_empty() => {
                        saving.push(save(std::mem::take(&mut self.unsaved), self.progress()));
                        due.set(tokio::time::sleep(interval));
                    }
                    Some(saved) = saving.next() => saved?,
                }
            }
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            () = stop => Err(Error::shutting_down()),
        };
        drop(sweep);
        saving.try_collect::<()>().await?;
        outcome
    }
}
