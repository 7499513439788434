//! Which of the usual symbols a grid uses. That shows whether a doubtful row could be one of its
//! rows, and whether a symbol may mean something else.

use crate::notation::conventions::{BLANK, Content, Symbols};

/// The usual symbols, each with a bit. Others cannot be mistaken for anything.
const USUAL: [char; 10] = ['.', '_', '·', BLANK, '-', '0', '1', 'Q', '*', '#'];
/// The bits of the symbols that stand for open squares.
const OPEN: u16 = 0b11_1111;

/// The bit of `symbol`, or 0 if it is not a usual one. All queens share a bit.
fn bit(symbol: char) -> u16 {
    match symbol {
        '.' => 1,
        'Q' | 'q' | '♛' | '♕' => 1 << 7,
        _ => USUAL.iter().position(|&it| it == symbol).map_or(0, |at| 1 << at),
    }
}

/// The usual symbols that some rows use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Used(u16);

impl Used {
    /// Tells a grid in other symbols from FEN, which has no usual ones either.
    pub(super) const OTHER_SYMBOLS: Self = Self(1 << 15);

    #[inline]
    pub(super) fn of(symbol: char) -> Self {
        Self(bit(symbol))
    }

    pub fn has(self, symbol: char) -> bool {
        self.0 & bit(symbol) != 0
    }

    pub fn has_open(self) -> bool {
        self.0 & OPEN != 0
    }

    /// The first symbol in use that stands for `content`.
    pub fn first(self, content: Content) -> Option<char> {
        USUAL
            .into_iter()
            .find(|&it| self.has(it) && Symbols::default().meaning(it) == Some(content))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// A symbol that may mean something else, since another already means the same.
    pub(super) fn rival(self) -> Option<char> {
        let is_beside =
            |symbol, others: u16| self.has(symbol) && self.0 & others & !bit(symbol) != 0;
        let drawn = OPEN & !bit('0') & !bit(BLANK) | bit('Q');
        if is_beside('-', OPEN & !bit(BLANK)) {
            Some('-')
        } else if is_beside('0', OPEN) {
            Some('0')
        } else if is_beside('1', drawn) {
            Some('1')
        } else {
            None
        }
    }
}
