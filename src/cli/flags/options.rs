//! The options of a server, whether it is `serve` or runs inside another command.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args};

use super::parsers::{duration, shown, size};
use crate::cli::failure::Failure;
use crate::cli::output::note;
use crate::server::cluster::Settings;
use crate::server::options::Options;
use crate::server::store;
use crate::solver::Kernel;

const HEADING: &str = "Server options";

/// How to compute.
#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct SolverOptions {
    /// Compute threads [default: one for each core]
    #[arg(long, global = true, env = "NQUEENS_THREADS", value_name = "N")]
    threads: Option<usize>,
    /// The instructions to compute with [default: the best that this CPU has]
    #[arg(long, global = true, env = "NQUEENS_KERNEL", value_name = "avx512|avx2|portable")]
    kernel: Option<Kernel>,
    /// Memory for the solver, over all threads; answers do not depend on it
    #[arg(long, global = true, env = "NQUEENS_MEMORY", value_name = "SIZE", value_parser = size)]
    #[arg(default_value = ByteSize(Options::default_memory()).to_string())]
    memory: u64,
    /// How often a long count saves its finished units
    #[arg(long, global = true, env = "NQUEENS_CHECKPOINT_INTERVAL", value_name = "TIME")]
    #[arg(value_parser = duration, default_value = shown(Options::DEFAULT_CHECKPOINT_INTERVAL))]
    checkpoint_interval: Duration,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct ServerOptions {
    /// The SQLite file of results [default: nqueens/cache.db in your data folder]
    #[arg(long, global = true, env = "NQUEENS_CACHE", value_name = "FILE")]
    cache: Option<PathBuf>,
    /// Past this size, the results that are cheapest to compute again are evicted
    #[arg(long, global = true, env = "NQUEENS_MAX_CACHE_SIZE", value_name = "SIZE")]
    #[arg(value_parser = size, default_value = ByteSize(Options::DEFAULT_MAX_CACHE_SIZE).to_string())]
    max_cache_size: u64,
    #[command(flatten)]
    solver: SolverOptions,
    /// The largest empty board that is counted without a job
    #[arg(long, global = true, env = "NQUEENS_MAX_DIRECT_N", value_name = "N")]
    #[arg(default_value_t = Options::DEFAULT_MAX_DIRECT_N)]
    max_direct_n: u32,
    /// The longest that a call may compute without a job
    #[arg(long, global = true, env = "NQUEENS_MAX_CALL_TIME", value_name = "TIME")]
    #[arg(value_parser = duration, default_value = shown(Options::DEFAULT_MAX_CALL_TIME))]
    max_call_time: Duration,
}

impl SolverOptions {
    /// The options of a command that computes by itself. It opens no cache, so it needs no path.
    pub fn resolve_without_cache(&self) -> Result<Options, Failure> {
        self.applied_to(Options::new(PathBuf::new()))
    }

    fn applied_to(&self, options: Options) -> Result<Options, Failure> {
        let Self { threads, kernel, memory, checkpoint_interval } = *self;
        let computes_jobs = threads != Some(0);
        if !computes_jobs && options.broker.is_none() {
            let message = "--threads is 0, but must be at least 1 unless `serve` has --nats";
            return Err(Failure::BadInput(message.to_owned()));
        }
        let threads = match threads {
            // A server that leaves its jobs to workers still needs a thread for direct calls.
            Some(threads) => NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN),
            None => options.threads,
        };
        Ok(Options { threads, computes_jobs, kernel, memory, checkpoint_interval, ..options })
    }
}

impl ServerOptions {
    /// The options of a server that has no broker.
    pub fn resolve(&self) -> Result<Options, Failure> {
        self.resolve_with(None)
    }

    pub fn resolve_with(&self, broker: Option<Settings>) -> Result<Options, Failure> {
        self.applied_to(Options { broker, ..Options::new(self.cache(true)?) })
    }

    /// The options of a server that leaves the cache as it is.
    pub fn resolve_to_read(&self) -> Result<Options, Failure> {
        self.applied_to(Options { only_reads_cache: true, ..Options::new(self.cache(false)?) })
    }

    /// The path of the cache. With `may_migrate`, earlier default caches move to the default path.
    fn cache(&self, may_migrate: bool) -> Result<PathBuf, Failure> {
        if self.cache.as_ref().is_some_and(|path| path.as_os_str() == ":memory:") {
            let message = "--cache is :memory:, but a cache is always a file; name a temporary one";
            return Err(Failure::BadInput(message.to_owned()));
        }
        self.cache.clone().or_else(|| store::default_path(may_migrate)).ok_or_else(|| {
            Failure::other("there is no home folder to keep the cache in; give --cache FILE")
        })
    }

    fn applied_to(&self, options: Options) -> Result<Options, Failure> {
        let Self { max_cache_size, max_direct_n, max_call_time, .. } = *self;
        let options = self.solver.applied_to(options)?;
        Ok(Options { max_cache_size, max_direct_n, max_call_time, ..options })
    }
}

/// Warns if the user typed a server option for a command that calls another server.
pub fn warn_of_unused(cli: &clap::Command, matches: &ArgMatches) {
    let Some((name, matches)) = matches.subcommand() else { return };
    let Ok(Some(server)) = matches.try_get_one::<String>("server") else { return };
    let arguments = cli.find_subcommand(name).into_iter().flat_map(clap::Command::get_arguments);
    for argument in arguments.filter(|argument| argument.get_help_heading() == Some(HEADING)) {
        let source = matches.value_source(argument.get_id().as_str());
        if source == Some(ValueSource::CommandLine) && !server.is_empty() {
            let flag = argument.get_long().unwrap_or_default();
            note(format!("warning: --{flag} has no effect, since the server at {server} answers"));
        }
    }
}
