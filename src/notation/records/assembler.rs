//! Joins what takes several lines: the rows of a grid, a wrapped list, and a model's variables.

use std::collections::{BTreeMap, HashSet};

use super::grid::Grid;
use super::grids::{Grids, Records};
use super::record::Record;
use super::table::Table;
use crate::board::Problem;
use crate::notation::conventions::Conventions;
use crate::notation::number::as_size;
use crate::notation::place::Numbering;
use crate::notation::shapes::{Doubt, Form, Leftover, List, Part, Purpose, Row, Scanner, Setting};
use crate::notation::tokens::{Kind, Span};

/// No program wraps its lines after fewer numbers, unless it marks the wrap with a comma or an indent.
const LEAST_WRAPPED: usize = 8;

pub struct Assembler {
    scanner: Scanner,
    joiner: Joiner,
    /// How many columns a header has numbered. Each line under it starts with its own number.
    numbered: Option<usize>,
    table: Option<Table>,
}

impl Assembler {
    pub fn new(purpose: Purpose, conventions: &Conventions) -> Self {
        let grids = Grids::new(purpose, conventions);
        let joiner = Joiner {
            purpose,
            grids,
            list: None,
            variables: None,
            last_row: None,
            ready: Records::new(),
        };
        Self {
            scanner: Scanner::new(purpose, &conventions.symbols),
            joiner,
            numbered: None,
            table: None,
        }
    }

    /// For free text that may hold a board of `n`.
    pub fn for_answer(n: usize) -> Self {
        let mut assembler = Self::new(Purpose::Answer, &Conventions::default());
        assembler.scanner.size = Some(n).filter(|&n| n > 3);
        assembler
    }

    /// Returns whether `span` holds a shape.
    pub fn read(&mut self, span: &Span) -> bool {
        if let Some(table) = Table::of_header(span) {
            self.table = Some(table);
            self.joiner.end();
            return true;
        }
        if let Some(list) = self.table.as_ref().and_then(|table| table.row(span)) {
            self.joiner.push(span.line(), Part::List(list));
            return true;
        }
        let (mut span, mut has_parts) = (span.clone(), false);
        let header =
            self.joiner.list.as_ref().filter(|it| it.is_indented() && it.list.is_counting());
        let columns = header.map(|it| it.list.length).or(self.numbered);
        if columns.is_some() && span.has(Kind::Number) {
            let is_numbered = |&columns: &usize| {
                span.first().is_some_and(|it| it.kind() == Kind::Number)
                    && span.clone().count() == columns + 1
            };
            self.numbered = columns.filter(is_numbered);
            if self.numbered.is_some() {
                self.joiner.list.take_if(|it| it.is_indented() && it.list.is_counting());
                span.next();
            }
        }
        let is_found = self.scanner.read(&span, &mut |line, part| {
            has_parts = true;
            self.joiner.push(line, part);
        });
        if !has_parts && span.has(Kind::Word) {
            match self.joiner.purpose {
                Purpose::Answer => self.joiner.end(),
                _ => self.joiner.grids.pass_prose(&mut self.joiner.ready),
            }
        }
        is_found
    }

    /// Lets a lone `#` be a board.
    pub fn expect_one_square(&mut self) {
        self.joiner.grids.expects_one = true;
    }

    /// Nothing more belongs to the records so far.
    pub fn end(&mut self) {
        self.joiner.end();
    }

    /// The next record that is whole, and the line that it starts on.
    pub fn take(&mut self) -> Option<(usize, Record)> {
        self.joiner.ready.pop_front()
    }
}

/// A list that the next line may add to, or show to be a header.
struct Held {
    line: usize,
    last_line: usize,
    list: List,
    /// The numbers so far, once it has been wrapped.
    seen: HashSet<i64>,
}

impl Held {
    fn is_indented(&self) -> bool {
        matches!(self.list.setting, Setting::Alone { is_indented: true, .. })
    }

    /// Adds `next` if this list lacks numbers, and `next` repeats none. Two boards always share some.
    fn wrap(&mut self, line: usize, next: &[i64], is_indented: bool) -> bool {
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
        (self.list.length, self.last_line) = (columns.len(), line);
        true
    }
}

struct Joiner {
    purpose: Purpose,
    grids: Grids,
    list: Option<Held>,
    /// The line of the first, and the value of each.
    variables: Option<(usize, BTreeMap<i64, Option<i64>>)>,
    /// The width of the row just before.
    last_row: Option<usize>,
    ready: Records,
}

impl Joiner {
    fn push(&mut self, line: usize, part: Part) {
        let last_row = self.last_row;
        if !matches!(part, Part::Row(Row { doubt: Some(_), .. })) {
            self.last_row = None;
        }
        let record = match part {
            Part::Row(row) => {
                if row.doubt.is_none() {
                    self.last_row = Some(row.width);
                    let purpose = self.purpose;
                    self.list.take_if(|it| numbers_columns(&it.list, row.width, purpose));
                }
                if row.doubt == Some(Doubt::Numbers) && self.list.is_some() {
                    let numbers = match row.form {
                        Form::Packed => Vec::from_iter(row.cells.parse()),
                        _ => Vec::from_iter(row.cells.bytes().map(|it| i64::from(it == b'1'))),
                    };
                    if !numbers.is_empty() && self.wrap(line, &numbers, false) {
                        return;
                    }
                }
                if matches!(row.doubt, None | Some(Doubt::Numbers)) {
                    self.end_lists();
                }
                return self.grids.push(line, &row, &mut self.ready);
            }
            Part::Variable { index, value } => return self.push_variable(line, index, value),
            Part::List(list) => return self.push_list(line, list, last_row),
            Part::Number(text) if text.parse().is_ok_and(|it| self.wrap(line, &[it], false)) => {
                return;
            }
            Part::Pair(pair) if self.wrap(line, &pair, false) => return,
            // It may yet prove to be prose, and so ends nothing.
            Part::Leftover(leftover) => {
                return self.ready.push_back((line, Record::Leftover(leftover)));
            }
            Part::Fen(text) => Record::Grid(Grid::of_fen(line, text)),
            Part::Squares(places) => Record::Squares(places),
            Part::Number(text) => Record::Number(text.to_owned()),
            Part::Pair(pair) => Record::Pair(pair),
            Part::Size(size) => Record::Size(size),
            Part::End => Record::End,
        };
        self.end();
        self.grids.expects_one = matches!(&record, Record::Size([1, 1]))
            || matches!(&record, Record::Number(it) if it == "1");
        self.ready.push_back((line, record));
    }

    fn wrap(&mut self, line: usize, next: &[i64], is_indented: bool) -> bool {
        self.list.as_mut().is_some_and(|held| held.wrap(line, next, is_indented))
    }

    fn push_list(&mut self, line: usize, list: List, last_row: Option<usize>) {
        if last_row.is_some_and(|width| numbers_columns(&list, width, self.purpose)) {
            return;
        }
        if let (Setting::Alone { is_indented, .. }, Ok(columns)) = (list.setting, &list.columns)
            && self.wrap(line, columns, is_indented)
        {
            return;
        }
        self.end();
        match list.setting {
            Setting::Bracketed => self.ready.push_back((line, Record::List(list))),
            _ => self.list = Some(Held { line, last_line: line, list, seen: HashSet::new() }),
        }
    }

    fn push_variable(&mut self, line: usize, index: i64, value: Option<i64>) {
        let is_full =
            |it: &BTreeMap<_, _>| it.contains_key(&index) || it.len() > Problem::MAX_N as usize;
        if self.variables.as_ref().is_none_or(|it| is_full(&it.1)) {
            self.end();
        }
        self.variables.get_or_insert_with(|| (line, BTreeMap::new())).1.insert(index, value);
    }

    fn end_lists(&mut self) {
        if self.list.is_none() && self.variables.is_none() {
            return;
        }
        self.ready.extend(self.list.take().map(|it| (it.line, Record::List(it.list))));
        self.ready.extend(
            self.variables.take().map(|(line, values)| (line, of_variables(&values, self.purpose))),
        );
    }

    fn end(&mut self) {
        self.end_lists();
        self.grids.end(&mut self.ready);
    }
}

/// Whether `list` numbers the columns of the grid beside it. In a file of boards it may be a wrong board.
fn numbers_columns(list: &List, width: usize, purpose: Purpose) -> bool {
    let Setting::Alone { is_indented, .. } = list.setting else { return false };
    list.length == width && list.is_counting() && (is_indented || purpose == Purpose::Problem)
}

/// The variables' numbers only give their order, so they may start at 0 where the values start at 1.
fn of_variables(values: &BTreeMap<i64, Option<i64>>, purpose: Purpose) -> Record {
    let first = i64::from(!values.contains_key(&0));
    let value = |index| {
        values
            .get(&index)
            .copied()
            .flatten()
            .ok_or_else(|| format!("variable {index} has no column"))
    };
    let columns = (first..first + values.len() as i64).map(value).collect::<Result<Vec<_>, _>>();
    match (values.first_key_value(), columns) {
        (Some((index, value)), _)
            if values.len() < 4 && (purpose == Purpose::Problem || values.len() == 1) =>
        {
            let least_n = as_size(value.unwrap_or(0).max(*index));
            Record::Leftover(Leftover::new(&format!("variable {index}"), least_n))
        }
        (_, Ok(columns)) => Record::List(List::new(columns, Numbering::Unstated)),
        (_, Err(cause)) => Record::List(List::broken(values.len(), cause)),
    }
}
