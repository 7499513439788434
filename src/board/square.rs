//! Squares, and the diagonals through them.
//!
//! ```text
//!   0 1 2 3        0 -1 -2 -3
//!   1 2 3 4        1  0 -1 -2
//!   2 3 4 5        2  1  0 -1
//!   3 4 5 6        3  2  1  0
//!    sums          differences
//! ```

/// One square of a board. Squares are ordered row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    pub row: u32,
    pub column: u32,
}

/// The squares where row + column, or row − column, has this value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Diagonal {
    Sum(i64),
    Difference(i64),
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
