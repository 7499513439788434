//! The SQL of each table, as functions of a connection. The caller decides the transaction.
//!
//! Every row has a checksum. A row that fails it is called damaged, and is never used.

pub mod checkpoints;
pub mod eviction;
pub mod evidence;
pub mod jobs;
pub mod merge;
mod pages;
pub mod results;
pub mod uses;
pub mod weighing;
