//! What the placed queens leave of a board of any size.

use crate::board::{Constraints, Diagonal, Matrix, Problem, Square};
use crate::solver::matching::Graph;
use crate::solver::residue::Residue;
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The rows and columns that still need a queen, and the diagonals that can take none.
pub struct OpenLines {
    n: usize,
    /// The rows without a placed queen, in order.
    pub rows: Vec<u32>,
    /// The columns without a placed queen, in order.
    pub columns: Vec<u32>,
    /// For each diagonal, as `diagonals` numbers them, 1 if a placed queen holds it or it is
    /// excluded, and otherwise 0.
    pub closed: Vec<u8>,
}

/// Rows and columns that need a queen, and have no open square.
pub struct ClosedLines {
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
}

impl ClosedLines {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.columns.is_empty()
    }
}

impl OpenLines {
    /// The lines that `problem` leaves, or None if its placed queens already break a rule.
    pub fn new(problem: &Problem) -> Option<Self> {
        let n = problem.n() as usize;
        let Constraints { queens, blocked, excluded_diagonals } = problem.constraints();
        let mut lines = Self { n, rows: Vec::new(), columns: Vec::new(), closed: vec![0; 4 * n] };
        for diagonal in excluded_diagonals {
            let at = match *diagonal {
                Diagonal::Sum(sum) => sum,
                Diagonal::Difference(difference) => 3 * n as i64 + difference,
            };
            lines.closed[at as usize] = 1;
        }
        let mut is_row_taken = vec![false; n];
        let mut is_column_taken = vec![false; n];
        for &queen in queens {
            let mut breaks_a_rule = blocked.binary_search(&queen).is_ok();
            breaks_a_rule |= std::mem::replace(&mut is_row_taken[queen.row as usize], true);
            breaks_a_rule |= std::mem::replace(&mut is_column_taken[queen.column as usize], true);
            for diagonal in lines.diagonals(queen) {
                breaks_a_rule |= std::mem::replace(&mut lines.closed[diagonal], 1) == 1;
            }
            if breaks_a_rule {
                return None;
            }
        }
        lines.rows = (0..n as u32).filter(|&row| !is_row_taken[row as usize]).collect();
        lines.columns = (0..n as u32).filter(|&column| !is_column_taken[column as usize]).collect();
        Some(lines)
    }

    /// The numbers of the two diagonals through `square`. The sums come first, and the differences
    /// from 2n on.
    pub fn diagonals(&self, square: Square) -> [usize; 2] {
        let row = square.row as usize;
        let column = square.column as usize;
        [row + column, 3 * self.n + row - column]
    }

    fn is_open(&self, problem: &Problem, square: Square) -> bool {
        self.diagonals(square).iter().all(|&diagonal| self.closed[diagonal] == 0)
            && problem.constraints().blocked.binary_search(&square).is_err()
    }

    /// The free rows and columns that are seen in about linear time to have no open square. On a
    /// large board it may miss some.
    pub fn closed_lines(&self, problem: &Problem) -> ClosedLines {
        let mut budget = 64 * self.n + (1 << 20);
        // Once the budget is spent, every square passes for open.
        let mut seems_open = |row, column| {
            budget = budget.saturating_sub(1);
            budget == 0 || self.is_open(problem, Square::new(row, column))
        };
        let mut closed = ClosedLines { rows: Vec::new(), columns: Vec::new() };
        for &row in &self.rows {
            if !self.columns.iter().any(|&column| seems_open(row, column)) {
                closed.rows.push(row);
            }
        }
        for &column in &self.columns {
            if !self.rows.iter().any(|&row| seems_open(row, column)) {
                closed.columns.push(column);
            }
        }
        closed
    }

    /// The open squares of a free `row`. It walks the sorted blocked squares beside the columns,
    /// and so needs no search for each square.
    fn open_squares<'a>(
        &'a self,
        problem: &'a Problem,
        row: u32,
    ) -> impl Iterator<Item = Square> + 'a {
        let blocked = &problem.constraints().blocked;
        let mut blocked =
            blocked[blocked.partition_point(|square| square.row < row)..].iter().peekable();
        self.columns.iter().map(move |&column| Square::new(row, column)).filter(move |square| {
            while blocked.next_if(|&next| next < square).is_some() {}
            blocked.peek() != Some(&square)
                && self.diagonals(*square).iter().all(|&diagonal| self.closed[diagonal] == 0)
        })
    }

    /// The number of open squares, or None if there are more than `most`.
    pub fn count_open_squares(
        &self,
        problem: &Problem,
        most: usize,
        work: &Ticker,
    ) -> Result<Option<usize>, Stopped> {
        let mut count = 0;
        for &row in &self.rows {
            work.add(self.columns.len())?;
            count += self.open_squares(problem, row).count();
            if count > most {
                return Ok(None);
            }
        }
        Ok(Some(count))
    }

    /// The graph of the open squares, or None if there are more than `most`.
    pub fn graph(
        &self,
        problem: &Problem,
        most: usize,
        work: &Ticker,
    ) -> Result<Option<Graph>, Stopped> {
        let Some(count) = self.count_open_squares(problem, most, work)? else { return Ok(None) };
        let mut squares = Vec::with_capacity(count);
        for &row in &self.rows {
            work.add(self.columns.len())?;
            squares.extend(self.open_squares(problem, row));
        }
        Graph::new(self.n as u32, &self.rows, &self.columns, squares, work).map(Some)
    }

    /// The free rows and columns as a small board, or None if there are more than a matrix has.
    pub fn residue(&self, problem: &Problem) -> Option<Residue> {
        if self.rows.len() > Matrix::MAX_N {
            return None;
        }
        let mut rows = vec![0; self.rows.len()];
        for (open, &row) in rows.iter_mut().zip(&self.rows) {
            for (at, &column) in self.columns.iter().enumerate() {
                if self.is_open(problem, Square::new(row, column)) {
                    *open |= 1 << at;
                }
            }
        }
        Some(Residue {
            rows: self.rows.clone(),
            columns: self.columns.clone(),
            open: Matrix::from_rows(rows)?,
        })
    }
}
