//! The numbers that a rehearsal adds up in place of counts.

use std::num::Wrapping;

use crate::solver::runtime::random::Random;

pub type Hash = Wrapping<u64>;

/// The hash of a set of lines. It is odd, so that no product is 0.
pub fn hash(set: u32) -> Hash {
    Wrapping(Random::new(0, set.into()).word() | 1)
}
