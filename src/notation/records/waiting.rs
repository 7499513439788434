//! Rows that may be something else, such as `----` or `1000`, while they wait for their neighbours
//! to show what they are.

use super::labels::without_labels;
use super::record::{Record, RecordQueue};
use crate::notation::located::Located;
use crate::notation::shapes::{Doubt, Form, Row};

/// Doubtful rows that follow one another and look alike.
pub struct Waiting {
    pub doubt: Doubt,
    pub width: usize,
    pub form: Form,
    /// The cells of each row. Those of a rule are left out.
    pub rows: Vec<Located<String>>,
}

impl Waiting {
    /// An empty group, for rows like `row`.
    pub fn new(row: &Row, doubt: Doubt) -> Self {
        Self { doubt, width: row.width, form: row.form, rows: Vec::new() }
    }

    /// Whether they have the width and the form of `row`.
    pub fn are_like(&self, row: &Row) -> bool {
        self.width == row.width && self.form == row.form
    }

    /// Whether `row` may wait with these. In other symbols a row without a queen may look like a
    /// rule, so rules become foreign rows when they admit one.
    pub fn admits(&mut self, row: &Row, doubt: Doubt) -> bool {
        if !self.are_like(row) {
            return false;
        }
        match (self.doubt, doubt) {
            (Doubt::Foreign, Doubt::Rule(symbol)) => {
                self.rows[0].value.matches(symbol).count() + 1 >= self.width
            }
            (Doubt::Rule(symbol), Doubt::Foreign)
                if row.cells.matches(symbol).count() + 1 == self.width =>
            {
                for row in &mut self.rows {
                    row.value = symbol.to_string().repeat(self.width);
                }
                self.doubt = Doubt::Foreign;
                true
            }
            (own, other) => own == other,
        }
    }

    pub fn push(&mut self, line: usize, row: &Row) {
        let cells = if matches!(self.doubt, Doubt::Rule(_)) { "" } else { row.cells };
        self.rows.push(Located::new(line, cells.to_owned()));
    }

    /// Whether enough rows have come to decide about them. `doubt` is that of the latest.
    pub fn are_enough(&self, doubt: Doubt) -> bool {
        let height = self.rows.len();
        let is_numbered = doubt == Doubt::Labelled
            && height + 1 == self.width
            && without_labels(&self.cells(), self.width).is_some();
        // Three short numbers are no 2 × 2 matrix, and a lone `#` is a board only if nothing
        // follows.
        is_numbered
            || height >= self.width + usize::from(doubt == Doubt::Numbers || self.width == 1)
    }

    pub fn cells(&self) -> Vec<&str> {
        self.rows.iter().map(|row| row.value.as_str()).collect()
    }

    /// Takes their lines out of the unread ones in `out`, since they have proved to be a grid.
    pub fn take_back(&self, out: &mut RecordQueue) {
        let is_row = |line: usize| self.rows.binary_search_by_key(&line, |row| row.line).is_ok();
        out.retain(|record| !(matches!(record.value, Record::Unread(_)) && is_row(record.line)));
    }

    /// The rows as lines of one or two numbers, since they have proved to be no matrix.
    pub fn into_numbers(self) -> impl Iterator<Item = Located<Record>> {
        let digit = |cells: &str, at: usize| i64::from(cells.as_bytes()[at] == b'1');
        self.rows.into_iter().map(move |Located { line, value: cells }| {
            let record = match self.form {
                Form::Packed => Record::Number(cells),
                _ => Record::Pair([digit(&cells, 0), digit(&cells, cells.len() - 1)]),
            };
            Located::new(line, record)
        })
    }
}
