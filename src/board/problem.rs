//! A board size with its constraints, checked once and kept in one order.

use std::collections::HashMap;

use super::error::{ProblemError, Uncountable};
use super::matrix::Matrix;
use super::square::{Diagonal, Square};

/// What a solution must respect, besides the queens' own rules.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constraints {
    pub queens: Vec<Square>,
    pub blocked: Vec<Square>,
    pub excluded_diagonals: Vec<Diagonal>,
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

    /// Checks `n` and every constraint, and sorts the lists. An error names the first value that is
    /// out of range, by its place in the list as given.
    pub fn new(n: i64, mut constraints: Constraints) -> Result<Self, ProblemError> {
        ProblemError::check(|| "n".to_owned(), n, 0..=Self::MAX_N.into())?;
        let Constraints { queens, blocked, excluded_diagonals } = &mut constraints;
        for (list, squares) in [("queens", queens), ("blocked", blocked)] {
            for (index, &square) in squares.iter().enumerate() {
                check_square(n, square, |name| format!("constraints.{list}[{index}].{name}"))?;
            }
            squares.sort_unstable();
            squares.dedup();
        }
        for (index, &diagonal) in excluded_diagonals.iter().enumerate() {
            let field = |name: &str| format!("constraints.excluded_diagonals[{index}].{name}");
            check_diagonal(n, diagonal, field)?;
        }
        excluded_diagonals.sort_unstable();
        excluded_diagonals.dedup();
        Ok(Self { n: n as u32, constraints })
    }

    /// Adds a placed queen.
    pub fn place(&mut self, queen: Square) -> Result<(), ProblemError> {
        check_square(self.n.into(), queen, str::to_owned)?;
        insert_in_order(&mut self.constraints.queens, queen);
        Ok(())
    }

    /// Adds a blocked square.
    pub fn block(&mut self, square: Square) -> Result<(), ProblemError> {
        check_square(self.n.into(), square, str::to_owned)?;
        insert_in_order(&mut self.constraints.blocked, square);
        Ok(())
    }

    /// Adds an excluded diagonal.
    pub fn exclude(&mut self, diagonal: Diagonal) -> Result<(), ProblemError> {
        check_diagonal(self.n.into(), diagonal, str::to_owned)?;
        insert_in_order(&mut self.constraints.excluded_diagonals, diagonal);
        Ok(())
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
    /// It is None if n is above `Matrix::MAX_N`.
    pub fn matrix(&self) -> Option<Matrix> {
        let n = self.n as usize;
        if n > Matrix::MAX_N {
            return None;
        }
        let mut matrix = Matrix::full(n);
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

    /// The matrix, if the solutions can be listed.
    pub fn listable(&self) -> Result<Matrix, ProblemError> {
        ProblemError::check(|| "n".to_owned(), self.n.into(), 0..=Matrix::MAX_N as i64)?;
        Ok(self.matrix().expect("its size has been checked"))
    }

    /// The matrix, if the solutions can be counted.
    pub fn countable(&self) -> Result<Matrix, Uncountable> {
        Uncountable::check(self.n.into(), self.constraints != Constraints::default())?;
        Ok(self.matrix().expect("its size has been checked"))
    }

    /// Two of the placed queens that attack each other, if any do.
    pub fn attacking_pair(&self) -> Option<(Square, Square)> {
        // The queen on each line, by the line's family and number.
        let mut holders = HashMap::new();
        for &queen in &self.constraints.queens {
            let row = i64::from(queen.row);
            let column = i64::from(queen.column);
            for line in [row, column, row + column, row - column].into_iter().enumerate() {
                if let Some(earlier) = holders.insert(line, queen) {
                    return Some((earlier, queen));
                }
            }
        }
        None
    }

    /// Whether a queen in column `columns[row]` of each row solves this problem.
    pub fn is_solved_by(&self, columns: &[u32]) -> bool {
        let n = self.n as usize;
        if columns.len() != n {
            return false;
        }
        // It has n entries for the columns, and then 2n for the diagonals of each direction.
        let mut taken = vec![false; 5 * n];
        for (row, &column) in columns.iter().enumerate() {
            if column >= self.n || !self.allows(Square::new(row as u32, column)) {
                return false;
            }
            let column = column as usize;
            for line in [column, n + row + column, 4 * n + row - column] {
                if std::mem::replace(&mut taken[line], true) {
                    return false;
                }
            }
        }
        self.constraints.queens.iter().all(|queen| columns[queen.row as usize] == queen.column)
    }
}

/// Fails unless `square` is on the board. `field` turns "row" or "column" into the path that the
/// error names.
fn check_square(
    n: i64,
    square: Square,
    field: impl Fn(&str) -> String,
) -> Result<(), ProblemError> {
    ProblemError::check(|| field("row"), square.row.into(), 0..=n - 1)?;
    ProblemError::check(|| field("column"), square.column.into(), 0..=n - 1).map(drop)
}

/// Fails unless `diagonal` crosses the board. `field` turns "sum" or "difference" into the path
/// that the error names.
fn check_diagonal(
    n: i64,
    diagonal: Diagonal,
    field: impl Fn(&str) -> String,
) -> Result<(), ProblemError> {
    match diagonal {
        Diagonal::Sum(sum) => ProblemError::check(|| field("sum"), sum, 0..=2 * n - 2)?,
        Diagonal::Difference(difference) => {
            ProblemError::check(|| field("difference"), difference, 1 - n..=n - 1)?
        }
    };
    Ok(())
}

/// Adds `item` to a sorted list that does not have it yet.
fn insert_in_order<T: Ord>(sorted: &mut Vec<T>, item: T) {
    if let Err(at) = sorted.binary_search(&item) {
        sorted.insert(at, item);
    }
}
