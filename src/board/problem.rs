//! A board size with its constraints, checked once and kept in one order.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::{Matrix, Square};

/// The squares where row + column, or row − column, has this value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Diagonal {
    Sum(i64),
    Difference(i64),
}

/// What a solution must respect, besides the queens' own rules.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constraints {
    pub queens: Vec<Square>,
    pub blocked: Vec<Square>,
    pub excluded_diagonals: Vec<Diagonal>,
}

/// A value outside its range. `field` is its path in a request, such as `constraints.queens[2].row`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} is {value}, but {}", describe(.range))]
pub struct ProblemError {
    pub field: String,
    pub value: i64,
    pub range: RangeInclusive<i64>,
}

fn describe(range: &RangeInclusive<i64>) -> String {
    if range.is_empty() {
        return "a board with n = 0 has no squares".to_owned();
    }
    format!("must be from {} to {}", range.start(), range.end())
}

impl ProblemError {
    /// Passes `value` if it is in `range`.
    pub fn check(
        field: impl FnOnce() -> String,
        value: i64,
        range: RangeInclusive<i64>,
    ) -> Result<i64, Self> {
        if range.contains(&value) { Ok(value) } else { Err(Self { field: field(), value, range }) }
    }
}

/// A valid problem: every constraint is on the board, and each list is sorted and has no repeats.
/// Its queens may attack each other, and then it has no solution.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    n: u32,
    constraints: Constraints,
}

impl Problem {
    pub const MAX_N: u32 = 1_000_000;

    pub fn new(n: i64, mut constraints: Constraints) -> Result<Self, ProblemError> {
        ProblemError::check(|| "n".to_owned(), n, 0..=Self::MAX_N.into())?;
        let Constraints { queens, blocked, excluded_diagonals } = &mut constraints;
        for (list, squares) in [("queens", queens), ("blocked", blocked)] {
            for (index, square) in squares.iter().enumerate() {
                for (name, line) in [("row", square.row), ("column", square.column)] {
                    let field = || format!("constraints.{list}[{index}].{name}");
                    ProblemError::check(field, line.into(), 0..=n - 1)?;
                }
            }
            squares.sort_unstable();
            squares.dedup();
        }
        for (index, diagonal) in excluded_diagonals.iter().enumerate() {
            let (name, value, range) = match *diagonal {
                Diagonal::Sum(sum) => ("sum", sum, 0..=2 * n - 2),
                Diagonal::Difference(difference) => ("difference", difference, 1 - n..=n - 1),
            };
            let field = || format!("constraints.excluded_diagonals[{index}].{name}");
            ProblemError::check(field, value, range)?;
        }
        excluded_diagonals.sort_unstable();
        excluded_diagonals.dedup();
        Ok(Self { n: n as u32, constraints })
    }

    pub fn n(&self) -> u32 {
        self.n
    }

    pub fn constraints(&self) -> &Constraints {
        &self.constraints
    }

    /// Whether `square` is neither blocked nor on an excluded diagonal.
    pub fn allows(&self, square: Square) -> bool {
        let Constraints { blocked, excluded_diagonals, .. } = &self.constraints;
        let excluded = |diagonal: &Diagonal| excluded_diagonals.binary_search(diagonal).is_ok();
        blocked.binary_search(&square).is_err() && !square.diagonals().iter().any(excluded)
    }

    /// The board less its blocked squares, its excluded diagonals and all that its queens attack.
    /// None past `Matrix::MAX_N`.
    pub fn matrix(&self) -> Option<Matrix> {
        let n = self.n as usize;
        let mut matrix = (n <= Matrix::MAX_N).then(|| Matrix::full(n))?;
        self.constraints.blocked.iter().for_each(|&square| matrix.block(square));
        self.constraints.queens.iter().for_each(|&queen| matrix.place(queen));
        for &diagonal in &self.constraints.excluded_diagonals {
            for row in 0..n {
                let column = match diagonal {
                    Diagonal::Sum(sum) => sum - row as i64,
                    Diagonal::Difference(difference) => row as i64 - difference,
                };
                if (0..n as i64).contains(&column) {
                    matrix.restrict(row, !(1 << column));
                }
            }
        }
        Some(matrix)
    }

    /// Two of the placed queens that attack each other, if any do.
    pub fn attacking_pair(&self) -> Option<(Square, Square)> {
        let mut holders = HashMap::new();
        self.constraints.queens.iter().find_map(|&queen| {
            let (row, column) = (i64::from(queen.row), i64::from(queen.column));
            let mut lines = [row, column, row + column, row - column].into_iter().enumerate();
            lines.find_map(|line| holders.insert(line, queen)).map(|earlier| (earlier, queen))
        })
    }

    /// Whether a queen in column `columns[row]` of each row solves this problem.
    pub fn is_solved_by(&self, columns: &[u32]) -> bool {
        let n = self.n as usize;
        let mut taken = [n, 2 * n, 2 * n].map(|len| vec![false; len]);
        let mut is_alone = |row: usize, column: usize| {
            let lines = [column, row + column, n + row - column];
            taken
                .iter_mut()
                .zip(lines)
                .all(|(taken, line)| !std::mem::replace(&mut taken[line], true))
        };
        columns.len() == n
            && (0..).zip(columns).all(|(row, &column)| {
                column < self.n
                    && is_alone(row as usize, column as usize)
                    && self.allows(Square::new(row, column))
            })
            && self
                .constraints
                .queens
                .iter()
                .all(|queen| columns[queen.row as usize] == queen.column)
    }
}
