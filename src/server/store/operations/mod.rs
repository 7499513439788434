//! What callers ask of a `Store`, with a file for each subject.

mod adopt;
mod backup;
mod check;
mod checkpoints;
mod contents;
mod import;
mod jobs;
mod results;

pub use adopt::Adopted;
pub use check::Check;
pub use contents::CacheContents;
pub use import::Imported;
