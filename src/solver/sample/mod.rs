//! Exactly uniform solutions: draw a shard in proportion to its count, and then a solution of it.
//! In a count by colours, a segment plays the part of a shard.
//!
//! A board goes by colours wherever they count it soonest, whatever the size of the sample. Other
//! boards use the search, or the join without its transposition.
//!
//! `weights` counts the shards, `draws` groups the draws by shard, and `shard` makes those of a
//! group.

pub mod draws;
mod halves;
mod pairs;
mod search;
mod shard;
mod weights;

pub use weights::{Sampler, Weights};
