//! `nqueens merge`: adds up the files of a count's parts, and stores the total in the cache.

use std::path::PathBuf;

use crate::cli::failure::Failure;
use crate::cli::flags::options::ServerOptions;
use crate::cli::output;
use crate::server::engine::Engine;
use crate::server::jobs;
use crate::server::values::{Error, Reason, Standing};

#[derive(clap::Args)]
#[command(after_help = "\
It prints the count, or names every part that is missing, unfinished, damaged or of another count.
A part that is given twice counts once. If the total fails its congruences or is far from an independent
estimate, it is not stored or printed, and the exit status is 3.")]
pub struct Merge {
    /// The files that `part` or `job export` wrote
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: ServerOptions,
}

impl Merge {
    pub async fn run(self) -> Result<(), Failure> {
        let engine = Engine::open(&self.options.resolve()?)?;
        let merged = jobs::merge(&engine.cache, &engine.compute, self.files).await;
        engine.close().await;
        let jobs::Merged { standing: Standing { entry, is_repeat, .. }, is_estimated } =
            merged.map_err(failure_of_merge)?;
        if !is_estimated {
            output::note("note: an independent estimate has no opinion of this total");
        }
        if is_repeat {
            output::note(
                "note: some of these runs may have been counted before, so they confirm nothing",
            );
        }
        output::print(entry.count)
    }
}

/// Gives a wrong total its exit status, and a conflict with the cache its advice.
fn failure_of_merge(error: Error) -> Failure {
    let advice = "`nqueens audit` looks for a wrong unit. For a fresh count, run every part again \
                  into new files, or start a job, or run `nqueens count` with --recompute";
    match error.reason {
        Reason::CheckFailed => Failure::Wrong(error.to_string()),
        Reason::CacheConflict => error.advising(advice).into(),
        _ => error.into(),
    }
}
