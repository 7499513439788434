//! What the placed queens leave of a board of any size.

use crate::board::{Constraints, Diagonal, Matrix, Problem, Square};
use crate::solver::matching::Graph;
use crate::solver::residue::Residue;
use crate::solver::runtime::pace::{Stopped, Ticker};

pub struct OpenLines {
    n: usize,
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
    /// By `diagonals`, 1 where a placed queen holds it or it is excluded.
    pub closed: Vec<u8>,
}

impl OpenLines {
    /// None if the placed queens already break a rule.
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
        let mut taken = [vec![false; n], vec![false; n]];
        for &queen in queens {
            let mut is_attacked = blocked.binary_search(&queen).is_ok();
            for (taken, line) in taken.iter_mut().zip([queen.row, queen.column]) {
                is_attacked |= std::mem::replace(&mut taken[line as usize], true);
            }
            for diagonal in lines.diagonals(queen) {
                is_attacked |= std::mem::replace(&mut lines.closed[diagonal], 1) == 1;
            }
            if is_attacked {
                return None;
            }
        }
        [lines.rows, lines.columns] =
            taken.map(|taken| (0..n as u32).filter(|&line| !taken[line as usize]).collect());
        Some(lines)
    }

    /// Numbers the sums and then the differences.
    pub fn diagonals(&self, square: Square) -> [usize; 2] {
        let row = square.row as usize;
        let column = square.column as usize;
        [row + column, 3 * self.n + row - column]
    }

    fn is_open(&self, problem: &Problem, square: Square) -> bool {
        self.diagonals(square).iter().all(|&diagonal| self.closed[diagonal] == 0)
            && problem.constraints().blocked.binary_search(&square).is_err()
    }

    /// The free rows, and the free columns, that are seen in about linear time to have no open square.
    pub fn closed_lines(&self, problem: &Problem) -> [Vec<u32>; 2] {
        let mut budget = 64 * self.n + (1 << 20);
        let mut is_open = |row, column| {
            budget = budget.saturating_sub(1);
            budget == 0 || self.is_open(problem, Square::new(row, column))
        };
        let rows = self.rows.iter().copied();
        let columns = self.columns.iter().copied();
        [
            rows.clone()
                .filter(|&row| !columns.clone().any(|column| is_open(row, column)))
                .collect(),
            columns.filter(|&column| !rows.clone().any(|row| is_open(row, column))).collect(),
        ]
    }

    pub fn has_closed_line(&self, problem: &Problem) -> bool {
        self.closed_lines(problem).iter().any(|lines| !lines.is_empty())
    }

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

    /// None if there are more than `most`.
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

    /// None if more than `most` squares are open.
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

    /// None if more rows are free than a matrix has.
    pub fn residue(&self, problem: &Problem) -> Option<Residue> {
        let open_in = |&row: &u32| {
            let is_open =
                |&(_, &column): &(usize, &u32)| self.is_open(problem, Square::new(row, column));
            self.columns.iter().enumerate().filter(is_open).map(|(at, _)| 1 << at).sum()
        };
        let rows =
            (self.rows.len() <= Matrix::MAX_N).then(|| self.rows.iter().map(open_in).collect())?;
        Some(Residue {
            rows: self.rows.clone(),
            columns: self.columns.clone(),
            open: Matrix::from_rows(rows)?,
        })
    }
}
