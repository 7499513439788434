//! Decides which rows make a grid.
//!
//! A grid ends when it is square. Empty lines and titles may stand within it, so a short one shows
//! only when the rows after it do not fit. A doubtful row, such as `----` or `1000`, waits for its
//! neighbours.

use super::foreign;
use super::grid::{Grid, GridFault};
use super::open_grid::OpenGrid;
use super::record::{Record, RecordQueue};
use super::two_symbols::TwoSymbols;
use super::used::Used;
use super::waiting::Waiting;
use crate::board::Problem;
use crate::notation::conventions::{BLANK, Conventions};
use crate::notation::draft::MAX_CONSTRAINTS;
use crate::notation::located::Located;
use crate::notation::shapes::{Doubt, Form, Purpose, Row};

/// Numbers with more digits are no sizes.
const MAX_SIZE_DIGITS: usize = 7;

/// Takes rows one at a time, and puts each grid that they make into a queue of records.
pub struct Grids {
    purpose: Purpose,
    /// Whether the user has said what lines of two numbers are, so that they are no matrix.
    expects_pairs: bool,
    open: OpenGrid,
    waiting: Option<Waiting>,
    /// Reads boards in unknown symbols. Only a file of boards has one, and only if the user has
    /// named no symbols.
    guesser: Option<TwoSymbols>,
    /// How many rows it has taken in all.
    pub taken: u64,
    /// The line of the last row that it has taken.
    pub last_line: usize,
    /// Whether a lone `#` is a board, as it is under the size 1.
    pub expects_one: bool,
}

impl Grids {
    pub fn new(purpose: Purpose, conventions: &Conventions) -> Self {
        let may_guess = purpose == Purpose::Check && conventions.symbols.are_usual();
        Self {
            purpose,
            expects_pairs: conventions.pairs.is_some(),
            open: OpenGrid::new(purpose, &conventions.symbols),
            waiting: None,
            guesser: may_guess.then(TwoSymbols::default),
            taken: 0,
            last_line: 0,
            expects_one: false,
        }
    }

    pub fn push(&mut self, line: usize, row: &Row, out: &mut RecordQueue) {
        // Outside a grid of that size, three dots stand for boards that are left out.
        let is_ellipsis =
            row.cells == "..." && self.purpose != Purpose::Problem && !self.is_unfinished();
        match row.doubt.or(is_ellipsis.then_some(Doubt::Rule('.'))) {
            Some(doubt) if !self.continues_grid(line, row, doubt) => {
                self.wait(line, row, doubt, out)
            }
            _ => {
                if self.waiting.is_some() {
                    self.settle_beside(row, out);
                }
                self.add(line, row, out);
            }
        }
    }

    /// Whether a grid has begun, and lacks rows.
    pub fn is_unfinished(&self) -> bool {
        self.open.is_unfinished()
    }

    /// The first line of the rows that are still in doubt.
    pub fn first_waiting(&self) -> Option<usize> {
        Some(self.waiting.as_ref()?.rows.first()?.line)
    }

    /// Whether a doubtful row belongs with the rows before it.
    fn continues_grid(&self, line: usize, row: &Row, doubt: Doubt) -> bool {
        let Some(last) = self.open.rows().last().filter(|_| self.waiting.is_none()) else {
            return false;
        };
        let is_unfinished = self.is_unfinished();
        let fits = row.width == last.width && row.form == last.form;
        match doubt {
            Doubt::Rule('*' | '#') if is_unfinished && line <= last.line + 1 && !fits => {
                self.purpose == Purpose::Problem && row.width.abs_diff(last.width) < 2
            }
            Doubt::Rule('_') if is_unfinished => fits,
            _ => {
                fits && (is_unfinished || line <= last.line + 1)
                    && self.may_be_row(doubt, self.open.used())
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
            Doubt::Foreign | Doubt::Labelled => false,
        }
    }

    /// Makes a doubtful row wait. Rows that wait already and are unlike it are settled first.
    fn wait(&mut self, line: usize, row: &Row, doubt: Doubt, out: &mut RecordQueue) {
        if self.waiting.as_mut().is_some_and(|waiting| !waiting.admits(row, doubt)) {
            self.settle(out);
        }
        let waiting = self.waiting.get_or_insert_with(|| Waiting::new(row, doubt));
        waiting.push(line, row);
        if waiting.are_enough(doubt) {
            self.settle(out);
        }
    }

    /// Takes note of a line of words. A title under one rule shows that the rule is no row. Nor
    /// does any row wait through a long text.
    pub fn pass_prose(&mut self, out: &mut RecordQueue) {
        let Some(waiting) = &self.waiting else { return };
        if waiting.rows.len() == 1 || out.len() > 2 * waiting.width + 100 {
            self.settle(out);
        }
    }

    /// Decides about the waiting rows, since a sure `row` follows them.
    fn settle_beside(&mut self, row: &Row, out: &mut RecordQueue) {
        let Some(waiting) = self.waiting.take() else { return };
        if waiting.are_like(row) && self.may_be_row(waiting.doubt, self.open.used_by(row)) {
            self.adopt(waiting, out);
        } else {
            self.settle_alone(waiting, out);
        }
    }

    /// Decides about any rows that wait, since no more like them will come.
    fn settle(&mut self, out: &mut RecordQueue) {
        if let Some(waiting) = self.waiting.take() {
            self.settle_alone(waiting, out);
        }
    }

    /// Decides about rows by themselves. Those that are neither a grid nor numbers are dropped.
    fn settle_alone(&mut self, waiting: Waiting, out: &mut RecordQueue) {
        match (self.is_grid(&waiting), waiting.doubt) {
            (true, Doubt::Foreign) => self.emit_foreign(&waiting, out),
            (true, _) => self.adopt(waiting, out),
            (false, Doubt::Numbers) => {
                self.end(out);
                out.extend(waiting.into_numbers());
            }
            (false, _) => {}
        }
    }

    /// Whether doubtful rows are a grid by themselves. As a rule they are if they are most of one.
    fn is_grid(&self, waiting: &Waiting) -> bool {
        let height = waiting.rows.len();
        let width = waiting.width;
        let is_problem = self.purpose == Purpose::Problem;
        let is_most = height > 2 && 2 * height > width;
        match waiting.doubt {
            Doubt::Rule(BLANK) => false,
            Doubt::Rule(symbol) if width < 3 => {
                symbol != '-' && height == width && (width == 2 || self.expects_one)
            }
            Doubt::Numbers if width == 2 => {
                let may_be_sizes = waiting.form == Form::Packed
                    && waiting.rows.iter().all(|row| row.value.starts_with('1'));
                is_problem && height == 2 && !may_be_sizes && !self.expects_pairs
            }
            Doubt::Numbers => is_most && (width > MAX_SIZE_DIGITS || !is_problem),
            Doubt::Rule(_) | Doubt::Foreign => is_most,
            Doubt::Labelled => is_most && height + 1 >= width,
        }
    }

    /// Makes a grid of rows in unknown symbols, which is refused unless those can be guessed.
    fn emit_foreign(&mut self, waiting: &Waiting, out: &mut RecordQueue) {
        self.end(out);
        waiting.take_back(out);
        let line = waiting.rows[0].line;
        self.taken += 1;
        self.last_line = waiting.rows[waiting.rows.len() - 1].line;
        let cells = waiting.cells();
        let grid = match self.guesser.as_mut().and_then(|guesser| guesser.queens(&cells)) {
            Some(queens) => Grid::of_queens(waiting.width, self.last_line, queens),
            None => foreign::refuse(line, &cells, waiting.width),
        };
        out.push_back(Located::new(line, Record::Grid(grid)));
    }

    /// Adds the rows that were `waiting` to the open grid.
    fn adopt(&mut self, waiting: Waiting, out: &mut RecordQueue) {
        waiting.take_back(out);
        let Waiting { doubt, width, form, rows } = waiting;
        let may_be_rule = matches!(doubt, Doubt::Rule(_));
        for Located { line, value: cells } in rows {
            let cells = match doubt {
                Doubt::Rule(symbol) => symbol.to_string().repeat(width),
                _ => cells,
            };
            let row = Row { cells: &cells, width, form, doubt: may_be_rule.then_some(doubt) };
            self.add(line, &row, out);
        }
    }

    /// Adds a row that is no longer in doubt.
    fn add(&mut self, line: usize, row: &Row, out: &mut RecordQueue) {
        let follows_gap = self.open.rows().last().is_some_and(|last| line > last.line + 1);
        self.taken += 1;
        self.last_line = line;
        if self.open.is_full() {
            self.make_room(line, row, follows_gap, out);
        }
        if self.open.mark_count() > MAX_CONSTRAINTS || row.width > Problem::MAX_N as usize {
            let cause = format!(
                "a grid may have at most {} columns and {MAX_CONSTRAINTS} constraints",
                Problem::MAX_N
            );
            return out.push_back(Located::new(line, Record::Grid(Grid::unclear(line, cause))));
        }
        // In a box, the label of a row of blanks looks like a queen or an open square of a matrix.
        let is_blank =
            || row.cells.starts_with(['0', '1']) && row.cells.chars().skip(1).all(|it| it == BLANK);
        let has_label = row.form == Form::Boxed
            && self.open.rows().last().is_some_and(|last| last.width + 1 == row.width)
            && is_blank();
        let unlabelled =
            has_label.then(|| Row { cells: &row.cells[1..], width: row.width - 1, ..*row });
        self.open.push(line, unlabelled.as_ref().unwrap_or(row), follows_gap);
        if row.form != Form::Packed && self.open.rows().len() + 1 == row.width {
            self.open.drop_labels(row.width);
        }
    }

    /// Makes room for `row` under a grid that is already square.
    fn make_room(&mut self, line: usize, row: &Row, follows_gap: bool, out: &mut RecordQueue) {
        let rows = self.open.rows();
        // A rule as wide as the grid is its first row only if the grid needs it.
        let has_lid = self.purpose != Purpose::Problem
            && !follows_gap
            && row.doubt.is_none()
            && rows[0].may_be_rule
            && rows[0].width == row.width;
        if has_lid {
            return self.open.drop_lid();
        }
        // If this row goes with those since the last gap, then the grid before that gap is short.
        let gap = rows.iter().rposition(|row| row.follows_gap).filter(|&at| at > 0 && !follows_gap);
        let height = rows.len();
        self.emit(gap.unwrap_or(height), out);
        // After an answer, a few dots are a full stop or an ellipsis.
        let may_go_on =
            self.purpose == Purpose::Problem || self.purpose == Purpose::Answer && row.width > 3;
        if may_go_on
            && !follows_gap
            && let Some(Located { value: Record::Grid(grid), .. }) = out.back_mut()
        {
            let cause = format!(
                "the grid is {} wide, and goes on past row {height}; a board is square",
                grid.n
            );
            grid.fault.get_or_insert(GridFault::wrong(line, cause));
        }
    }

    /// Makes a grid of the first `height` rows, unless they are only a rule or two between boards.
    fn emit(&mut self, height: usize, out: &mut RecordQueue) {
        let rows = &self.open.rows()[..height];
        let line = rows[0].line;
        let is_rule = height < 3
            && self.open.size().unwrap_or(height) > 2
            && self.purpose != Purpose::Problem
            && rows.iter().all(|row| row.may_be_rule);
        let grid = self.open.take_grid(height, self.guesser.as_mut());
        if !is_rule {
            out.push_back(Located::new(line, Record::Grid(grid)));
        }
    }

    /// Ends the open grid, since something that is no row has come.
    pub fn end(&mut self, out: &mut RecordQueue) {
        self.settle(out);
        let height = self.open.rows().len();
        if height > 0 {
            self.emit(height, out);
        }
    }
}
