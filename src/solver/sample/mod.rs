//! Exactly uniform solutions: draw a shard in proportion to its count, and then a solution of it.
//! In a count by colours, a segment plays the part of a shard.
//!
//! A board that takes seconds to count goes by colours. Smaller ones use the search, or the join
//! without its transposition, whose draws cost less.
//!
//! `weights` counts the shards, `draws` groups the draws by shard, and `shard` draws from one.

pub mod draws;
mod halves;
mod pairs;
mod search;
mod shard;
mod weights;

pub use weights::{Sampler, Weights};
