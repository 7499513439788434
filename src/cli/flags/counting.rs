//! The flags that several commands share, about how to read a problem, what to count and how.

use std::num::NonZeroU32;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::connection::Channel;
use crate::cli::connection::release::Release;
use crate::cli::failure::Failure;
use crate::notation::batch::{Columns, Renamed};
use crate::notation::{Conventions, Mark, Symbols};
use crate::server::grpc::proto::CacheMode;

const READING: &str = "What the input leaves open";

#[derive(clap::Args)]
pub struct Reading {
    /// Where numeric rows and columns start, when the format does not say
    #[arg(long, value_name = "0|1", help_heading = READING, hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(["0", "1"]).map(|base| u8::from(base == "1")))]
    base: Option<u8>,
    /// What the lines of two numbers under a size are
    #[arg(long, value_name = "queens|blocked", help_heading = READING, hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(["queens", "blocked"]))]
    pairs: Option<String>,
    /// A grid's symbols, where they are not the usual ones, as in 'open=*,blocked=.' or queen=X
    #[arg(long, value_name = "MEANINGS", help_heading = READING)]
    symbols: Option<Symbols>,
}

impl Reading {
    pub fn conventions(&self) -> Conventions {
        let mark = |name: &String| if name == "queens" { Mark::Queen } else { Mark::Blocked };
        let pairs = self.pairs.as_ref().map(mark);
        let symbols = self.symbols.clone();
        Conventions {
            base: self.base,
            pairs,
            symbols: symbols.unwrap_or_default(),
            ..Conventions::default()
        }
    }
}

/// For the commands that read a batch.
#[derive(clap::Args)]
pub struct ColumnFlags {
    /// Read a column under one of our names, as in 'Board Size=n' or obstacles=blocked
    #[arg(long, value_name = "THEIRS=OURS")]
    column: Vec<Renamed>,
    /// Pass a column through unread, though it looks like a constraint
    #[arg(long, value_name = "THEIRS")]
    keep: Vec<String>,
}

impl ColumnFlags {
    pub fn columns(&self) -> Columns {
        Columns { renamed: self.column.clone(), kept: self.keep.clone(), ..Columns::default() }
    }
}

/// What is counted, and how carefully.
#[derive(clap::Args)]
pub struct CountKind {
    /// Count solutions that are rotations or reflections of each other as one
    #[arg(long)]
    pub unique: bool,
    /// Compute everything twice by different routes, and small pieces by plain backtracking
    #[arg(long)]
    pub double_check: bool,
    /// Count with this version of the plan. Version 1 gives a second count by another algorithm
    /// [default: the newest, or that of the work being resumed]
    #[arg(long, value_name = "V", value_parser = plan_version)]
    pub plan_version: Option<u32>,
}

impl CountKind {
    pub async fn check_server(&self, channel: &Channel) -> Result<(), Failure> {
        Release::V0_2.require_for(channel, &[("--plan-version", self.plan_version.is_some())]).await
    }
}

/// Which versions there are is for the server to say, since it may be newer than this program.
pub fn plan_version(text: &str) -> Result<u32, &'static str> {
    text.parse().map(NonZeroU32::get).map_err(|_| "expected a whole number from 1")
}

#[derive(clap::Args)]
pub struct CacheUse {
    /// Compute again what the cache has, and fail if the two disagree
    #[arg(long)]
    recompute: bool,
    /// Compute nothing, and fail where the cache has no answer
    #[arg(long, conflicts_with = "recompute")]
    cached_only: bool,
}

impl CacheUse {
    pub fn mode(&self) -> CacheMode {
        match (self.recompute, self.cached_only) {
            (true, _) => CacheMode::Recompute,
            (_, true) => CacheMode::Only,
            _ => CacheMode::Unspecified,
        }
    }
}
