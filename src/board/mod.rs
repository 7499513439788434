//! The values that every other module speaks in. A `Problem` that exists is valid.
//!
//! Rows and columns count from 0, and row 0 is the top.

mod conflict;
mod error;
mod matrix;
mod problem;
mod symmetry;

#[cfg(test)]
mod tests;

pub use conflict::{Cause, Conflict, Family};
pub use error::{ProblemError, Uncountable};
pub use matrix::{Matrix, lines};
pub use problem::{Constraints, Diagonal, Problem};
pub use symmetry::Symmetry;

/// One square of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    pub row: u32,
    pub column: u32,
}

impl Square {
    pub const fn new(row: u32, column: u32) -> Self {
        Self { row, column }
    }

    /// The two diagonals through this square.
    pub fn diagonals(self) -> [Diagonal; 2] {
        let row = i64::from(self.row);
        let column = i64::from(self.column);
        [Diagonal::Sum(row + column), Diagonal::Difference(row - column)]
    }
}
