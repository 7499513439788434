//! What a file of boards is read as.

use crate::board::Square;
use crate::notation::conventions::Base;
use crate::notation::guard::Skipped;
use crate::notation::place::Numbering;
use crate::notation::shapes::List;

/// The queens of a board, all on it, or why they cannot be read.
pub type Queens = Result<Vec<Square>, String>;

/// One board as it was written, right or wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    /// The line on which it starts. A binary file has no lines.
    pub line: Option<usize>,
    /// Its own size, which may not be that of the others.
    pub n: u32,
    pub queens: Queens,
}

impl Board {
    /// The board of `columns`, which count from 0. If there are not `n` of them, they are not even
    /// copied.
    pub fn of_columns(columns: &[i32], n: u32) -> Self {
        let rows = columns.len() as u32;
        let list =
            || List::new(columns.iter().map(|&it| it.into()).collect(), Numbering::Format(0));
        let queens =
            if rows == n { list().queens(Base::Format(0)) } else { Err(size_fault(rows, n)) };
        Self { line: None, n: rows, queens }
    }
}

/// One thing that a file of boards yields.
pub enum Entry {
    Board(Board),
    /// The boards from here on are to be of this size.
    Size(u32),
    /// The lines that are no part of a board, such as titles. It comes last.
    Skipped(Skipped),
}

/// `squares` sorted, so that one that is said twice is said once.
pub fn in_order(mut squares: Vec<Square>) -> Vec<Square> {
    squares.sort_unstable();
    squares.dedup();
    squares
}

/// The fault of a board that has so many `rows` in place of `n`.
pub fn size_fault(rows: u32, n: u32) -> String {
    format!("it has {rows} row{}, but n is {n}", if rows == 1 { "" } else { "s" })
}
