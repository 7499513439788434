//! What is left of a board once its forced queens stand: a smaller board, whose rows and columns
//! need not be adjacent.

use crate::board::{Matrix, Square, Symmetry, lines};

/// Places each queen that is the only choice of its row or column, until there is no more of them.
/// Returns None if that leaves a row or column without an open square.
pub fn settle(matrix: &Matrix) -> Option<Matrix> {
    let mut matrix = matrix.clone();
    let mut placed = 0u64;
    loop {
        // The columns that are open in at least one row, and in at least two.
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

/// Some rows of a board, as many of its columns, and the open squares where they meet.
#[derive(Clone)]
pub struct Residue {
    /// Where the free rows lie on the whole board, in order.
    pub rows: Vec<u32>,
    /// Where the free columns lie, in order.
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
        let open_in = |row: u32| settled.rows()[row as usize];
        let rows: Vec<u32> =
            (0..settled.n() as u32).filter(|&row| !open_in(row).is_power_of_two()).collect();
        let free_columns = rows.iter().fold(0, |all, &row| all | open_in(row));
        // Renumbers a set of columns by their positions among the free ones.
        let compact = |open: u64| {
            let columns = lines(free_columns).enumerate();
            columns.fold(0, |set, (at, column)| set | (open >> column & 1) << at)
        };
        let open = Matrix::from_rows(rows.iter().map(|&row| compact(open_in(row))).collect())
            .expect("a settled matrix has as many free columns as free rows");
        let columns = lines(free_columns).map(|column| column as u32).collect();
        Self { rows, columns, open }
    }

    /// The number of its rows, and of its columns.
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
