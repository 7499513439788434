//! Where an attempt at a count gets the records of its pending units.

use std::sync::Arc;

use super::routes::Routes;
use super::sweep::Sweep;
use crate::server::pool::Share;
use crate::server::values::{Error, UnitRecord};

/// A record that a source has for the ledger or the checkpoint.
pub enum Finding {
    /// The first record of its unit.
    New(UnitRecord),
    /// A run that contradicts a summed unit. It is saved, so that a crash does not hide the
    /// dispute.
    Rival(UnitRecord),
    /// The record that settles a dispute over a unit that was summed as `replaces`.
    Correction { record: UnitRecord, replaces: i128 },
}

/// Whoever computes an attempt's units: this machine's threads, or a cluster.
pub trait Source {
    /// Some more findings, or None once every unit is settled. Safe to cancel.
    fn next(&mut self) -> impl Future<Output = Result<Option<Vec<Finding>>, Error>> + Send;

    /// What to do once the findings so far are on disk.
    fn once_saved(&mut self) -> Box<dyn FnOnce() + Send> {
        Box::new(|| ())
    }
}

/// The threads of this machine as a source. They settle each unit before they give its record.
pub(super) struct Threads(Sweep<Result<UnitRecord, Error>>);

impl Threads {
    pub fn new(share: &Share, routes: Arc<Routes>, units: Arc<[u32]>) -> Self {
        let load = routes.load();
        let range = 0..units.len() as u64;
        Self(Sweep::new(share, load, range, move |index, pace| {
            routes.settle(units[index as usize], pace)
        }))
    }
}

impl Source for Threads {
    async fn next(&mut self) -> Result<Option<Vec<Finding>>, Error> {
        let Some(results) = self.0.next().await? else { return Ok(None) };
        let mut findings = Vec::with_capacity(results.len());
        for (_, record) in results {
            findings.push(Finding::New(record?));
        }
        Ok(Some(findings))
    }
}
