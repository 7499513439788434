//! What is left of a board once its forced queens stand: a smaller board, whose rows and columns
//! need not be adjacent.

use crate::board::{Matrix, Square, Symmetry, lines};

/// Places each queen that is the only choice of its row or column, until there is no more of them.
/// None if that leaves a row or column without an open square.
pub fn settle(matrix: &Matrix) -> Option<Matrix> {
    let mut matrix = matrix.clone();
    let mut placed = 0u64;
    loop {
        let mut once = 0;
        let mut twice = 0;
        for &open in matrix.rows() {
            twice |= once & open;
            once |= open;
        }
        if once != matrix.all_lines() || matrix.rows().contains(&0) {
            return None;
        }
        let forced = lines(matrix.all_lines() & !placed).find_map(|row| {
            let open = matrix.rows()[row];
            let only = if open.is_power_of_two() { open } else { open & !twice };
            lines(only).next().map(|column| Square::new(row as u32, column as u32))
        });
        let Some(queen) = forced else { return Some(matrix) };
        matrix.place(queen);
        placed |= 1 << queen.row;
    }
}

#[derive(Clone)]
pub struct Residue {
    /// Where the free rows lie on the whole board, in order.
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
    /// The open squares, by position in `rows` and `columns`.
    pub open: Matrix,
}

impl Residue {
    /// The whole of `matrix`.
    pub fn whole(matrix: &Matrix) -> Self {
        let all: Vec<u32> = (0..matrix.n() as u32).collect();
        Self { rows: all.clone(), columns: all, open: matrix.clone() }
    }

    /// The rows and columns of a settled matrix that still have a choice.
    pub fn of(settled: &Matrix) -> Self {
        let free = || (0u32..).zip(settled.rows()).filter(|(_, open)| !open.is_power_of_two());
        let columns = lines(free().fold(0, |all, (_, open)| all | open));
        let compact = |open: u64| {
            columns
                .clone()
                .enumerate()
                .fold(0, |set, (at, column)| set | (open >> column & 1) << at)
        };
        Self {
            rows: free().map(|(row, _)| row).collect(),
            open: Matrix::from_rows(free().map(|(_, &open)| compact(open)).collect())
                .expect("a settled matrix has as many free columns as free rows"),
            columns: columns.map(|column| column as u32).collect(),
        }
    }

    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// Where a square of the residue lies on the whole board.
    pub fn locate(&self, square: Square) -> Square {
        Square::new(self.rows[square.row as usize], self.columns[square.column as usize])
    }

    /// The residue of the half-turned `n` × `n` board.
    pub fn half_turned(&self, n: u32) -> Self {
        let reversed = |lines: &[u32]| lines.iter().rev().map(|line| n - 1 - line).collect();
        let open = self.open.transformed(Symmetry::HALF_TURN);
        Self { rows: reversed(&self.rows), columns: reversed(&self.columns), open }
    }
}
