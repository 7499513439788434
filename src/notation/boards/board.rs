//! What a file of boards is read as.

use crate::board::Square;
use crate::notation::conventions::Base;
use crate::notation::guard::Skipped;
use crate::notation::place::Numbering;
use crate::notation::shapes::List;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    /// Where it starts. A binary file has no lines.
    pub line: Option<usize>,
    /// Its own size, which may not be that of the others.
    pub n: u32,
    /// All on the board.
    pub queens: Result<Vec<Square>, String>,
}

impl Board {
    /// They count from 0. If there are not `n` of them, they are not even copied.
    pub fn of_columns(columns: &[i32], n: u32) -> Self {
        let rows = columns.len() as u32;
        let list =
            || List::new(columns.iter().map(|&it| it.into()).collect(), Numbering::Format(0));
        let queens =
            if rows == n { list().queens(Base::Format(0)) } else { Err(size_fault(rows, n)) };
        Self { line: None, n: rows, queens }
    }
}

pub enum Entry {
    Board(Board),
    /// The boards from here on are to be of this size.
    Size(u32),
    /// The lines that are no part of a board, such as titles. It comes last.
    Skipped(Skipped),
}

pub fn size_fault(rows: u32, n: u32) -> String {
    format!("it has {rows} row{}, but n is {n}", if rows == 1 { "" } else { "s" })
}
