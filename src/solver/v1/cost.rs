//! Rough CPU times, by which the solver chooses a method and sizes its units.
//!
//! Plans rest on these, so they use only arithmetic that IEEE 754 fixes to the last bit, and a
//! change to a constant is a new plan version.

use std::ops::Range;

use crate::board::{Square, lines};
use crate::solver::random::Random;
use crate::solver::residue::Residue;
use crate::solver::search::Search;

/// Enough random descents to steer by, and few enough to be a small part of the work.
fn descents(size: usize) -> usize {
    (1 << (size.saturating_sub(8) / 2).min(8)) + 1
}

pub fn of_search(search: &Search, residue: &Residue) -> f64 {
    search.estimate_nodes(descents(residue.size())) * (12.0 + residue.size() as f64) * 1e-9
}

/// The time to list the boards row by row, in vector lanes.
pub fn of_rows(residue: &Residue) -> f64 {
    descend_rows(residue, 0..residue.size()).nodes * 2e-9
}

/// The time to join halves, before any gain from symmetry.
pub fn of_join(residue: &Residue) -> f64 {
    let (size, top) = (residue.size(), residue.size().div_ceil(2));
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

struct Tree {
    nodes: f64,
    leaves: f64,
}

/// Knuth's estimate of the tree that fills `rows` of the residue in order.
fn descend_rows(residue: &Residue, rows: Range<usize>) -> Tree {
    let descents = descents(residue.size());
    let mut random = Random::new(0, 0);
    let (mut nodes, mut leaves) = (0.0, 0.0);
    for _ in 0..descents {
        let (mut used, mut sums, mut differences, mut breadth) = (0u64, 0u128, 0u128, 1.0);
        for row in rows.clone() {
            let diagonals = |column: usize| {
                let Square { row, column } = residue.locate(Square::new(row as u32, column as u32));
                (1u128 << (row + column), 1u128 << (63 + row - column))
            };
            let is_safe = |&column: &usize| {
                diagonals(column).0 & sums == 0 && diagonals(column).1 & differences == 0
            };
            let open: u64 = lines(residue.open.rows()[row] & !used)
                .filter(is_safe)
                .map(|column| 1 << column)
                .sum();
            breadth *= f64::from(open.count_ones());
            nodes += breadth;
            let Some(column) = random.line(open) else { break };
            used |= 1 << column;
            (sums, differences) = (sums | diagonals(column).0, differences | diagonals(column).1);
        }
        leaves += breadth;
    }
    Tree { nodes: nodes / descents as f64, leaves: leaves / descents as f64 }
}

/// How many subtrees to cut a search of `seconds` into. They differ widely in size, so there are
/// many: about one to a millisecond.
pub fn subtrees_for(seconds: f64) -> usize {
    (seconds * 1e3).min(16_384.0) as usize
}
