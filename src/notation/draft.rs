//! A problem while it is being read. Each constraint is checked as it comes, in the numbering of
//! its format, so that an error can speak in the user's own terms.

use super::chess::ChessSquare;
use crate::board::{Constraints, Diagonal, Matrix, Problem, ProblemError, Square};

/// More than fit in a request, so no problem that could be answered is refused.
const MAX_CONSTRAINTS: usize = 3_000_000;

/// What stands on a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Queen,
    Blocked,
}

/// A problem whose constraints are still in the order they were written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    n: u32,
    constraints: Constraints,
}

/// Changes that the command line makes to every problem it reads.
#[derive(Clone, Debug, Default)]
pub struct Amendments {
    pub queens: Vec<ChessSquare>,
    pub blocked: Vec<ChessSquare>,
    /// Keeps only this many of the excluded diagonals, from the start of their list.
    pub first_diagonals: Option<usize>,
}

impl Draft {
    pub(super) fn new(n: i64) -> Result<Self, String> {
        let empty = Problem::new(n, Constraints::default()).map_err(|_| {
            let (empty, most, found) = (Matrix::MAX_EMPTY_N, Matrix::MAX_N, Problem::MAX_N);
 format!("n is {n}, but must be from 0 to {empty} ({most} with constraints, {found} for find)")
        })?;
        Ok(Self { n: empty.n(), constraints: Constraints::default() })
    }

    pub fn n(&self) -> u32 {
        self.n
    }

    /// Marks a square, in a format whose rows and columns count from `first`.
    pub(super) fn mark(&mut self, mark: Mark, square: [i64; 2], first: i64) -> Result<(), String> {
        let (n, [row, column]) = (self.n, square);
        let lines = first..first + i64::from(n);
        if !lines.contains(&row) || !lines.contains(&column) {
            return Err(format!(
                "the square ({row}, {column}) is off the {n} × {n} board: \
                 this format counts rows and columns from {first}"
            ));
        }
        self.push(mark, Square::new((row - first) as u32, (column - first) as u32))
    }

    /// Marks each of the chess squares in `names`.
    pub(super) fn mark_named(&mut self, mark: Mark, names: &str) -> Result<(), String> {
        ChessSquare::list(names).try_for_each(|name| self.push(mark, name?.on_board(self.n)?))
    }

    pub(super) fn exclude(&mut self, diagonal: Diagonal) -> Result<(), String> {
        let last = i64::from(self.n) - 1;
        let (name, value, range) = match diagonal {
            Diagonal::Sum(sum) => ("sum", sum, 0..=2 * last),
            Diagonal::Difference(difference) => ("difference", difference, -last..=last),
        };
        ProblemError::check(|| format!("a diagonal's {name}"), value, range)
            .map_err(|error| error.to_string())?;
        self.check_room()?;
        self.constraints.excluded_diagonals.push(diagonal);
        Ok(())
    }

    fn push(&mut self, mark: Mark, square: Square) -> Result<(), String> {
        self.check_room()?;
        match mark {
            Mark::Queen => self.constraints.queens.push(square),
            Mark::Blocked => self.constraints.blocked.push(square),
        }
        Ok(())
    }

    fn check_room(&self) -> Result<(), String> {
        let Constraints { queens, blocked, excluded_diagonals } = &self.constraints;
        if queens.len() + blocked.len() + excluded_diagonals.len() >= MAX_CONSTRAINTS {
            return Err(format!("a problem may have at most {MAX_CONSTRAINTS} constraints"));
        }
        Ok(())
    }

    /// The problem as it was written.
    pub fn finish(self) -> Problem {
        Problem::new(self.n.into(), self.constraints).expect("each part was checked as it came")
    }

    /// The problem with `amendments` made.
    pub fn amend(mut self, amendments: &Amendments) -> Result<Problem, String> {
        if let Some(wanted) = amendments.first_diagonals {
            let diagonals = &mut self.constraints.excluded_diagonals;
            if wanted > diagonals.len() {
                let listed = diagonals.len();
                return Err(format!("cannot take the first {wanted} diagonals of {listed}"));
            }
            diagonals.truncate(wanted);
        }
        let Amendments { queens, blocked, .. } = amendments;
        for (mark, names) in [(Mark::Queen, queens), (Mark::Blocked, blocked)] {
            names.iter().try_for_each(|name| self.push(mark, name.on_board(self.n)?))?;
        }
        Ok(self.finish())
    }
}
