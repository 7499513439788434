//! The variables of a model, such as `Q_1 = 2` and `Q_2 = 4`, which together are a list of columns.

use std::collections::BTreeMap;

use super::record::Record;
use crate::board::Problem;
use crate::notation::guard::Unread;
use crate::notation::located::Located;
use crate::notation::place::Numbering;
use crate::notation::shapes::{List, Purpose, Variable};

/// The variables of one board so far.
pub struct Variables {
    first_line: usize,
    values: BTreeMap<i64, Option<i64>>,
}

impl Variables {
    pub fn new(first_line: usize) -> Self {
        Self { first_line, values: BTreeMap::new() }
    }

    /// Whether `variable` can belong to the same board. One that comes again starts the next.
    pub fn has_room_for(&self, variable: &Variable) -> bool {
        !self.values.contains_key(&variable.index) && self.values.len() <= Problem::MAX_N as usize
    }

    pub fn add(&mut self, variable: Variable) {
        self.values.insert(variable.index, variable.value);
    }

    pub fn into_record(self, purpose: Purpose) -> Located<Record> {
        let count = self.values.len();
        // So few may be any two figures of a log.
        let record = if count < 4 && (purpose != Purpose::Answer || count == 1) {
            Record::Unread(Unread::line(&self.text()).into())
        } else {
            Record::List(self.list())
        };
        Located::new(self.first_line, record)
    }

    /// The values in order. The variables' numbers only give that order, so they may start at 0
    /// where the values start at 1.
    fn list(&self) -> List {
        let count = self.values.len();
        let first = i64::from(!self.values.contains_key(&0));
        let mut columns = Vec::with_capacity(count);
        for index in first..first + count as i64 {
            match self.values.get(&index) {
                Some(&Some(column)) => columns.push(column),
                _ => return List::broken(count, format!("variable {index} has no column")),
            }
        }
        List::new(columns, Numbering::Unstated)
    }

    fn text(&self) -> String {
        let texts = self
            .values
            .iter()
            .map(|(index, value)| format!("variable {index} = {}", value.unwrap_or(0)));
        Vec::from_iter(texts).join(", ")
    }
}
