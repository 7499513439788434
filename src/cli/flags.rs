//! The flags that several commands share, about what to count and how.

use std::num::NonZeroU32;

use crate::grpc::proto::CacheMode;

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
