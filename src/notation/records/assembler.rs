//! Joins what takes several lines: the rows of a grid, a wrapped list, and a model's variables.

use std::collections::{BTreeMap, HashSet};

use super::grid::Grid;
use super::grids::{Grids, Records};
use super::record::Record;
use super::table::Table;
use crate::board::Problem;
use crate::notation::conventions::Conventions;
use crate::notation::guard::{Extent, Unread};
use crate::notation::place::{Numbering, Place};
use crate::notation::shapes::{Doubt, Form, List, Part, Purpose, Row, Scanner, Setting, size};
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
            heading: None,
            names_above: None,
            taken: 0,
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
        let mut span = span.clone();
        let mut has_parts = false;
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
            has_parts |= !matches!(part, Part::Unread(_));
            self.joiner.push(line, part);
        });
        if !is_found && self.joiner.purpose == Purpose::Check && span.has(Kind::Word) {
            self.joiner.names_above = names_in(&span);
            if let Some(size) = size::in_words(&span) {
                self.joiner.push_size_in_words(span.line(), size);
            }
        }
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
        self.joiner.taken += 1;
        self.joiner.end();
    }

    /// The next record that is whole, and the line that it starts on.
    pub fn take(&mut self) -> Option<(usize, Record)> {
        // A line stays unread only if the rows that are in doubt prove to be no grid.
        let (line, record) = self.joiner.ready.front()?;
        let is_in_doubt = self.joiner.grids.first_waiting().is_some_and(|first| first <= *line);
        if is_in_doubt && matches!(record, Record::Unread(_)) {
            return None;
        }
        self.joiner.ready.pop_front()
    }
}

/// The numbers of columns that `line` could be the header of. A name may have several words.
fn names_in(line: &Span) -> Option<[usize; 2]> {
    let items = || line.clone().filter(|it| !it.is_group() && it.kind() != Kind::Decoration);
    let is_apart = |gap: &str| gap.contains([',', ';', '|', '\t']) || gap.contains("  ");
    let is_header = items().all(|it| matches!(it.kind(), Kind::Word | Kind::Cells));
    is_header
        .then(|| [items().count(), 1 + items().skip(1).filter(|it| is_apart(it.gap())).count()])
}

/// Whether `places` are `c0 c1 c2` or `c1 c2 c3`, which may number the columns of a grid.
fn may_be_heading(places: &[Place]) -> bool {
    let rank = |place: &Place| match place {
        Place::Named(name) if name.file() == 3 => Some(name.rank() as usize),
        _ => None,
    };
    let counts_from = |first| places.iter().map(rank).eq((first..first + places.len()).map(Some));
    places.len() > 2 && (counts_from(0) || counts_from(1))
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
    /// Squares that the next line may show to be a heading.
    heading: Option<(usize, Vec<Place>)>,
    /// How many columns the table may have whose header stands above.
    names_above: Option<[usize; 2]>,
    /// How many parts it has taken, rows aside.
    taken: u64,
    ready: Records,
}

impl Joiner {
    fn push(&mut self, line: usize, part: Part) {
        if let Part::Unread(mut unread) = part {
            // Its doubtful row has just completed a grid.
            if unread.extent == Extent::Line && self.grids.last_line == line {
                return;
            }
            // It ends nothing, since a title may stand anywhere.
            unread.stretch = Some(self.taken + self.grids.taken);
            if unread.extent == Extent::Line && unread.traces.has_words {
                self.names_above = None;
            }
            // The list above comes first, so that lines reach the guard in their order.
            if self.purpose == Purpose::Check
                && self.list.as_ref().is_some_and(|it| !it.list.is_counting())
            {
                self.ready.extend(self.list.take().map(|it| (it.line, Record::List(it.list))));
            }
            return self.ready.push_back((line, Record::Unread(unread)));
        }
        self.taken += u64::from(!matches!(part, Part::Row(_)));
        let last_row = self.last_row;
        if !matches!(part, Part::Row(Row { doubt: Some(_), .. })) {
            self.last_row = None;
        }
        let record = match part {
            Part::Row(row) => {
                if matches!(row.doubt, None | Some(Doubt::Labelled)) {
                    self.last_row = Some(row.width);
                    let purpose = self.purpose;
                    self.list.take_if(|it| numbers_columns(&it.list, row.width, purpose));
                    self.heading.take_if(|it| row.doubt.is_some() && it.1.len() == row.width);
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
            Part::Unread(_) => unreachable!("it has been handed on"),
            Part::Squares(places) if may_be_heading(&places) => {
                self.end();
                self.heading = Some((line, places));
                return;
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

    /// It holds for the boards below, so the one above must come first, unless the title stands within it.
    fn push_size_in_words(&mut self, line: usize, size: usize) {
        if !self.grids.is_unfinished() && self.grids.first_waiting().is_none() {
            self.end();
            self.ready.push_back((line, Record::SizeInWords(size)));
        }
    }

    fn wrap(&mut self, line: usize, next: &[i64], is_indented: bool) -> bool {
        self.list.as_mut().is_some_and(|held| held.wrap(line, next, is_indented))
    }

    fn push_list(&mut self, line: usize, mut list: List, last_row: Option<usize>) {
        let is_bare = matches!(list.setting, Setting::Alone { .. });
        self.names_above.take_if(|names| !(is_bare && names.contains(&list.length)));
        list.is_tabled = self.names_above.is_some();
        if last_row.is_some_and(|width| numbers_columns(&list, width, self.purpose)) {
            return;
        }
        if let (Setting::Alone { is_indented, .. }, Ok(columns)) = (list.setting, &list.columns)
            && !list.is_tabled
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
        if self.list.is_none() && self.variables.is_none() && self.heading.is_none() {
            return;
        }
        self.ready
            .extend(self.heading.take().map(|(line, places)| (line, Record::Squares(places))));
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
    // An indent may stand above the rows' labels.
    let fits = list.length == width || is_indented && list.length + 1 == width;
    fits && list.is_counting() && (is_indented || purpose == Purpose::Problem)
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
    // So few may be any two figures of a log.
    if values.len() < 4 && (purpose != Purpose::Answer || values.len() == 1) {
        let text = |(index, value): (&i64, &Option<i64>)| {
            format!("variable {index} = {}", value.unwrap_or(0))
        };
        return Record::Unread(
            Unread::line(&Vec::from_iter(values.iter().map(text)).join(", ")).into(),
        );
    }
    Record::List(columns.map_or_else(
        |cause| List::broken(values.len(), cause),
        |columns| List::new(columns, Numbering::Unstated),
    ))
}
