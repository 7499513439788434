//! A count split among machines that share nothing but files.

mod audit;
mod journal;
mod merge;
mod split;
mod status;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use self::journal::{Journal, version_begun};
use crate::board::Problem;
use crate::server::files::part::Header;
use crate::server::options::Options;
use crate::server::runs::{CountRun, Routes};
use crate::server::values::{Caller, CountQuery, Error, PlannedCount, Progress, Reason};
use crate::solver::{PlanVersion, Tally};
pub use audit::{Audit, CONFIDENCE, Recomputed, Selection, audit};
pub use merge::{Merged, merge};
pub use status::{Status, status};

/// Share `index` of a count's units, when they are dealt into `of` shares.
pub struct Part {
    pub problem: Problem,
    pub tally: Tally,
    pub double_check: bool,
    /// None for that of the file, or the newest if there is no file yet.
    pub plan_version: Option<PlanVersion>,
    pub index: u32,
    pub of: u32,
    pub file: PathBuf,
}

/// Computes what the part's file lacks. It does not open the cache, since parts often run on a
/// network file system. After `stop` it saves its work and fails with `Reason::ShuttingDown`.
pub async fn run_part(
    options: &Options,
    part: Part,
    progress: watch::Sender<Progress>,
    stop: impl Future<Output = ()>,
) -> Result<(), Error> {
    let Part { problem, tally, double_check, plan_version, index, of, file } = part;
    if index >= of {
        let message = format!("--index is {index}, but must be from 0 to {}", of.saturating_sub(1));
        return Err(Reason::InvalidOption.because(message));
    }
    let query = CountQuery { double_check, ..CountQuery::new(&problem.countable()?, tally) };
    let solver = options.solver()?;
    let pool = options.pool();
    let version = plan_version.or_else(|| version_begun(&file)).unwrap_or(PlanVersion::NEWEST);
    let PlannedCount { query, plan, .. } = PlannedCount::new(query, version);
    let header = Header::new(&query, version.number(), plan.units(), index, of);
    let units = header.own_units();
    let (journal, saved) = Journal::open(file, header)?;
    let journal = Arc::new(Mutex::new(journal));

    let routes = Routes::new(solver, &plan, double_check);
    let mut run = CountRun::resume(routes, units, saved, Default::default());
    let save = |saved, _| {
        let journal = journal.clone();
        async move {
            tokio::task::spawn_blocking(move || {
                journal.lock().expect("nothing panics under the lock").append(&saved)
            })
            .await?
        }
    };
    let threads = &mut run.on_threads(&pool.share(&Caller::local()));
    run.complete(threads, options.checkpoint_interval, save, &progress, stop).await?;
    journal.lock().expect("nothing panics under the lock").finish()
}
