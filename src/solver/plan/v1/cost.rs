//! Rough CPU times, by which the solver chooses a method and sizes its units.
//!
//! Plans rest on these, so they use only arithmetic that IEEE 754 fixes to the last bit, and a
//! change to a constant is a new plan version.

use crate::solver::count::search::Search;
use crate::solver::plan::descents::{descend_rows, search_nodes};
use crate::solver::residue::Residue;

pub fn of_search(search: &Search, residue: &Residue) -> f64 {
    search_nodes(search, residue) * (12.0 + residue.size() as f64) * 1e-9
}

/// The time to join halves, before any gain from symmetry.
pub fn of_join(residue: &Residue) -> f64 {
    let size = residue.size();
    let top = residue.size().div_ceil(2);
    let shards =
        (0..top).fold(1.0, |ways, taken| ways * (size - taken) as f64 / (taken + 1) as f64);
    let [a, b] = [0..top, top..size].map(|rows| descend_rows(residue, rows).leaves / shards);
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
