//! A square as it was written, before the board's size and the base of its numbers are known.

use std::fmt;

use super::chess::ChessSquare;
use super::conventions::{Base, Conventions};
use super::number::as_size;
use crate::board::Square;

/// A square by its chess name, or by two numbers whose base may still be open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Named(ChessSquare),
    /// A row and a column.
    Pair([i64; 2], Numbering),
}

/// What the way that a pair is written says of its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numbering {
    /// Nothing shows the base, so the user or the file's boards must.
    Unstated,
    /// `(4, 1)`. As a whole board it counts from 1, as `solve` writes it. As a constraint it says
    /// nothing.
    Tuple,
    /// A custom, which `--base` overrules.
    Custom(u8),
    /// The format fixes the base.
    Format(u8),
}

impl Numbering {
    /// The base to read by, or the question that the user must answer first.
    pub fn base(self, conventions: &Conventions) -> Result<Base, String> {
        match self {
            Self::Unstated | Self::Tuple => conventions.given_base("rows and columns"),
            Self::Custom(first) => Ok(conventions.base_or(first)),
            Self::Format(first) => Ok(Base::Format(first)),
        }
    }
}

impl Place {
    /// This place, with `numbering` if it is a pair that does not state its own.
    pub(super) fn or_numbered(self, numbering: Numbering) -> Self {
        match self {
            Self::Pair(pair, Numbering::Unstated | Numbering::Tuple) => Self::Pair(pair, numbering),
            _ => self,
        }
    }

    /// This place as one queen of a whole board, where a tuple counts from 1.
    pub(super) fn in_board(self) -> Self {
        match self {
            Self::Pair(pair, Numbering::Tuple) => Self::Pair(pair, Numbering::Custom(1)),
            _ => self,
        }
    }

    /// The size of the smallest board that has this place, in either base.
    pub(super) fn least_n(self) -> u32 {
        match self {
            Self::Named(name) => name.least_n(),
            Self::Pair([row, column], _) => as_size(row.max(column)),
        }
    }

    pub(super) fn on_board(self, n: u32, conventions: &Conventions) -> Result<Square, String> {
        let (pair, base) = match self {
            Self::Named(name) => return name.on_board(n),
            Self::Pair(pair, numbering) => (pair, numbering.base(conventions)?),
        };
        let [Some(row), Some(column)] = pair.map(|number| base.line(number, n)) else {
            let [row, column] = pair;
            let rule = base.rule();
            return Err(format!("the square ({row}, {column}) is off the {n} × {n} board: {rule}"));
        };
        Ok(Square::new(row, column))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => name.fmt(f),
            Self::Pair([row, column], _) => write!(f, "({row}, {column})"),
        }
    }
}
