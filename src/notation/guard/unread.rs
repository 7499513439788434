//! What the guard is given: text that no reader has taken, and where it stands.

use super::traces::Traces;
use crate::notation::error::excerpt;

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

/// How much of a line an unread text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// A whole line.
    Line,
    /// A line of numbers under a header that names each of them.
    TableRow,
    /// One of the lines of a string, which all have the same number.
    InString,
    /// What stands beside a shape, such as its label.
    RestOfLine,
}

impl Unread {
    /// All of a line, whose words are not known to state a constraint.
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
pub struct Position {
    pub line: usize,
    pub stretch: Option<u64>,
}

impl Position {
    /// Whether nothing was read between this line and `next`. Where that is not known, one line may
    /// stand between them.
    pub fn is_just_before(self, next: Self) -> bool {
        match self.stretch.zip(next.stretch) {
            Some((own, other)) => own == other,
            None => next.line.abs_diff(self.line) <= 2,
        }
    }
}
