//! Decides which rows make a grid.
//!
//! A grid ends when it is square. Empty lines and titles may stand within it, so a short one shows only
//! when the rows after it do not fit. A doubtful row, such as `----` or `1000`, waits for its neighbours.

use std::collections::{HashSet, VecDeque};

use super::grid::{DrawnRow, Fault, Grid, Used};
use super::record::Record;
use super::two_symbols::TwoSymbols;
use crate::board::Problem;
use crate::notation::conventions::{BLANK, Conventions, Mark};
use crate::notation::draft::MAX_CONSTRAINTS;
use crate::notation::error::ParseError;
use crate::notation::shapes::{Doubt, Form, Purpose, Row};

/// Numbers with more digits are no sizes.
const MAX_SIZE_DIGITS: usize = 7;

/// The cells of wider rows are not kept.
const MAX_KEPT_WIDTH: usize = 65;

pub type Records = VecDeque<(usize, Record)>;

/// Doubtful rows that follow one another and look alike.
struct Waiting {
    doubt: Doubt,
    width: usize,
    form: Form,
    /// Each row's line and cells. Those of a rule are left out.
    rows: Vec<(usize, String)>,
}

impl Waiting {
    /// In other symbols, a row without a queen may look like a rule.
    fn admits(&mut self, row: &Row, doubt: Doubt) -> bool {
        if (self.width, self.form) != (row.width, row.form) {
            return false;
        }
        match (self.doubt, doubt) {
            (Doubt::Foreign, Doubt::Rule(symbol)) => {
                self.rows[0].1.matches(symbol).count() + 1 >= self.width
            }
            (Doubt::Rule(symbol), Doubt::Foreign)
                if row.cells.matches(symbol).count() + 1 == self.width =>
            {
                self.rows.iter_mut().for_each(|row| row.1 = symbol.to_string().repeat(self.width));
                self.doubt = Doubt::Foreign;
                true
            }
            (own, other) => own == other,
        }
    }
}

/// `rows` without their labels, as in `a . Q . .`, `2 0 0 0 1` and `. Q . . 4`. The first or the last cells
/// are labels if they all differ, and what is left is square.
fn without_labels(rows: &[&str], width: usize) -> Option<Vec<String>> {
    let label_at = |at: &usize| {
        let labels = HashSet::<_>::from_iter(rows.iter().filter_map(|row| row.chars().nth(*at)));
        labels.len() == rows.len() && labels.iter().all(|label| label.is_alphanumeric())
    };
    let is_square = rows.len() > 3 && rows.len() + 1 == width;
    let at = is_square.then(|| [0, width - 1].into_iter().find(label_at))??;
    let rest = |row: &&str| row.chars().skip(usize::from(at == 0)).take(width - 1).collect();
    Some(rows.iter().map(rest).collect())
}

/// Rows that have proved to be a grid are no longer unread.
fn take_back(rows: &[(usize, String)], out: &mut Records) {
    let is_row = |line: &usize| rows.binary_search_by_key(line, |row| row.0).is_ok();
    out.retain(|(line, record)| !(matches!(record, Record::Unread(_)) && is_row(line)));
}

pub struct Grids {
    purpose: Purpose,
    conventions: Conventions,
    rows: Vec<DrawnRow>,
    marks: Vec<(u32, Mark)>,
    used: Used,
    /// Those of `rows`, for when only the whole grid shows what they mean.
    cells: String,
    two_symbols: TwoSymbols,
    waiting: Option<Waiting>,
    /// How many rows it has taken in all.
    pub taken: u64,
    /// The line of the last.
    pub last_line: usize,
    /// Whether a lone `#` is a board, as it is under the size 1.
    pub expects_one: bool,
}

impl Grids {
    pub fn new(purpose: Purpose, conventions: &Conventions) -> Self {
        let rows = Vec::new();
        let marks = Vec::new();
        let conventions = conventions.clone();
        Self {
            purpose,
            conventions,
            rows,
            marks,
            used: Used::default(),
            cells: String::new(),
            two_symbols: TwoSymbols::default(),
            waiting: None,
            taken: 0,
            last_line: 0,
            expects_one: false,
        }
    }

    pub fn push(&mut self, line: usize, row: &Row, out: &mut Records) {
        // Outside a grid of that size, three dots stand for boards that are left out.
        let is_ellipsis =
            row.cells == "..." && self.purpose != Purpose::Problem && !self.is_unfinished();
        match row.doubt.or(is_ellipsis.then_some(Doubt::Rule('.'))) {
            Some(doubt) if !self.joins(line, row, doubt) => self.wait(line, row, doubt, out),
            _ => {
                if self.waiting.is_some() {
                    self.settle_beside(row, out);
                }
                self.add(line, row, out);
            }
        }
    }

    pub fn is_unfinished(&self) -> bool {
        !self.rows.is_empty() && self.size().is_none_or(|n| self.rows.len() < n)
    }

    /// The first line of the rows that are still in doubt.
    pub fn first_waiting(&self) -> Option<usize> {
        Some(self.waiting.as_ref()?.rows.first()?.0)
    }

    /// Whether a doubtful row belongs with the rows before it.
    fn joins(&self, line: usize, row: &Row, doubt: Doubt) -> bool {
        let Some(last) = self.rows.last().filter(|_| self.waiting.is_none()) else { return false };
        let is_unfinished = self.is_unfinished();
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
            Doubt::Foreign | Doubt::Labelled => false,
        }
    }

    fn wait(&mut self, line: usize, row: &Row, doubt: Doubt, out: &mut Records) {
        if self.waiting.as_mut().is_some_and(|waiting| !waiting.admits(row, doubt)) {
            self.settle(out);
        }
        let width = row.width;
        let form = row.form;
        let waiting = self.waiting.get_or_insert(Waiting { doubt, width, form, rows: Vec::new() });
        let cells = if matches!(waiting.doubt, Doubt::Rule(_)) { "" } else { row.cells };
        waiting.rows.push((line, cells.to_owned()));
        let is_numbered = doubt == Doubt::Labelled
            && waiting.rows.len() + 1 == width
            && without_labels(&Vec::from_iter(waiting.rows.iter().map(|row| &*row.1)), width)
                .is_some();
        // Three short numbers are no 2 × 2 matrix, and a lone `#` is a board only if nothing follows.
        if is_numbered
            || waiting.rows.len() >= width + usize::from(doubt == Doubt::Numbers || width == 1)
        {
            self.settle(out);
        }
    }

    /// A title under one rule shows that it is no row. Nor does any row wait through a long text.
    pub fn pass_prose(&mut self, out: &mut Records) {
        if self
            .waiting
            .as_ref()
            .is_some_and(|it| it.rows.len() == 1 || out.len() > 2 * it.width + 100)
        {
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
        let height = rows.len();
        let width = *width;
        let is_problem = self.purpose == Purpose::Problem;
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
            Doubt::Labelled => is_most && height + 1 >= width,
        };
        if is_grid && *doubt != Doubt::Foreign {
            return self.adopt(out);
        }
        let Some(Waiting { doubt, form, rows, .. }) = self.waiting.take() else { return };
        if is_grid {
            self.end(out);
            take_back(&rows, out);
            self.taken += 1;
            self.last_line = rows[height - 1].0;
            let cells = Vec::from_iter(rows.iter().map(|row| &*row.1));
            let queens =
                self.may_guess_symbols().then(|| self.two_symbols.queens(&cells)).flatten();
            let grid = match queens {
                Some(queens) => Grid::of_queens(width, rows[height - 1].0, queens),
                None => foreign(&rows, width),
            };
            out.push_back((rows[0].0, Record::Grid(grid)));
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
        take_back(&rows, out);
        let may_be_rule = matches!(doubt, Doubt::Rule(_));
        for (line, cells) in rows {
            let cells = if let Doubt::Rule(symbol) = doubt {
                symbol.to_string().repeat(width)
            } else {
                cells
            };
            self.add(
                line,
                &Row { cells: &cells, width, form, doubt: may_be_rule.then_some(doubt) },
                out,
            );
        }
    }

    fn may_guess_symbols(&self) -> bool {
        self.purpose == Purpose::Check && self.conventions.symbols.are_usual()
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
        self.taken += 1;
        self.last_line = line;
        let is_full = self.size().is_some_and(|n| self.rows.len() >= n);
        // A rule as wide as the grid is its first row only if the grid needs it.
        let has_lid = is_full
            && self.purpose != Purpose::Problem
            && !follows_gap
            && row.doubt.is_none()
            && self.rows[0].may_be_rule
            && self.rows[0].width == row.width;
        if has_lid {
            self.cells.drain(..self.rows.remove(0).bytes);
        } else if is_full {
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
        // In a box, the label of a row of blanks looks like a queen or an open square of a matrix.
        let is_blank =
            || row.cells.starts_with(['0', '1']) && row.cells.chars().skip(1).all(|it| it == BLANK);
        let has_label = row.form == Form::Boxed
            && self.rows.last().is_some_and(|last| last.width + 1 == row.width)
            && is_blank();
        let unlabelled =
            has_label.then(|| Row { cells: &row.cells[1..], width: row.width - 1, ..*row });
        self.read(line, unlabelled.as_ref().unwrap_or(row), follows_gap);
        if row.form != Form::Packed
            && self.rows.len() + 1 == row.width
            && let Some(cells) = without_labels(&self.kept_rows(self.rows.len()), row.width)
        {
            self.read_again(&cells);
        }
    }

    #[inline]
    fn read(&mut self, line: usize, row: &Row, follows_gap: bool) {
        let mut drawn =
            DrawnRow::read(line, row, &self.conventions.symbols, self.purpose, &mut self.marks);
        let kept = if row.width <= MAX_KEPT_WIDTH { row.cells } else { "" };
        self.cells.push_str(kept);
        drawn.bytes = kept.len();
        drawn.follows_gap = follows_gap;
        drawn.may_be_rule = matches!(row.doubt, Some(Doubt::Rule(_))) && drawn.marks == 0;
        self.used = self.used.with(drawn.used);
        self.rows.push(drawn);
    }

    /// The cells of the first `height` rows.
    fn kept_rows(&self, height: usize) -> Vec<&str> {
        let mut rest = &self.cells[..];
        let take = |row: &DrawnRow| {
            let cells;
            (cells, rest) = rest.split_at(row.bytes);
            cells
        };
        self.rows[..height].iter().map(take).collect()
    }

    /// Reads the rows again, as `cells` have them without their labels.
    fn read_again(&mut self, cells: &[String]) {
        self.marks.clear();
        self.cells.clear();
        self.used = Used::default();
        for (drawn, cells) in std::mem::take(&mut self.rows).into_iter().zip(cells) {
            let row = Row { cells, width: drawn.width - 1, form: drawn.form, doubt: None };
            self.read(drawn.line, &row, drawn.follows_gap);
        }
    }

    /// Makes a grid of the first `height` rows.
    fn emit(&mut self, height: usize, out: &mut Records) {
        let n = self.size().unwrap_or(height);
        let rows = &self.rows[..height];
        let marks = self.marks.drain(..rows.iter().map(|row| row.marks).sum::<usize>());
        let mut grid = Grid::of_rows(rows, n, marks);
        let line = rows[0].line;
        let bytes = rows.iter().map(|row| row.bytes).sum::<usize>();
        let is_rule = height < 3
            && n > 2
            && self.purpose != Purpose::Problem
            && rows.iter().all(|row| row.may_be_rule);
        if (grid.fault.is_some() || grid.marks.len() != n) && self.may_guess_symbols() {
            let cells = Vec::from_iter(self.kept_rows(height).into_iter().map(String::from));
            if let Some(queens) =
                self.two_symbols.queens(&Vec::from_iter(cells.iter().map(String::as_str)))
            {
                grid = Grid::of_queens(n, grid.last_line, queens);
            }
        }
        out.extend((!is_rule).then_some((line, Record::Grid(grid))));
        self.rows.drain(..height);
        self.cells.drain(..bytes);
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
