//! `nqueens part` and `nqueens merge`, which spread a count over machines that share only files.

use std::path::PathBuf;

use crate::cli::failure::Failure;
use crate::cli::flags::counting::CountKind;
use crate::cli::flags::options::{ServerOptions, SolverOptions};
use crate::cli::input::problems::OneProblem;
use crate::cli::output;
use crate::cli::output::progress::metered;
use crate::cli::process::signals;
use crate::server::engine::Engine;
use crate::server::jobs;
use crate::server::options::Options;
use crate::server::values::{Error, Reason, Standing, requested_version};
use crate::solver::Tally;

#[derive(clap::Args)]
#[command(after_help = "\
Run it once for each index from 0 to K - 1, anywhere and in any order, with the same problem, --unique
and plan version. Run again, it goes on from its file, in that file's version. It opens no cache.

Example:
  for i in 0 1 2; do nqueens part 17 --index $i --of 3 --out q17.$i.part; done
  nqueens merge q17.*.part")]
pub struct Part {
    #[command(flatten)]
    problem: OneProblem,
    /// Which part to compute, from 0 to K - 1
    #[arg(long, value_name = "I")]
    index: u32,
    /// How many parts there are
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    of: u32,
    /// The part's file, which is also its checkpoint
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    kind: CountKind,
    #[command(flatten)]
    solver: SolverOptions,
}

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

impl Part {
    pub async fn run(self) -> Result<(), Failure> {
        let index = self.index;
        let of = self.of;
        let posed = self.problem.read()?;
        let part = jobs::Part {
            problem: posed.problem,
            tally: Tally::unique_if(self.kind.unique || posed.unique),
            double_check: self.kind.double_check,
            plan_version: requested_version(self.kind.plan_version.unwrap_or_default())?,
            index,
            of,
            file: self.out.clone(),
        };
        // A part opens no cache, so it needs no path for one.
        let options = self.solver.applied_to(Options::new(PathBuf::new()))?;
        let stop = signals::stop_request()?;
        let outcome = metered(|progress| jobs::run_part(&options, part, progress, stop)).await;
        let file = self.out.display();
        if outcome.as_ref().is_err_and(|error| error.reason == Reason::ShuttingDown) {
            return Err(Failure::Fatal(format!(
                "interrupted; the same command goes on from {file}"
            )));
        }
        outcome?;
        output::note(format!("part {index} of {of} is complete in {file}"));
        Ok(())
    }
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

fn failure_of_merge(error: Error) -> Failure {
    let advice = "`nqueens audit` looks for a wrong unit. For a fresh count, run every part again \
                  into new files, or start a job, or run `nqueens count` with --recompute";
    match error.reason {
        Reason::CheckFailed => Failure::Wrong(error.to_string()),
        Reason::CacheConflict => error.advising(advice).into(),
        _ => error.into(),
    }
}
