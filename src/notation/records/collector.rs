//! Collects what takes several lines into one record: the rows of a grid, a wrapped list, and a
//! model's variables. It drops the lines that only number a grid's columns.

use super::grid::Grid;
use super::grids::Grids;
use super::record::{Record, RecordQueue};
use super::variables::Variables;
use super::wrapped::HeldList;
use crate::notation::conventions::Conventions;
use crate::notation::guard::{Extent, Unread};
use crate::notation::located::Located;
use crate::notation::place::Place;
use crate::notation::shapes::{Doubt, Form, List, Part, Purpose, Row, Setting, Variable};

/// Holds each part until a later one shows that its record is whole.
pub struct Collector {
    purpose: Purpose,
    grids: Grids,
    list: Option<HeldList>,
    variables: Option<Variables>,
    /// The width of the row just before.
    last_row: Option<usize>,
    /// Squares that the next line may show to be a heading.
    heading: Option<Located<Vec<Place>>>,
    /// How many columns the table may have whose header stands above.
    pub names_above: Option<[usize; 2]>,
    /// How many parts it has taken, rows aside.
    taken: u64,
    ready: RecordQueue,
}

impl Collector {
    pub fn new(purpose: Purpose, conventions: &Conventions) -> Self {
        Self {
            purpose,
            grids: Grids::new(purpose, conventions),
            list: None,
            variables: None,
            last_row: None,
            heading: None,
            names_above: None,
            taken: 0,
            ready: RecordQueue::new(),
        }
    }

    pub fn push(&mut self, line: usize, part: Part) {
        if let Part::Unread(unread) = part {
            return self.push_unread(line, unread);
        }
        self.taken += u64::from(!matches!(part, Part::Row(_)));
        let last_row = self.last_row;
        if !matches!(part, Part::Row(Row { doubt: Some(_), .. })) {
            self.last_row = None;
        }
        let record = match part {
            Part::Row(row) => return self.push_row(line, &row),
            Part::Variable(variable) => return self.push_variable(line, variable),
            Part::List(list) => return self.push_list(line, list, last_row),
            Part::Number(text) if text.parse().is_ok_and(|it| self.wrap(line, &[it], false)) => {
                return;
            }
            Part::Pair(pair) if self.wrap(line, &pair, false) => return,
            Part::Unread(_) => unreachable!("it has been handed on"),
            Part::Squares(places) if may_be_heading(&places) => {
                self.end();
                self.heading = Some(Located::new(line, places));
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
        self.ready.push_back(Located::new(line, record));
    }

    /// Hands on text that no reader has taken. It ends nothing, since a title may stand anywhere.
    fn push_unread(&mut self, line: usize, mut unread: Box<Unread>) {
        // A line whose doubtful row has just completed a grid has been read after all.
        if unread.extent == Extent::Line && self.grids.last_line == line {
            return;
        }
        unread.stretch = Some(self.taken + self.grids.taken);
        if unread.extent == Extent::Line && unread.traces.has_words {
            self.names_above = None;
        }
        // The list above comes first, so that lines reach the guard in their order.
        if self.purpose == Purpose::Check
            && self.list.as_ref().is_some_and(|it| !it.list.is_counting())
        {
            self.ready.extend(self.list.take().map(HeldList::into_record));
        }
        self.ready.push_back(Located::new(line, Record::Unread(unread)));
    }

    #[inline]
    fn push_row(&mut self, line: usize, row: &Row) {
        if matches!(row.doubt, None | Some(Doubt::Labelled)) {
            self.last_row = Some(row.width);
            // What stands just above the row may prove to number its columns.
            let purpose = self.purpose;
            self.list.take_if(|it| numbers_columns(&it.list, row.width, purpose));
            self.heading.take_if(|it| row.doubt.is_some() && it.value.len() == row.width);
        }
        // A row such as `10` or `0 1` may be the end of a wrapped list.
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
        self.grids.push(line, row, &mut self.ready);
    }

    /// Takes a size that a title names. It holds for the boards below, so the board above is ended
    /// first. A title within a grid names none.
    pub fn push_size_in_words(&mut self, line: usize, size: usize) {
        if !self.grids.is_unfinished() && self.grids.first_waiting().is_none() {
            self.end();
            self.ready.push_back(Located::new(line, Record::SizeInWords(size)));
        }
    }

    /// Returns whether the numbers `next` have been added to the list that is held.
    fn wrap(&mut self, line: usize, next: &[i64], is_indented: bool) -> bool {
        self.list.as_mut().is_some_and(|held| held.wrap(line, next, is_indented))
    }

    /// `last_row` is the width of the row just above the list, if there is one.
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
            Setting::Bracketed => self.ready.push_back(Located::new(line, Record::List(list))),
            _ => self.list = Some(HeldList::new(line, list)),
        }
    }

    fn push_variable(&mut self, line: usize, variable: Variable) {
        if !self.variables.as_ref().is_some_and(|it| it.has_room_for(&variable)) {
            self.end();
        }
        self.variables.get_or_insert_with(|| Variables::new(line)).add(variable);
    }

    /// Takes note of a line of words that has no shape. In an answer it ends any board.
    pub fn pass_prose(&mut self) {
        match self.purpose {
            Purpose::Answer => self.end(),
            _ => self.grids.pass_prose(&mut self.ready),
        }
    }

    /// How many columns the list that is held numbers, if it looks like such a header.
    pub fn numbered_columns(&self) -> Option<usize> {
        self.list.as_ref().filter(|it| it.is_numbering()).map(|it| it.list.length)
    }

    /// Drops that list, since it has proved to be a header.
    pub fn drop_numbering(&mut self) {
        self.list.take_if(|it| it.is_numbering());
    }

    pub fn expect_one_square(&mut self) {
        self.grids.expects_one = true;
    }

    /// Makes records of all that is held, but for rows.
    fn end_lists(&mut self) {
        if self.list.is_none() && self.variables.is_none() && self.heading.is_none() {
            return;
        }
        if let Some(heading) = self.heading.take() {
            self.ready.push_back(Located::new(heading.line, Record::Squares(heading.value)));
        }
        if let Some(list) = self.list.take() {
            self.ready.push_back(list.into_record());
        }
        if let Some(variables) = self.variables.take() {
            self.ready.push_back(variables.into_record(self.purpose));
        }
    }

    /// Makes records of all that is held.
    pub fn end(&mut self) {
        self.end_lists();
        self.grids.end(&mut self.ready);
    }

    /// Ends as `end` does, and counts as a part, so that the unread lines before and after are no
    /// neighbours.
    pub fn interrupt(&mut self) {
        self.taken += 1;
        self.end();
    }

    /// The next record that is whole.
    pub fn take(&mut self) -> Option<Located<Record>> {
        // A line stays unread only if the rows that are in doubt prove to be no grid.
        let next = self.ready.front()?;
        let is_in_doubt = self.grids.first_waiting().is_some_and(|first| first <= next.line);
        if is_in_doubt && matches!(next.value, Record::Unread(_)) {
            return None;
        }
        self.ready.pop_front()
    }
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

/// Whether `list` numbers the columns of the grid beside it. In a file of boards it may be a wrong
/// board.
fn numbers_columns(list: &List, width: usize, purpose: Purpose) -> bool {
    let Setting::Alone { is_indented, .. } = list.setting else { return false };
    // An indent may stand above the rows' labels.
    let fits = list.length == width || is_indented && list.length + 1 == width;
    fits && list.is_counting() && (is_indented || purpose == Purpose::Problem)
}
