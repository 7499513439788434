//! Sums part files into a count.

use std::path::PathBuf;

use super::split::{Split, read_split};
use crate::server::answers::Cache;
use crate::server::runs::{CheckedTotal, Compute, Ledger, checked_total};
use crate::server::values::{Caller, Error, PlannedCount, Reason, Standing};

/// The outcome of a merge.
pub struct Merged {
    /// What the cache holds of the count now.
    pub standing: Standing,
    /// Whether an independent estimate had an opinion of the total.
    pub is_estimated: bool,
}

/// Sums `files`, checks the total, and stores it in the cache.
pub async fn merge(cache: &Cache, compute: &Compute, files: Vec<PathBuf>) -> Result<Merged, Error> {
    let Summed { planned, ledger } = tokio::task::spawn_blocking(move || sum(&files)).await??;
    let share = compute.pool.share(&Caller::local());
    let CheckedTotal { entry, is_estimated } =
        checked_total(compute.solver, &share, &planned, &ledger).await?;
    let standing = cache.store(&planned.query.key, entry, None).await?;
    Ok(Merged { standing, is_estimated })
}

/// A count, and the ledger of all its units.
struct Summed {
    planned: PlannedCount,
    ledger: Ledger,
}

/// Sums the records of `files`. It fails if they have any fault.
fn sum(files: &[PathBuf]) -> Result<Summed, Error> {
    match read_split(files) {
        Ok(Split { planned, records, faults, .. }) if faults.is_empty() => {
            let ledger = Ledger::of(&planned.plan, &records);
            Ok(Summed { planned, ledger })
        }
        Ok(Split { faults, .. }) | Err(faults) => {
            let faults = faults.join("\n");
            Err(Reason::InvalidPart.because(format!("the parts cannot be merged:\n{faults}")))
        }
    }
}
