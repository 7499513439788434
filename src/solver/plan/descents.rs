//! The sizes of search trees, from a few seeded random descents. Plans rest on these, so they never
//! change.

use std::ops::Range;

use super::work::search::Search;
use crate::board::{Square, lines};
use crate::solver::residue::Residue;
use crate::solver::runtime::random::Random;

/// Enough random descents to steer by, and few enough to be a small part of the work.
fn descents(size: usize) -> usize {
    (1 << (size.saturating_sub(8) / 2).min(8)) + 1
}

/// Knuth's estimate of the nodes in the tree of `search`, which is that of `residue`.
pub fn search_nodes(search: &Search, residue: &Residue) -> f64 {
    search.estimate_nodes(descents(residue.size()))
}

/// The estimated size of a tree. Its leaves are the nodes that fill every row.
pub struct TreeSize {
    pub nodes: f64,
    pub leaves: f64,
}

/// Knuth's estimate of the tree that fills `rows` of the residue in order.
pub fn descend_rows(residue: &Residue, rows: Range<usize>) -> TreeSize {
    let descents = descents(residue.size());
    let mut random = Random::new(0, 0);
    let mut nodes = 0.0;
    let mut leaves = 0.0;
    for _ in 0..descents {
        let mut used = 0u64;
        let mut sums = 0u128;
        let mut differences = 0u128;
        let mut breadth = 1.0;
        for row in rows.clone() {
            let sum = |column: usize| {
                let square = residue.locate(Square::new(row as u32, column as u32));
                1u128 << (square.row + square.column)
            };
            let difference = |column: usize| {
                let square = residue.locate(Square::new(row as u32, column as u32));
                1u128 << (63 + square.row - square.column)
            };
            let is_safe =
                |&column: &usize| sum(column) & sums == 0 && difference(column) & differences == 0;
            let open: u64 = lines(residue.open.rows()[row] & !used)
                .filter(is_safe)
                .map(|column| 1 << column)
                .sum();
            breadth *= f64::from(open.count_ones());
            nodes += breadth;
            let Some(column) = random.line(open) else { break };
            used |= 1 << column;
            sums |= sum(column);
            differences |= difference(column);
        }
        leaves += breadth;
    }
    TreeSize { nodes: nodes / descents as f64, leaves: leaves / descents as f64 }
}
