//! The rows that have been read, and are not yet known to be a whole grid.

use super::grid::{DrawnRow, Grid, MarkedColumn};
use super::labels::without_labels;
use super::two_symbols::TwoSymbols;
use super::used::Used;
use crate::notation::conventions::Symbols;
use crate::notation::shapes::{Doubt, Purpose, Row};

/// The cells of wider rows are not kept.
const MAX_KEPT_WIDTH: usize = 65;

/// The rows of the grid that is being read.
pub struct OpenGrid {
    purpose: Purpose,
    symbols: Symbols,
    rows: Vec<DrawnRow>,
    /// The queens and blocked squares of all the rows, in order.
    marks: Vec<MarkedColumn>,
    used: Used,
    /// The cells of all the rows, for when only the whole grid shows what they mean.
    cells: String,
}

impl OpenGrid {
    pub fn new(purpose: Purpose, symbols: &Symbols) -> Self {
        Self {
            purpose,
            symbols: symbols.clone(),
            rows: Vec::new(),
            marks: Vec::new(),
            used: Used::default(),
            cells: String::new(),
        }
    }

    pub fn rows(&self) -> &[DrawnRow] {
        &self.rows
    }

    pub fn mark_count(&self) -> usize {
        self.marks.len()
    }

    pub fn used(&self) -> Used {
        self.used
    }

    /// The usual symbols of `row`, which is not added.
    pub fn used_by(&self, row: &Row) -> Used {
        DrawnRow::read(0, row, &self.symbols, self.purpose, &mut Vec::new()).used
    }

    /// The width of most of the first three rows. Two rows that differ show none.
    #[inline]
    pub fn size(&self) -> Option<usize> {
        match &self.rows[..] {
            [first, second, third, ..] => {
                Some(if second.width == third.width { second.width } else { first.width })
            }
            [first, .., last] if first.width != last.width => None,
            rows => rows.first().map(|row| row.width),
        }
    }

    /// Whether it has as many rows as columns.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.size().is_some_and(|n| self.rows.len() >= n)
    }

    /// Whether it has some rows, but too few.
    pub fn is_unfinished(&self) -> bool {
        !self.rows.is_empty() && !self.is_full()
    }

    #[inline]
    pub fn push(&mut self, line: usize, row: &Row, follows_gap: bool) {
        let mut drawn = DrawnRow::read(line, row, &self.symbols, self.purpose, &mut self.marks);
        let kept = if row.width <= MAX_KEPT_WIDTH { row.cells } else { "" };
        self.cells.push_str(kept);
        drawn.bytes = kept.len();
        drawn.follows_gap = follows_gap;
        drawn.may_be_rule = matches!(row.doubt, Some(Doubt::Rule(_))) && drawn.marks == 0;
        self.used = self.used.with(drawn.used);
        self.rows.push(drawn);
    }

    /// Drops the first row, which has proved to be a rule, and so has no marks.
    pub fn drop_lid(&mut self) {
        let lid = self.rows.remove(0);
        self.cells.drain(..lid.bytes);
    }

    /// Reads the rows again without their labels, if they have any. They are `width` wide with
    /// them.
    pub fn drop_labels(&mut self, width: usize) {
        let Some(cells) = without_labels(&self.cells_of(self.rows.len()), width) else { return };
        self.marks.clear();
        self.cells.clear();
        self.used = Used::default();
        for (drawn, cells) in std::mem::take(&mut self.rows).into_iter().zip(&cells) {
            let row = Row { cells, width: drawn.width - 1, form: drawn.form, doubt: None };
            self.push(drawn.line, &row, drawn.follows_gap);
        }
    }

    /// The cells of the first `height` rows.
    fn cells_of(&self, height: usize) -> Vec<&str> {
        let mut all = Vec::with_capacity(height);
        let mut rest = &self.cells[..];
        for row in &self.rows[..height] {
            let (cells, after) = rest.split_at(row.bytes);
            all.push(cells);
            rest = after;
        }
        all
    }

    /// Takes the first `height` rows out as a grid. If they are no whole board in the usual
    /// symbols, `guesser` may read them in others.
    pub fn take_grid(&mut self, height: usize, guesser: Option<&mut TwoSymbols>) -> Grid {
        let n = self.size().unwrap_or(height);
        let rows = &self.rows[..height];
        let marks = self.marks.drain(..rows.iter().map(|row| row.marks).sum::<usize>());
        let mut grid = Grid::of_rows(rows, n, marks);
        let bytes = rows.iter().map(|row| row.bytes).sum::<usize>();
        if (grid.fault.is_some() || grid.marks.len() != n)
            && let Some(guesser) = guesser
            && let Some(queens) = guesser.queens(&self.cells_of(height))
        {
            grid = Grid::of_queens(n, grid.last_line, queens);
        }
        self.rows.drain(..height);
        self.cells.drain(..bytes);
        self.used = self.rows.iter().fold(Used::default(), |used, row| used.with(row.used));
        grid
    }
}
