//! The SQL of each table.

pub mod checkpoints;
pub mod eviction;
pub mod evidence;
pub mod jobs;
pub mod merge;
pub mod pages;
pub mod results;
pub mod uses;
