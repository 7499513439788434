//! What the shapes of a line are read as.

use std::collections::BTreeSet;

use crate::board::Square;
use crate::notation::conventions::{Base, Conventions};
use crate::notation::guard::Unread;
use crate::notation::number::{as_size, whole_number};
use crate::notation::place::{Numbering, Place};

const FROM_ZERO: &str = "there is a 0 here, but rows and columns count from 1 without --base 0";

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
    Unread(Box<Unread>),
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
    /// A sentence, since words stand before it. It is a row if all of its grid have such a label.
    Labelled,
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
    /// The same for lists whose labels differ only in their numbers.
    pub label: u64,
    /// Whether a header above it has a name for each of its numbers.
    pub is_tabled: bool,
    /// If `columns` is an error: the text of its entries.
    pub entries: String,
}

/// How a list stands in its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
            label: 0,
            is_tabled: false,
            entries: String::new(),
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

    pub fn queens(&self, base: Base) -> Result<Vec<Square>, String> {
        let n = self.length as u32;
        let queen = |(row, column)| match base.line(column, n) {
            Some(column) => Ok(Square::new(row, column)),
            None => Err(format!("column {column} is off the {n} × {n} board: {}", base.rule())),
        };
        (0..)
            .zip(self.columns.as_ref().map_err(String::clone)?.iter().copied())
            .map(queen)
            .collect()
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

    /// Whether its numbers differ, and none is past their count. They may start at 0 or at 1.
    pub fn has_each_once(&self) -> bool {
        let Ok(columns) = &self.columns else { return false };
        if columns.len() < 64 {
            let bit = |&column: &i64| if (0..64).contains(&column) { 1u64 << column } else { 0 };
            let all = columns.iter().fold(0, |all, column| all | bit(column));
            let from_zero = (1 << columns.len()) - 1;
            return all == from_zero || all == from_zero << 1;
        }
        let fits = |first: i64| {
            columns.iter().all(|it| (first..first + columns.len() as i64).contains(it))
        };
        (fits(0) || fits(1)) && !self.has_repeats()
    }

    /// The base of a list that stands by itself.
    pub fn likely_base(&self) -> Base {
        Base::Shown(self.columns.as_ref().is_ok_and(|columns| !columns.contains(&0)).into())
    }

    /// As in a SAT solver's model. A board marks its empty rows with -1 alone.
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
