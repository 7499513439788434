//! The report of the lines that were skipped, so that none is passed over in silence.

use std::fmt;

/// What the guard has let pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    pub count: u64,
    /// The number of the first skipped line, and the start of its text.
    pub first: Option<(usize, String)>,
}

impl Skipped {
    pub fn add(&mut self, line: usize, excerpt: &str) {
        self.count += 1;
        if self.first.as_ref().is_none_or(|(first_line, _)| line < *first_line) {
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
