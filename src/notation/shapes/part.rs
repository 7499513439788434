//! What the shapes of a line are read as.

use std::collections::BTreeSet;

use crate::board::Square;
use crate::notation::conventions::{Base, Conventions};
use crate::notation::error::quoted;
use crate::notation::number::as_size;
use crate::notation::place::{Numbering, Place};

pub const FROM_ZERO: &str = "there is a 0 here, but rows and columns count from 1 without --base 0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Problem,
    Check,
    /// Any shape may be the board, whatever the words around it say.
    Answer,
}

pub enum Part<'a> {
    Row(Row<'a>),
    /// A variable of a model, such as `Q_2 = 3`.
    Variable {
        index: i64,
        value: Option<i64>,
    },
    Fen(&'a str),
    List(List),
    Squares(Vec<Place>),
    /// A line of one number: a size, a count, or a board such as `2413`.
    Number(&'a str),
    /// A line of two numbers: a square, a size, or a size and a count.
    Pair([i64; 2]),
    /// A line such as `n = 8` or `8x8`.
    Size([i64; 2]),
    /// The end of a list that may hold a board's rows or squares.
    End,
    Leftover(Leftover),
}

pub struct Row<'a> {
    /// A symbol for each square.
    pub cells: &'a str,
    pub width: usize,
    pub form: Form,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Packed,
    Spaced,
    Boxed,
}

/// What else a row may be. The rows around it decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// A rule, such as `-----`.
    Rule(char),
    /// A size such as `100`, or a pair such as `0 1`.
    Numbers,
    /// Text, since its symbols are no squares that we know.
    Foreign,
}

/// A column for each row.
#[derive(Clone, Debug)]
pub struct List {
    pub length: usize,
    pub columns: Result<Vec<i64>, String>,
    pub numbering: Numbering,
    pub setting: Setting,
    /// Whether a comma follows its last number.
    pub is_open: bool,
}

/// How a list stands in its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// It is all of the line, and so may go on from the line before, or number a grid's columns.
    Alone {
        is_indented: bool,
    },
    Bracketed,
    /// Among words, where it may be statistics.
    Worded,
}

impl List {
    pub fn new(columns: Vec<i64>, numbering: Numbering) -> Self {
        Self {
            length: columns.len(),
            columns: Ok(columns),
            numbering,
            setting: Setting::Bracketed,
            is_open: false,
        }
    }

    pub fn broken(length: usize, cause: String) -> Self {
        Self { length, columns: Err(cause), ..Self::new(Vec::new(), Numbering::Format(0)) }
    }

    /// A list that holds each column from 0 is no slip in one that counts from 1, and so is refused.
    pub fn base(&self, conventions: &Conventions) -> Result<Base, String> {
        let base = match &self.columns {
            Ok(columns) if !columns.is_empty() => self.numbering.base(conventions)?,
            _ => Base::Format(0),
        };
        let from_zero = |it: &Vec<i64>| {
            it.contains(&0)
                && it.len() > 1
                && BTreeSet::from_iter(it.iter().copied()).into_iter().eq(0..it.len() as i64)
        };
        match base == Base::Custom(1) && self.columns.as_ref().is_ok_and(from_zero) {
            true => Err(FROM_ZERO.to_owned()),
            false => Ok(base),
        }
    }

    pub fn queens(self, base: Base) -> Result<Vec<Square>, String> {
        let n = self.length as u32;
        let queen = |(row, column)| match base.line(column, n) {
            Some(column) => Ok(Square::new(row, column)),
            None => Err(format!("column {column} is off the {n} × {n} board: {}", base.rule())),
        };
        (0..).zip(self.columns?).map(queen).collect()
    }

    pub fn has_repeats(&self) -> bool {
        self.columns.as_ref().is_ok_and(|it| BTreeSet::from_iter(it).len() < it.len())
    }

    /// Whether it counts up from 0 or 1.
    pub fn is_counting(&self) -> bool {
        let counts = |it: &Vec<i64>| {
            (0..=1).contains(&it[0]) && it.iter().copied().eq(it[0]..it[0] + it.len() as i64)
        };
        self.length > 2 && self.columns.as_ref().is_ok_and(counts)
    }

    /// The smallest board that most of its numbers are on.
    pub fn least_n(&self) -> u32 {
        let mut columns = self.columns.clone().unwrap_or_default();
        columns.sort_unstable();
        columns.get(columns.len() / 2).map_or(0, |&it| as_size(it))
    }
}

/// Text that is no shape and is not surely prose.
#[derive(Clone, Debug)]
pub struct Leftover {
    /// For a message.
    pub quoted: String,
    /// On a smaller board it names no square, as `x86` does not on 8 × 8, and so is prose.
    pub least_n: u32,
}

impl Leftover {
    pub fn new(text: &str, least_n: u32) -> Self {
        Self { quoted: quoted(text.trim()), least_n }
    }
}
