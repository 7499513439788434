//! A problem as the library's users build it: one constraint at a time.

use super::error::Error;
use crate::board::{self, Constraints, Diagonal, Matrix, ProblemError, Square};

/// A board size, and what its solutions must respect.
///
/// ```
/// let problem = nqueens::Problem::new(8)?.with_blocked(0, 0)?.with_excluded_sum(7)?;
/// assert!(nqueens::solutions(&problem)?.all(|board| board[0] != 0 && board[3] != 4));
///
/// let error = problem.with_queen(8, 0).unwrap_err();
/// assert_eq!(error.to_string(), "row is 8, but must be from 0 to 7");
/// # Ok::<(), nqueens::Error>(())
/// ```
///
/// Each `with_` method fails if its square or diagonal is off the board. Constraints that
/// contradict each other are no error: such a problem has no solution.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem(board::Problem);

impl Problem {
    /// The empty board of `n` rows and columns. It fails above 1,000,000.
    pub fn new(n: u32) -> Result<Self, Error> {
        board::Problem::new(n.into(), Constraints::default()).map(Self).map_err(Error::new)
    }

    /// Every solution has a queen on this square.
    pub fn with_queen(self, row: u32, column: u32) -> Result<Self, Error> {
        self.changed(|problem| problem.place(Square::new(row, column)))
    }

    /// No solution has a queen on this square. Queens still attack across it.
    pub fn with_blocked(self, row: u32, column: u32) -> Result<Self, Error> {
        self.changed(|problem| problem.block(Square::new(row, column)))
    }

    /// No solution has a queen where row + column is `sum`.
    pub fn with_excluded_sum(self, sum: u32) -> Result<Self, Error> {
        self.changed(|problem| problem.exclude(Diagonal::Sum(sum.into())))
    }

    /// No solution has a queen where row − column is `difference`.
    pub fn with_excluded_difference(self, difference: i32) -> Result<Self, Error> {
        self.changed(|problem| problem.exclude(Diagonal::Difference(difference.into())))
    }

    /// The number of rows, of columns and of queens.
    pub fn n(&self) -> u32 {
        self.0.n()
    }

    /// Whether a queen in column `board[row]` of each row solves this problem.
    pub fn is_solved_by(&self, board: &[u32]) -> bool {
        self.0.is_solved_by(board)
    }

    pub(super) fn inner(&self) -> &board::Problem {
        &self.0
    }

    /// The open squares, if the board is small enough to count.
    pub(super) fn matrix(&self) -> Result<Matrix, Error> {
        self.0.countable().map_err(Error::new)
    }

    fn changed(
        mut self,
        change: impl FnOnce(&mut board::Problem) -> Result<(), ProblemError>,
    ) -> Result<Self, Error> {
        change(&mut self.0).map(|()| self).map_err(Error::new)
    }
}
