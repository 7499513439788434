//! Estimates a count with a confidence interval, in two ways that share no code but the statistics.
//!
//! A `survey` counts a random sample of a plan's `shards` exactly, and so also tells how long the
//! whole count would take. A `population` of partial boards needs no plan, and reaches larger
//! boards.

pub mod population;
pub mod shards;
pub mod statistics;
mod survey;

pub use survey::{Estimate, Survey};
