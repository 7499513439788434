//! Decides which rows make a grid.
//!
//! A grid ends when it is square. Empty lines and titles may stand within it, so a short one shows only
//! when the rows after it do not fit. A doubtful row, such as `----` or `1000`, waits for its neighbours.

use std::collections::{HashSet, VecDeque};

use super::grid::{DrawnRow, Fault, Grid, Used};
use super::record::Record;
use crate::board::Problem;
use crate::notation::conventions::{BLANK, Conventions, Mark};
use crate::notation::draft::MAX_CONSTRAINTS;
use crate::notation::error::ParseError;
use crate::notation::shapes::{Doubt, Form, Purpose, Row};

/// Numbers with more digits are no sizes.
const MAX_SIZE_DIGITS: usize = 7;

pub type Records = VecDeque<(usize, Record)>;

/// Doubtful rows that follow one another and look alike.
struct Waiting {
    doubt: Doubt,
    width: usize,
    form: Form,
    /// Each row's line and cells. Those of a rule are left out.
    rows: Vec<(usize, String)>,
}

pub struct Grids {
    purpose: Purpose,
    conventions: Conventions,
    rows: Vec<DrawnRow>,
    marks: Vec<(u32, Mark)>,
    used: Used,
    waiting: Option<Waiting>,
    /// Whether a lone `#` is a board, as it is under the size 1.
    pub expects_one: bool,
}

impl Grids {
    pub fn new(purpose: Purpose, conventions: &Conventions) -> Self {
        let (rows, marks, conventions) = (Vec::new(), Vec::new(), conventions.clone());
        Self {
            purpose,
            conventions,
            rows,
            marks,
            used: Used::default(),
            waiting: None,
            expects_one: false,
        }
    }

    pub fn push(&mut self, line: usize, row: &Row, out: &mut Records) {
        match row.doubt {
            Some(doubt) if !self.joins(line, row, doubt) => self.wait(line, row, doubt, out),
            _ => {
                if self.waiting.is_some() {
                    self.settle_beside(row, out);
                }
                self.add(line, row, out);
            }
        }
    }

    /// Whether a doubtful row belongs with the rows before it.
    fn joins(&self, line: usize, row: &Row, doubt: Doubt) -> bool {
        let Some(last) = self.rows.last().filter(|_| self.waiting.is_none()) else { return false };
        let is_unfinished = self.size().is_none_or(|n| self.rows.len() < n);
        let fits = (row.width, row.form) == (last.width, last.form);
        match doubt {
            Doubt::Rule('*' | '#') if is_unfinished && line <= last.line + 1 && !fits => {
                self.purpose == Purpose::Problem && row.width.abs_diff(last.width) < 2
            }
            Doubt::Rule('_') if is_unfinished => fits,
            _ => {
                fits && (is_unfinished || line <= last.line + 1)
                    && self.may_be_row(doubt, self.used)
            }
        }
    }

    /// Whether a grid that has `used` these symbols could have such a row.
    fn may_be_row(&self, doubt: Doubt, used: Used) -> bool {
        match doubt {
            Doubt::Rule('*' | '#') if self.purpose == Purpose::Problem => true,
            Doubt::Rule(symbol @ ('*' | '#')) => used.has(symbol),
            Doubt::Rule(symbol) => used.has(symbol) || !used.has_open(),
            Doubt::Numbers => used.has('0') || used.has('1'),
            Doubt::Foreign => false,
        }
    }

    fn wait(&mut self, line: usize, row: &Row, doubt: Doubt, out: &mut Records) {
        if self
            .waiting
            .as_ref()
            .is_some_and(|it| (it.doubt, it.width, it.form) != (doubt, row.width, row.form))
        {
            self.settle(out);
        }
        let (width, form) = (row.width, row.form);
        let waiting = self.waiting.get_or_insert(Waiting { doubt, width, form, rows: Vec::new() });
        let cells = if matches!(doubt, Doubt::Rule(_)) { "" } else { row.cells };
        waiting.rows.push((line, cells.to_owned()));
        // Three short numbers are no 2 × 2 matrix, and a lone `#` is a board only if nothing follows.
        if waiting.rows.len() >= width + usize::from(doubt == Doubt::Numbers || width == 1) {
            self.settle(out);
        }
    }

    /// A title under one rule shows that it is no row.
    pub fn pass_prose(&mut self, out: &mut Records) {
        if self.waiting.as_ref().is_some_and(|it| it.rows.len() == 1) {
            self.settle(out);
        }
    }

    /// Decides about the waiting rows, since a sure `row` follows them.
    fn settle_beside(&mut self, row: &Row, out: &mut Records) {
        let used =
            DrawnRow::read(0, row, &self.conventions.symbols, self.purpose, &mut Vec::new()).used;
        let may_be_row = |it: &Waiting| {
            (it.width, it.form) == (row.width, row.form) && self.may_be_row(it.doubt, used)
        };
        match self.waiting.as_ref().is_some_and(may_be_row) {
            true => self.adopt(out),
            false => self.settle(out),
        }
    }

    /// Decides about the waiting rows by themselves: they are a grid if they are most of one.
    fn settle(&mut self, out: &mut Records) {
        let Some(Waiting { doubt, width, form, rows }) = &self.waiting else { return };
        let (height, width, is_problem) = (rows.len(), *width, self.purpose == Purpose::Problem);
        let is_most = height > 2 && 2 * height > width;
        let is_grid = match doubt {
            Doubt::Rule(BLANK) => false,
            Doubt::Rule(symbol) if width < 3 => {
                *symbol != '-' && height == width && (width == 2 || self.expects_one)
            }
            Doubt::Numbers if width == 2 => {
                let may_be_sizes =
                    *form == Form::Packed && rows.iter().all(|row| row.1.starts_with('1'));
                is_problem && height == 2 && !may_be_sizes && self.conventions.pairs.is_none()
            }
            Doubt::Numbers => is_most && (width > MAX_SIZE_DIGITS || !is_problem),
            Doubt::Rule(_) | Doubt::Foreign => is_most,
        };
        if is_grid && *doubt != Doubt::Foreign {
            return self.adopt(out);
        }
        let Some(Waiting { doubt, form, rows, .. }) = self.waiting.take() else { return };
        if is_grid {
            self.end(out);
            out.push_back((rows[0].0, Record::Grid(foreign(&rows, width))));
        } else if doubt == Doubt::Numbers {
            self.end(out);
            let digit = |cells: &str, at: usize| i64::from(cells.as_bytes()[at] == b'1');
            out.extend(rows.into_iter().map(|(line, cells)| match form {
                Form::Packed => (line, Record::Number(cells)),
                _ => (line, Record::Pair([digit(&cells, 0), digit(&cells, cells.len() - 1)])),
            }));
        }
    }

    fn adopt(&mut self, out: &mut Records) {
        let Some(Waiting { doubt, width, form, rows }) = self.waiting.take() else { return };
        for (line, cells) in rows {
            let cells = if let Doubt::Rule(symbol) = doubt {
                symbol.to_string().repeat(width)
            } else {
                cells
            };
            self.add(line, &Row { cells: &cells, width, form, doubt: None }, out);
        }
    }

    /// The width of most of the first three rows.
    fn size(&self) -> Option<usize> {
        match &self.rows[..] {
            [first, second, third, ..] => {
                Some(if second.width == third.width { second.width } else { first.width })
            }
            [first, .., last] if first.width != last.width => None,
            rows => rows.first().map(|row| row.width),
        }
    }

    fn add(&mut self, line: usize, row: &Row, out: &mut Records) {
        let follows_gap = self.rows.last().is_some_and(|last| line > last.line + 1);
        if self.size().is_some_and(|n| self.rows.len() >= n) {
            // If this row goes with those since the last gap, then the grid before that gap is short.
            let gap = self
                .rows
                .iter()
                .rposition(|row| row.follows_gap)
                .filter(|&at| at > 0 && !follows_gap);
            let height = self.rows.len();
            self.emit(gap.unwrap_or(height), out);
            // After an answer, a few dots are a full stop or an ellipsis.
            let may_go_on = self.purpose == Purpose::Problem
                || self.purpose == Purpose::Answer && row.width > 3;
            if let (true, Some((_, Record::Grid(grid)))) =
                (may_go_on && !follows_gap, out.back_mut())
            {
                let cause = format!(
                    "the grid is {} wide, and goes on past row {height}; a board is square",
                    grid.n
                );
                grid.fault
                    .get_or_insert(Fault { error: ParseError::at(line, cause), is_unclear: false });
            }
        }
        if self.marks.len() > MAX_CONSTRAINTS || row.width > Problem::MAX_N as usize {
            let cause = format!(
                "a grid may have at most {} columns and {MAX_CONSTRAINTS} constraints",
                Problem::MAX_N
            );
            return out.push_back((line, Record::Grid(Grid::unclear(line, cause))));
        }
        let mut row =
            DrawnRow::read(line, row, &self.conventions.symbols, self.purpose, &mut self.marks);
        (row.follows_gap, self.used) = (follows_gap, self.used.with(row.used));
        self.rows.push(row);
    }

    /// Makes a grid of the first `height` rows.
    fn emit(&mut self, height: usize, out: &mut Records) {
        let (n, rows) = (self.size().unwrap_or(height), &self.rows[..height]);
        let marks = self.marks.drain(..rows.iter().map(|row| row.marks).sum::<usize>());
        out.push_back((rows[0].line, Record::Grid(Grid::of_rows(rows, n, marks))));
        self.rows.drain(..height);
        self.used = self.rows.iter().fold(Used::default(), |used, row| used.with(row.used));
    }

    /// Something that is no row has come.
    pub fn end(&mut self, out: &mut Records) {
        self.settle(out);
        if !self.rows.is_empty() {
            self.emit(self.rows.len(), out);
        }
    }
}

fn foreign(rows: &[(usize, String)], width: usize) -> Grid {
    let symbols = HashSet::<char>::from_iter(rows.iter().flat_map(|row| row.1.chars()));
    let cause = match symbols.len() {
        regions if regions == width && width > 3 => other_puzzle(regions),
        _ => "this looks like a grid in other symbols; name them with --symbols, \
              as in --symbols open=o,queen=K"
            .to_owned(),
    };
    Grid::unclear(rows[0].0, cause)
}

pub fn other_puzzle(regions: usize) -> String {
    format!(
        "this looks like {regions} coloured regions, as in the game Queens or Star Battle. That is \
         another puzzle, with other rules, and nqueens does not solve it"
    )
}
