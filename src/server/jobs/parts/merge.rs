//! Sums part files into a count.

use std::path::PathBuf;

use super::split::{Split, read_split};
use crate::server::answers::Cache;
use crate::server::runs::{Compute, Ledger, checked_total};
use crate::server::values::{Caller, Error, PlannedCount, Reason, Standing};

pub struct Merged {
    pub standing: Standing,
    /// Whether an independent estimate had an opinion of the total.
    pub is_estimated: bool,
}

/// Checks the total, and stores it in the cache.
pub async fn merge(cache: &Cache, compute: &Compute, files: Vec<PathBuf>) -> Result<Merged, Error> {
    let (planned, ledger) = tokio::task::spawn_blocking(move || sum(&files)).await??;
    let share = compute.pool.share(&Caller::local());
    let (count, is_estimated) = checked_total(compute.solver, &share, &planned, &ledger).await?;
    Ok(Merged { standing: cache.store(&planned.query.key, count, None).await?, is_estimated })
}

fn sum(files: &[PathBuf]) -> Result<(PlannedCount, Ledger), Error> {
    match read_split(files) {
        Ok(Split { planned, records, faults, .. }) if faults.is_empty() => {
            let ledger = Ledger::of(&planned.plan, &records);
            Ok((planned, ledger))
        }
        Ok(Split { faults, .. }) | Err(faults) => {
            let faults = faults.join("\n");
            Err(Reason::InvalidPart.because(format!("the parts cannot be merged:\n{faults}")))
        }
    }
}
