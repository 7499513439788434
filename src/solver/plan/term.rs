//! One weighted count within a plan, and the method that it is for.

use super::work::Tiling;
use super::work::search::subtrees::Subtrees;
use crate::solver::count::halves::Halves;

/// The method that a plan is to use, where the board allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    Cheapest,
    Search,
    Join,
    /// From version 2.
    Colours,
}

pub struct Term {
    pub weight: i128,
    pub rough_seconds: f64,
    pub method: Method,
}

pub enum Method {
    Colours(Box<dyn Tiling>),
    Join(Box<Halves>),
    /// Each subtree is a shard and a unit.
    Search(Box<Subtrees>),
}

impl Term {
    pub fn choice(&self) -> Choice {
        match &self.method {
            Method::Colours(_) => Choice::Colours,
            Method::Join(_) => Choice::Join,
            Method::Search(_) => Choice::Search,
        }
    }

    pub fn memory_wanted(&self) -> usize {
        let free_rows = match &self.method {
            Method::Colours(tiling) => tiling.grid().free_rows().count_ones() as usize,
            Method::Join(halves) => halves.free_rows(),
            Method::Search(_) => return 0,
        };
        // More than this gained nothing on the empty boards of n = 18 to 24.
        usize::try_from(16u64 << 20 << free_rows.saturating_sub(20)).unwrap_or(usize::MAX)
    }

    pub fn units(&self) -> usize {
        match &self.method {
            Method::Colours(tiling) => tiling.units(),
            Method::Join(halves) => halves.shards().tile_count(),
            Method::Search(subtrees) => subtrees.paths.len(),
        }
    }
}
