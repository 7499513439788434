//! What the shapes of a line are read as.

use std::collections::BTreeSet;

use crate::board::Square;
use crate::notation::conventions::{Base, Conventions};
use crate::notation::guard::Unread;
use crate::notation::number::{as_size, whole_number};
use crate::notation::place::{Numbering, Place};
use crate::notation::whole_board::base_of_permutation;

const FROM_ZERO: &str = "there is a 0 here, but rows and columns count from 1 without --base 0";

/// Why a text is read, which decides how much doubt a shape may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It states a problem.
    Problem,
    /// It is a file of boards to check.
    Check,
    /// It is an answer in free text. Any shape may be the board, whatever the words around it say.
    Answer,
}

/// One shape of a line, or what is left of the line.
pub enum Part<'a> {
    Row(Row<'a>),
    Variable(Variable),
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
    Unread(Box<Unread>),
}

/// A variable of a model, such as `Q_2 = 3`.
pub struct Variable {
    pub index: i64,
    /// This is None if the value is missing, or no whole number.
    pub value: Option<i64>,
}

/// One row of a drawing.
pub struct Row<'a> {
    /// A symbol for each square.
    pub cells: &'a str,
    pub width: usize,
    pub form: Form,
    pub doubt: Option<Doubt>,
}

/// How the squares of a row are set apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Not at all, as in `.Q..`.
    Packed,
    /// By spaces, commas or the like.
    Spaced,
    /// By bars.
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
    /// A sentence, since words stand before it. It is a row if all of its grid have such a label.
    Labelled,
}

/// A column for each row.
#[derive(Clone, Debug)]
pub struct List {
    pub length: usize,
    /// The numbers as they were written, or why one of them cannot be read.
    pub columns: Result<Vec<i64>, String>,
    pub numbering: Numbering,
    pub setting: Setting,
    /// Whether a comma follows its last number.
    pub is_open: bool,
    /// A hash of its label, which is the same for labels that differ only in their numbers.
    pub label: u64,
    /// Whether a header above it has a name for each of its numbers.
    pub is_tabled: bool,
    /// The text of its entries, which is kept only if `columns` is an error.
    pub entries: String,
}

/// How a list stands in its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// It is all of the line, and so may go on from the line before, or number a grid's columns.
    Alone { is_indented: bool },
    /// It stands within brackets.
    Bracketed,
    /// It stands among words, where it may be statistics.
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
            label: 0,
            is_tabled: false,
            entries: String::new(),
        }
    }

    /// A list of `length` entries that cannot be read, for that `cause`.
    pub fn broken(length: usize, cause: String) -> Self {
        Self { length, columns: Err(cause), ..Self::new(Vec::new(), Numbering::Format(0)) }
    }

    /// The base to read it by. A list that holds each column from 0 is no slip in one that counts
    /// from 1 by custom, and so is refused.
    pub fn base(&self, conventions: &Conventions) -> Result<Base, String> {
        let base = match &self.columns {
            Ok(columns) if !columns.is_empty() => self.numbering.base(conventions)?,
            _ => Base::Format(0),
        };
        let counts_from_zero =
            |it: &Vec<i64>| it.len() > 1 && base_of_permutation(it.iter().copied()) == Some(0);
        if base == Base::Custom(1) && self.columns.as_ref().is_ok_and(counts_from_zero) {
            return Err(FROM_ZERO.to_owned());
        }
        Ok(base)
    }

    /// The queen of each row, or why a column is not on the board.
    pub fn queens(&self, base: Base) -> Result<Vec<Square>, String> {
        let n = self.length as u32;
        let columns = self.columns.as_ref().map_err(String::clone)?;
        let mut queens = Vec::with_capacity(columns.len());
        for (row, &number) in (0..).zip(columns) {
            let Some(column) = base.line(number, n) else {
                return Err(format!("column {number} is off the {n} × {n} board: {}", base.rule()));
            };
            queens.push(Square::new(row, column));
        }
        Ok(queens)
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

    /// Whether it has each column once, counted from 0 or from 1. The empty list has, for n = 0.
    pub fn has_each_once(&self) -> bool {
        let Ok(columns) = &self.columns else { return false };
        columns.is_empty() || base_of_permutation(columns.iter().copied()).is_some()
    }

    /// The base of a list that stands by itself: 0 if it has a 0, and else 1.
    pub fn likely_base(&self) -> Base {
        Base::Shown(self.columns.as_ref().is_ok_and(|columns| !columns.contains(&0)).into())
    }

    /// Whether most numbers are below -1, as in a SAT solver's model. A board marks its empty rows
    /// with -1 alone.
    pub fn is_mostly_negative(&self) -> bool {
        self.columns
            .as_ref()
            .is_ok_and(|it| 2 * it.iter().filter(|&&column| column < -1).count() > it.len())
    }

    /// The smallest board that most of its numbers are on. A time or a rate is on none.
    pub fn least_n(&self) -> u32 {
        let of_entry = |entry: &str| {
            let is_measure = entry.parse::<f64>().is_ok_and(f64::is_finite);
            whole_number("", entry).ok().or(is_measure.then_some(i64::MAX))
        };
        let of_entries = |_: &String| self.entries.split(' ').filter_map(of_entry).collect();
        let mut columns: Vec<i64> = self.columns.as_ref().map_or_else(of_entries, Vec::clone);
        columns.sort_unstable();
        columns.get(columns.len() / 2).map_or(0, |&it| as_size(it))
    }

    /// Its entries, with spaces between them.
    pub fn text(&self) -> String {
        match &self.columns {
            Ok(columns) => Vec::from_iter(columns.iter().map(i64::to_string)).join(" "),
            Err(_) => self.entries.clone(),
        }
    }
}
