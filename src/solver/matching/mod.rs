//! Counting arguments, which backtracking cannot see.
//!
//! ```text
//!   . . * *      These three rows need three columns, and have open squares in two.
//!   . . * *      With 20 rows and 19 columns, a search would try every order of them.
//!   . . * *
//! ```
//!
//! A solution matches the rows to columns, and both to diagonals of each direction. If one of those
//! five matchings does not exist, some lines are short of squares in this way (Hall's theorem).

mod bipartite;
mod components;
mod graph;
#[cfg(test)]
mod tests;

pub use bipartite::Crowd;
pub use graph::{COLUMNS, Graph, ROWS, SUMS};

use self::bipartite::{Families, Matching};
use self::graph::DIFFERENCES;
use super::residue::Residue;
use super::runtime::pace::{Stopped, Ticker};
use crate::board::{Matrix, Symmetry};

/// A count that takes more seconds than this is hardly slowed by a matching test.
pub const WORTH_A_MATCHING_TEST: f64 = 0.01;

/// The matchings that every solution makes.
const FAMILIES: [Families; 5] = [
    Families { needy: ROWS, partners: COLUMNS },
    Families { needy: ROWS, partners: SUMS },
    Families { needy: ROWS, partners: DIFFERENCES },
    Families { needy: COLUMNS, partners: SUMS },
    Families { needy: COLUMNS, partners: DIFFERENCES },
];

/// The five matchings of a graph, kept from one test to the next.
pub struct Matchings<'a>([Matching<'a>; 5]);

impl<'a> Matchings<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self(FAMILIES.map(|families| Matching::new(graph, families)))
    }

    /// The matching test: lines that cannot all have a queen, if it shows any.
    pub fn crowd(
        &mut self,
        is_open: impl Fn(u32) -> bool,
        work: &Ticker,
    ) -> Result<Option<Crowd>, Stopped> {
        for matching in &mut self.0 {
            if let Some(crowd) = matching.complete(&is_open, work)? {
                return Ok(Some(crowd));
            }
        }
        Ok(None)
    }

    /// Some open squares that are in no solution, if any matching shows some. The test must just
    /// have passed.
    pub fn useless_squares(
        &self,
        is_open: impl Fn(u32) -> bool,
        work: &Ticker,
    ) -> Result<Vec<u32>, Stopped> {
        for matching in &self.0 {
            let useless = matching.useless_squares(&is_open, work)?;
            if !useless.is_empty() {
                return Ok(useless);
            }
        }
        Ok(Vec::new())
    }
}

/// `residue`, a part of an `n` × `n` board, less the squares that the matchings cannot use. It is
/// None if they show that it has no solution. It takes up to a millisecond.
pub fn narrowed_residue(n: u32, mut residue: Residue) -> Option<Residue> {
    let graph = Graph::of(n, &residue);
    let work = Ticker::new(&());
    let mut matchings = Matchings::new(&graph);
    let mut is_open = vec![true; graph.square_count()];
    let squares = Vec::from_iter(residue.open.squares());
    loop {
        let open = |square: u32| is_open[square as usize];
        if matchings.crowd(open, &work).expect("nothing stops it").is_some() {
            return None;
        }
        let useless = matchings.useless_squares(open, &work).expect("nothing stops it");
        if useless.is_empty() {
            return Some(residue);
        }
        for square in useless {
            is_open[square as usize] = false;
            residue.open.block(squares[square as usize]);
        }
    }
}

/// `matrix` less the squares that the matchings cannot use, or None if they show that it has no
/// solution.
pub fn narrowed(matrix: &Matrix) -> Option<Matrix> {
    narrowed_residue(matrix.n() as u32, Residue::whole(matrix)).map(|residue| residue.open)
}

/// Whether the matchings show that `matrix` has no solution. A count rests on this without a double
/// check, so the transposed board must show it too.
pub fn refutes(matrix: &Matrix) -> bool {
    narrowed(matrix).is_none() && narrowed(&matrix.transformed(Symmetry::TRANSPOSE)).is_none()
}
