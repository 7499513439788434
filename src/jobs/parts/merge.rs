//! Sums part files into a count.

use std::path::PathBuf;

use super::split::{Split, read_split};
use crate::answers::Cache;
use crate::runs::Ledger;
use crate::values::{Entry, Error, Key, Reason, Standing};

/// Stores the total in the cache.
pub async fn merge(cache: &Cache, files: Vec<PathBuf>) -> Result<Standing, Error> {
    let (key, count) = tokio::task::spawn_blocking(move || sum(&files)).await??;
    cache.store(&key, count, None).await
}

fn sum(files: &[PathBuf]) -> Result<(Key, Entry), Error> {
    match read_split(files) {
        Ok(Split { planned, records, faults, .. }) if faults.is_empty() => {
            Ok((planned.query.key, Ledger::from_iter(&records).total(&planned.plan)?))
        }
        Ok(Split { faults, .. }) | Err(faults) => {
            let faults = faults.join("\n");
            Err(Reason::InvalidPart.because(format!("the parts cannot be merged:\n{faults}")))
        }
    }
}
