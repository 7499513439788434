//! One weighted count within a plan, and the method that it is for.

use super::work::Tiling;
use super::work::halves::Halves;
use super::work::search::Subtrees;

/// The method that a plan is to use, where the board allows it. The later, the more advanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    Cheapest,
    Search,
    Halves,
    /// Only plans of version 2 or later count by colours.
    Colours,
}

/// The number of solutions of one board, times a weight. A plan is a sum of these.
pub struct Term {
    pub weight: i128,
    /// The CPU time of all its units, to within a factor of ten or so.
    pub rough_seconds: f64,
    pub method: Method,
}

/// The method of a term, with the work that it is to count.
pub enum Method {
    Colours(Box<dyn Tiling>),
    /// The join of halves, where each tile of shards is a unit.
    Halves(Box<Halves>),
    /// The search, where each subtree is a shard and a unit.
    Search(Box<Subtrees>),
}

impl Term {
    /// The choice that asks for the method of this term.
    pub fn choice(&self) -> Choice {
        match &self.method {
            Method::Colours(_) => Choice::Colours,
            Method::Halves(_) => Choice::Halves,
            Method::Search(_) => Choice::Search,
        }
    }

    /// The bytes with which one of its units runs at full speed.
    pub fn memory_wanted(&self) -> usize {
        let free_rows = match &self.method {
            Method::Colours(tiling) => tiling.grid().free_rows().count_ones() as usize,
            Method::Halves(halves) => halves.free_rows(),
            Method::Search(_) => return 0,
        };
        // More than this gained nothing on the empty boards of n = 18 to 24.
        usize::try_from(16u64 << 20 << free_rows.saturating_sub(20)).unwrap_or(usize::MAX)
    }

    pub fn units(&self) -> usize {
        match &self.method {
            Method::Colours(tiling) => tiling.units(),
            Method::Halves(halves) => halves.shards.tile_count(),
            Method::Search(subtrees) => subtrees.paths.len(),
        }
    }
}
