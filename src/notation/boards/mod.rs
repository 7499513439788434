//! Reads a file of boards one at a time, in bounded memory. A board that is broken is a board like
//! any other, with the cause in place of its queens.

mod answer;
mod board;
mod candidate;
mod deciding;
mod judge;
mod npy;
mod records;
mod sift;
mod survey;
#[cfg(test)]
mod tests;
mod text;

use std::io::{BufReader, Cursor, Read};

pub use self::answer::{MAX_ANSWER_BYTES, board_in};
pub use self::board::{Board, Entry};
pub use self::judge::{FaultKind, Judgement};
use super::conventions::Conventions;
use super::encoding;
use super::error::ParseError;

/// The entries of a file of boards, which is text or a NumPy array.
pub struct Boards {
    /// The size that was expected, or else that of most of the first boards, or else one that a
    /// line states.
    pub n: Option<u32>,
    /// Where numbers start, if the boards show it and the user has not said.
    pub base: Option<u8>,
    entries: Box<dyn Iterator<Item = Result<Entry, ParseError>> + Send>,
}

impl Boards {
    /// Reads as far as it takes to learn the size. `n` is the size to expect, if it is known.
    pub fn new(
        mut input: impl Read + Send + 'static,
        n: Option<u32>,
        conventions: &Conventions,
    ) -> Result<Self, ParseError> {
        let mut start = Vec::new();
        input.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut start)?;
        if start == npy::MAGIC {
            let array = npy::ArrayReader::new(input, conventions)?;
            return Ok(Self {
                n: n.or(Some(array.n)),
                base: array.shown_base,
                entries: Box::new(array),
            });
        }
        let bytes = encoding::decode(Cursor::new(start).chain(input))?.bytes;
        let reader =
            text::TextReader::new(BufReader::with_capacity(1 << 16, bytes), n, conventions)?;
        Ok(Self { n: reader.n, base: reader.shown_base(), entries: Box::new(reader) })
    }
}

impl Iterator for Boards {
    type Item = Result<Entry, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.entries.next()
    }
}
