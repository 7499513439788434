//! The memory that a join of halves works in, and how a budget is shared out.

use super::join::Scratch;
use super::quarter::Placements;
use super::sieve::SignatureList;

/// The tables of one side's two quarters, by half.
pub type SideTables = [Placements; 2];

/// The memory of one thread. It is kept from unit to unit.
#[derive(Default)]
pub struct Workspace {
    /// The tables of the left set in hand.
    pub left: SideTables,
    /// The tables of several right sets of a tile.
    pub rights: Vec<SideTables>,
    /// Holds every other step while a table is listed.
    pub spare: Placements,
    pub join: JoinRoom,
}

/// The memory for joining the two halves of a shard.
#[derive(Default)]
pub struct JoinRoom {
    /// The placements of each half.
    pub lists: [SignatureList; 2],
    pub scratch: Scratch,
}

/// The most signatures in one table, and in one half's list.
#[derive(Clone, Copy)]
pub struct SizeLimits {
    pub table: usize,
    pub list: usize,
}

impl SizeLimits {
    /// Up to seven tables get a third of `memory`. The rest is for two lists, and for the cuts,
    /// which touch about one and a half times as much again.
    pub fn within(memory: usize) -> Self {
        let signatures = memory / size_of::<u64>();
        Self { table: (signatures / 21).min(1 << 30), list: (signatures / 8).min(1 << 31) }
    }
}
