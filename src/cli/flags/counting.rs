//! The flags that say what to count, how carefully, and how to use the cache.

use super::parsers::plan_version;
use crate::server::grpc::proto::CacheMode;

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
        if self.recompute {
            CacheMode::Recompute
        } else if self.cached_only {
            CacheMode::Only
        } else {
            CacheMode::Unspecified
        }
    }
}
