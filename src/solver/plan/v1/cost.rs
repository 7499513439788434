//! Rough CPU times, by which the solver chooses a method and sizes its units.
//!
//! Plans rest on these, so they use only arithmetic that IEEE 754 fixes to the last bit, and a
//! change to a constant is a new plan version.

use crate::solver::plan::descents::{descend_rows, search_nodes};
use crate::solver::plan::work::search::Search;
use crate::solver::residue::Residue;

/// The seconds that `search`, which is that of `residue`, takes.
pub fn of_search(search: &Search, residue: &Residue) -> f64 {
    search_nodes(search, residue) * (12.0 + residue.size() as f64) * 1e-9
}

/// The seconds to join halves, before any gain from symmetry.
pub fn of_join(residue: &Residue) -> f64 {
    let size = residue.size();
    let top = size.div_ceil(2);
    let shards =
        (0..top).fold(1.0, |ways, taken| ways * (size - taken) as f64 / (taken + 1) as f64);
    // The placements of each half in one shard.
    let a = descend_rows(residue, 0..top).leaves / shards;
    let b = descend_rows(residue, top..size).leaves / shards;
    // The join takes about (a b)^(11/16).
    let root = (a * b).sqrt();
    let eighth = root.sqrt().sqrt();
    let per_shard =
        12.0 * (1u64 << top) as f64 + 1.5 * (a + b) + 0.3 * root * eighth * eighth.sqrt();
    (20_000.0 + shards * per_shard) * 1e-9
}

/// How many subtrees to cut a search of `seconds` into. They differ widely in size, so there are
/// many: about one to a millisecond.
pub fn subtrees_for(seconds: f64) -> usize {
    (seconds * 1e3).min(16_384.0) as usize
}
