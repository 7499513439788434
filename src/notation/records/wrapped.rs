//! A list of columns that a program may have wrapped over several lines.

use std::collections::HashSet;

use super::record::Record;
use crate::board::Problem;
use crate::notation::located::Located;
use crate::notation::shapes::{List, Setting};

/// No program wraps its lines after fewer numbers, unless it marks the wrap with a comma or an
/// indent.
const LEAST_WRAPPED: usize = 8;

/// A list that the next line may add to, or show to be a header.
pub struct HeldList {
    line: usize,
    last_line: usize,
    pub list: List,
    /// The numbers so far, once it has been wrapped.
    seen: HashSet<i64>,
}

impl HeldList {
    pub fn new(line: usize, list: List) -> Self {
        Self { line, last_line: line, list, seen: HashSet::new() }
    }

    fn is_indented(&self) -> bool {
        matches!(self.list.setting, Setting::Alone { is_indented: true, .. })
    }

    /// Whether it is indented and counts up, as the numbers above a table's columns do.
    pub fn is_numbering(&self) -> bool {
        self.is_indented() && self.list.is_counting()
    }

    /// Adds `next` if this list lacks numbers and `next` repeats none, and returns whether it did.
    /// Two boards always share some numbers.
    pub fn wrap(&mut self, line: usize, next: &[i64], is_indented: bool) -> bool {
        let is_marked = self.list.is_open || (is_indented && !self.is_indented());
        let Ok(columns) = &mut self.list.columns else { return false };
        if line != self.last_line + 1 || !(is_marked || columns.len() >= LEAST_WRAPPED) {
            return false;
        }
        if self.seen.is_empty() {
            let highest = columns.iter().copied().max().unwrap_or(0);
            if highest < columns.len() as i64 + i64::from(!columns.contains(&0)) {
                return false;
            }
            self.seen.extend(columns.iter());
        }
        if next.iter().any(|column| self.seen.contains(column))
            || columns.len() > Problem::MAX_N as usize
        {
            return false;
        }
        self.seen.extend(next);
        columns.extend(next);
        self.list.length = columns.len();
        self.last_line = line;
        true
    }

    pub fn into_record(self) -> Located<Record> {
        Located::new(self.line, Record::List(self.list))
    }
}
