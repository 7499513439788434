//! A problem as the index is asked it: the rows that rule some solutions out.

use crate::board::lines;

/// A set of columns for each row of the largest board that has an index.
pub type Squares = [u16; 16];

/// The squares that a solution may use.
///
/// A placed queen closes dozens of squares, but a solution that has the queen keeps off them anyway.
/// So they are open here, and the queen costs one row with one open square.
#[derive(Clone, Copy)]
pub struct Filter {
    /// The rows past the board's last are all open.
    pub open: Squares,
    /// The rows that have at most one open square, as a bit each. They rule out the most.
    pub forced_rows: u64,
    /// The other rows that have a closed square.
    pub narrowed_rows: u64,
}

impl Filter {
    /// The filter with the same solutions as the matrix that has these `rows`.
    pub fn new(rows: impl ExactSizeIterator<Item = u64>) -> Self {
        let all_rows = (1u64 << rows.len()) - 1;
        let off_the_board = !all_rows as u16;
        let mut open = [u16::MAX; 16];
        let mut forced_rows = 0;
        for (row, columns) in rows.enumerate() {
            open[row] = columns as u16 | off_the_board;
            forced_rows |= u64::from(columns & columns.wrapping_sub(1) == 0) << row;
        }
        let mut narrowed_rows = 0;
        for row in lines(all_rows & !forced_rows) {
            for queens_row in lines(forced_rows) {
                let queen = open[queens_row] & !off_the_board;
                let away = row.abs_diff(queens_row);
                open[row] |= queen | queen << away | queen >> away;
            }
            narrowed_rows |= u64::from(open[row] != u16::MAX) << row;
        }
        Self { open, forced_rows, narrowed_rows }
    }
}
