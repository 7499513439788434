//! Reads a file of boards one at a time, in bounded memory. A board that is broken is a board like
//! any other, with the cause in place of its queens.

mod layout;
mod npy;
mod numbers;
mod table;
#[cfg(test)]
mod tests;
mod text;

use std::io::{BufReader, Cursor, Read};

use super::pieces::{Piece, Pieces};
use super::{Conventions, ParseError, encoding};
use crate::board::Square;
pub(super) use numbers::columns_in;
pub(super) use table::Table;
pub use text::size_fault;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    /// Where it starts. A binary file has no lines.
    pub line: Option<usize>,
    /// Its own size, which may not be that of the others.
    pub n: u32,
    /// All on the board.
    pub queens: Result<Vec<Square>, String>,
}

pub enum Entry {
    Board(Board),
    /// Something that is no part of a board, such as a title.
    Text(Piece),
}

impl Entry {
    /// Where it is, if it is a line or a list that was passed over.
    pub fn skipped_line(&self) -> Option<usize> {
        let Self::Text(piece) = self else { return None };
        (piece.origin != super::pieces::Origin::Fragment).then_some(piece.line)
    }
}

pub struct Boards {
    /// The size that was expected, or else that of most of the first boards.
    pub n: Option<u32>,
    entries: Box<dyn Iterator<Item = Result<Entry, ParseError>> + Send>,
}

impl Boards {
    /// Reads as far as it takes to recognise the format. `n` is the size to expect, if it is known.
    pub fn new(
        mut input: impl Read + Send + 'static,
        n: Option<u32>,
        conventions: &Conventions,
    ) -> Result<Self, ParseError> {
        let mut start = Vec::new();
        input.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut start)?;
        if start == npy::MAGIC {
            let array = npy::Array::new(BufReader::new(input), conventions)?;
            return Ok(Self { n: n.or(Some(array.n)), entries: Box::new(array) });
        }
        let bytes = encoding::decode(Cursor::new(start).chain(input))?.bytes;
        Self::of_pieces(Pieces::new(BufReader::with_capacity(1 << 16, bytes)), n, conventions)
    }

    pub(super) fn of_pieces(
        mut pieces: impl Iterator<Item = Result<Piece, ParseError>> + Send + 'static,
        n: Option<u32>,
        conventions: &Conventions,
    ) -> Result<Self, ParseError> {
        let (sample, layout) = layout::recognise(&mut pieces, n, conventions)?;
        let n = layout.n;
        let pieces = sample.into_iter().map(Ok).chain(pieces);
        Ok(Self { n, entries: Box::new(text::Reader::new(pieces, layout, conventions)) })
    }
}

impl Iterator for Boards {
    type Item = Result<Entry, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.entries.next()
    }
}
