//! What a text is made of.

use std::collections::VecDeque;

use super::grid::Grid;
use crate::notation::guard::Unread;
use crate::notation::located::Located;
use crate::notation::place::Place;
use crate::notation::shapes::List;

/// Records that are ready, in the order that they are to be read.
pub type RecordQueue = VecDeque<Located<Record>>;

/// A whole board, or one thing that stands between boards.
pub enum Record {
    /// A board that is drawn, or in FEN.
    Grid(Grid),
    List(List),
    /// The squares of one line or one list.
    Squares(Vec<Place>),
    /// A line of one number: a size, a count, or a board such as `2413`.
    Number(String),
    /// A line of two numbers: a square, a size, or a size and a count.
    Pair([i64; 2]),
    /// A line such as `n = 8` or `8x8`.
    Size([i64; 2]),
    /// In a file of boards, a size that a title names. The title itself is unread.
    SizeInWords(usize),
    /// The end of a list that may hold a board's squares.
    End,
    Unread(Box<Unread>),
}
