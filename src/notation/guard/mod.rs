//! Decides what may be skipped, of the text that no reader has taken.
//!
//! ```text
//! line ──▶ a reader takes it ───────────────▶ record
//!      └─▶ none does ──▶ could it hold a square? ── yes ──▶ refusal, with its line
//!                                               └─ no ───▶ skipped, and reported
//! ```
//!
//! The guard knows no notation and no language, so it also stops those that nobody has thought of. It sees
//! only numbers, letters beside numbers, and runs of symbols.

mod boards;
mod known;
mod problems;
mod symbols;
mod traces;

use std::borrow::Cow;
use std::fmt;

use unicode_normalization::UnicodeNormalization;

pub use self::boards::BoardGuard;
pub use self::problems::ProblemGuard;
pub use self::traces::Traces;
use super::error::excerpt;

/// Makes full-width digits and commas, and their like, into plain ones. Readers get this form too.
#[inline]
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { String::from_iter(text.nfkc()).into() }
}

/// Text that no reader has taken.
#[derive(Clone, Debug)]
pub struct Unread {
    /// Its start, safe to print.
    pub excerpt: String,
    pub traces: Traces,
    pub extent: Extent,
    /// Lines that have the same number here have nothing that was read between them.
    pub stretch: Option<u64>,
    /// The smallest board on which its words state a constraint, whatever the guard finds.
    pub rule_from_n: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Line,
    /// A line of numbers under a header that names each of them.
    TableRow,
    /// One of the lines of a string, which all have the same number.
    InString,
    /// What stands beside a shape, such as its label.
    RestOfLine,
}

impl Unread {
    pub fn line(text: &str) -> Self {
        Self {
            excerpt: excerpt(text.trim()),
            traces: Traces::of(text),
            extent: Extent::Line,
            stretch: None,
            rule_from_n: None,
        }
    }

    /// The smallest board on which it could state a constraint.
    pub fn least_n(&self) -> Option<u32> {
        self.traces.least_n().into_iter().chain(self.rule_from_n).min()
    }
}

/// Where a line stands, to tell whether the next is its neighbour.
#[derive(Clone, Copy)]
struct Position {
    line: usize,
    stretch: Option<u64>,
}

impl Position {
    fn is_just_before(self, next: Self) -> bool {
        match self.stretch.zip(next.stretch) {
            Some((own, other)) => own == other,
            None => next.line.abs_diff(self.line) <= 2,
        }
    }
}

/// What the guard has let pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    pub count: u64,
    /// The line of the first, and its start.
    pub first: Option<(usize, String)>,
}

impl Skipped {
    pub fn add(&mut self, line: usize, excerpt: &str) {
        self.count += 1;
        if self.first.as_ref().is_none_or(|first| line < first.0) {
            self.first = Some((line, excerpt.to_owned()));
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        self.first = self.first.take().into_iter().chain(other.first.clone()).min();
    }

    /// What to tell the user. None if nothing was skipped.
    pub fn note(&self) -> Option<String> {
        self.first.as_ref().map(|_| self.to_string())
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.first, self.count) {
            (None, _) => f.write_str("nothing is skipped"),
            (Some((line, text)), 1) => write!(f, "line {line}, '{text}', is skipped"),
            (Some((line, text)), count) => {
                write!(f, "{count} lines are skipped; the first is line {line}, '{text}'")
            }
        }
    }
}
