//! The command line: a gRPC client like any other. `serve` starts the server, and `worker`, `part`,
//! `status`, `merge`, `audit` and `bench` work without one. docs/cli.md is its manual.
//!
//! `commands` has one module for each command. The other modules are what the commands share:
//!
//! - `arguments` adjusts clap's help and errors, and `flags` has groups of flags.
//! - `input` reads problems and files, `connection` reaches a server, and `output` prints.
//! - `pipeline` feeds the rows of a batch to a server, and `keep_going` works through a list.
//! - `failure` has the errors and exit statuses, `logging` the log, and `process` the signals.

mod arguments;
mod commands;
mod connection;
mod failure;
mod flags;
mod input;
mod keep_going;
mod logging;
mod output;
mod pipeline;
mod process;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::arguments::{help, shell, slips};
use self::commands::{
    audit, batch, bench, cache, call, check, completions, count, estimate, find, generate, heatmap,
    job, merge, part, sample, serve, solve, status, worker,
};
use self::failure::Failure;
use self::flags::options;

/// Bounds tokio's blocking threads, since each may hold a connection to the cache, with its file
/// descriptors and its memory.
const MAX_BLOCKING_THREADS: usize = 64;

const EXAMPLES: &str = "\
Examples:
  nqueens count 8                       92
  nqueens solve 8 --queen b4,d5         the boards that complete a position
  nqueens find puzzle.txt               one solution of a problem in a file
  nqueens count 4..12 --unique          a count for each size, up to symmetry
  nqueens check boards.txt --all        which boards are wrong, repeated or missing
  nqueens batch problems.csv > out.csv  a count for each row
  nqueens serve                         the same over gRPC

Exit status: 0 for an answer (\"no solution\" is one), 2 for bad input, 3 if a board, a unit or a
total is found wrong, 1 for any other failure.";

/// Counts, lists and finds solutions of the n-queens problem
#[derive(Parser)]
#[command(name = "nqueens", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How to write the log; NQUEENS_LOG sets its level, such as debug or warn
    #[arg(long, global = true, env = "NQUEENS_LOG_FORMAT", value_name = "FORMAT")]
    #[arg(default_value = "text", help_heading = "Log")]
    log_format: logging::Format,
}

#[derive(Subcommand)]
enum Command {
    /// Count the solutions exactly
    Count(count::Count),
    /// List the solutions, in lexicographic order
    Solve(solve::Solve),
    /// Find one solution, for n up to 1,000,000
    Find(find::Find),
    /// Judge a file of boards, or mark a batch of answers
    Check(check::Check),
    /// Make puzzles that have exactly one solution
    Generate(generate::Generate),
    /// Draw solutions uniformly at random
    Sample(sample::Sample),
    /// Show how many solutions have a queen on each square
    Heatmap(heatmap::Heatmap),
    /// Estimate a count and the time it would take, for n up to 200
    Estimate(estimate::Estimate),
    /// Count every row of a CSV or JSON Lines file
    Batch(batch::Batch),
    /// Run the gRPC server
    Serve(serve::Serve),
    /// Compute for the jobs of servers that share a NATS broker
    Worker(worker::Worker),
    /// Manage long counts that a server runs and resumes by itself
    Job(job::Job),
    /// See who is using a server, and stop them
    Call(call::Call),
    /// Inspect the cache, back it up, or carry it to another machine
    Cache(cache::Cache),
    /// Compute one part of a count into a file, with no server
    Part(part::Part),
    /// Say how far the files of some parts have come, and which parts are still needed
    Status(status::Status),
    /// Add up the files of all parts, and store the count in the cache
    Merge(merge::Merge),
    /// Check the files of a count, and recompute a sample of their units
    Audit(audit::Audit),
    /// Time the solver on a fixed workload
    Bench(bench::Bench),
    /// Print a shell's completion script
    Completions(completions::Completions),
}

impl Command {
    async fn run(self) -> Result<(), Failure> {
        match self {
            Self::Count(command) => command.run().await.map_err(Failure::with_checkpoint_advice),
            Self::Solve(command) => command.run().await,
            Self::Find(command) => command.run().await,
            Self::Check(command) => command.run().await,
            Self::Generate(command) => command.run().await,
            Self::Sample(command) => command.run().await,
            Self::Heatmap(command) => command.run().await,
            Self::Estimate(command) => command.run().await,
            Self::Batch(command) => command.run().await.map_err(Failure::with_checkpoint_advice),
            Self::Serve(command) => command.run().await,
            Self::Worker(command) => command.run().await,
            Self::Job(command) => command.run().await,
            Self::Call(command) => command.run().await,
            Self::Audit(command) => command.run().await,
            Self::Cache(command) => command.run().await,
            Self::Part(command) => command.run().await,
            Self::Status(command) => command.run(),
            Self::Merge(command) => command.run().await,
            Self::Bench(command) => command.run(),
            Self::Completions(command) => command.run(Cli::command()),
        }
    }
}

/// Runs the command that the process's arguments name, and returns its exit status.
///
/// It is the whole program: it starts its own runtime and log, so call it once, from `main`.
pub fn run() -> ExitCode {
    let Cli { command, log_format } = parse_arguments();
    let is_server = matches!(command, Command::Serve(_) | Command::Worker(_));
    logging::start(log_format, is_server);
    let outcome = run_on_runtime(command);
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) if is_server && log_format == logging::Format::Json => {
            failure.report_to(|message| tracing::error!("{message}")).into()
        }
        Err(failure) => output::report(failure).into(),
    }
}

/// Reads the process's arguments. It exits if they are wrong, or if they ask for help.
fn parse_arguments() -> Cli {
    // On Windows, this does the shell's work of expanding `*.part`.
    let words = Vec::from_iter(wild::args_os());
    let wants_short_help = words.get(1).is_none_or(|first| first == "-h");
    let program = help::arranged(shell::as_users_mean_them(Cli::command()), wants_short_help);
    let matches = program
        .try_get_matches_from(&words)
        .unwrap_or_else(|error| slips::with_tip(error, &Cli::command(), &words).exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    options::warn_of_unused(&Cli::command(), &matches);
    cli
}

fn run_on_runtime(command: Command) -> Result<(), Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .max_blocking_threads(MAX_BLOCKING_THREADS)
        .build()
        .map_err(Failure::other)?;
    let outcome = runtime.block_on(command.run());
    // All that matters is saved by now, and a blocked read must not hold up the exit.
    runtime.shutdown_background();
    outcome
}
