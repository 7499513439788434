//! A drawn board: what its symbols mean, and what is wrong with it.

use super::used::Used;
use crate::board::Square;
use crate::notation::conventions::{Content, Mark, Symbols};
use crate::notation::error::{ParseError, quoted};
use crate::notation::fen;
use crate::notation::shapes::{Form, Purpose, Row};

/// A queen or a blocked square in a row whose place in its grid is not yet known.
pub struct MarkedColumn {
    column: u32,
    mark: Mark,
}

/// A queen or a blocked square of a grid.
#[derive(Clone, Copy)]
pub struct MarkedSquare {
    pub square: Square,
    pub mark: Mark,
}

/// A symbol that has no meaning.
#[derive(Clone, Copy)]
struct Stray {
    /// Its column, counted from 1.
    column: usize,
    symbol: char,
}

/// A row that has been read, less its open squares.
pub struct DrawnRow {
    pub line: usize,
    pub width: usize,
    pub form: Form,
    /// Whether any line stands between it and the row before.
    pub follows_gap: bool,
    pub used: Used,
    /// The first symbol that has no meaning.
    stray: Option<Stray>,
    /// How many of the grid's marks are in this row.
    pub marks: usize,
    /// How many bytes of the grid's kept cells are this row's.
    pub bytes: usize,
    /// Whether it could also be a rule, such as `_____`.
    pub may_be_rule: bool,
}

impl DrawnRow {
    /// Reads `row`, and adds each of its queens and blocked squares to `marks`.
    pub fn read(
        line: usize,
        row: &Row,
        symbols: &Symbols,
        purpose: Purpose,
        marks: &mut Vec<MarkedColumn>,
    ) -> Self {
        let mut used = Used::default();
        let mut stray = None;
        let start = marks.len();
        let mut open = '\0';
        // Most rows of a long file are as `solve` writes them, so their dots are passed over at
        // once.
        let dots = |cells: &str| {
            if symbols.are_usual() { cells.bytes().take_while(|&it| it == b'.').count() } else { 0 }
        };
        let first = dots(row.cells);
        let is_plain = row.cells[first..]
            .strip_prefix('Q')
            .is_some_and(|rest| dots(rest) == rest.len() && symbols.are_usual());
        if is_plain {
            used = Used::of('Q').with(if row.width > 1 { Used::of('.') } else { Used::default() });
            marks.push(MarkedColumn { column: first as u32, mark: Mark::Queen });
        }
        for (column, symbol) in row.cells.chars().enumerate().take_while(|_| !is_plain) {
            if open == symbol {
                continue;
            }
            if !symbols.is_named(symbol) {
                used = used.with(Used::of(symbol));
            }
            match symbols.meaning(symbol) {
                Some(Content::Open) => open = symbol,
                // Two queens in a row clash already, so in a long file the rest need no memory.
                Some(Content::Marked(mark))
                    if purpose != Purpose::Problem
                        && (mark == Mark::Blocked
                            || purpose == Purpose::Check && marks.len() > start + 1) => {}
                Some(Content::Marked(mark)) => {
                    marks.push(MarkedColumn { column: column as u32, mark })
                }
                // People cross out the squares that they have ruled out.
                None if purpose == Purpose::Answer && matches!(symbol, 'X' | 'x') => {}
                None => stray = stray.or(Some(Stray { column: column + 1, symbol })),
            }
        }
        Self {
            line,
            width: row.width,
            form: row.form,
            follows_gap: false,
            used,
            stray,
            marks: marks.len() - start,
            bytes: 0,
            may_be_rule: false,
        }
    }
}

/// A board that was drawn or given in FEN, which may have a fault.
pub struct Grid {
    /// The width of most rows.
    pub n: u32,
    pub height: usize,
    pub last_line: usize,
    pub marks: Vec<MarkedSquare>,
    pub used: Used,
    pub fault: Option<GridFault>,
}

/// What is wrong with a grid.
pub struct GridFault {
    pub error: ParseError,
    /// Whether the grid could not be read, as against being a wrong board.
    pub is_unclear: bool,
}

impl GridFault {
    /// The fault of a grid that can be read, but is no board.
    pub(super) fn wrong(line: usize, cause: impl Into<String>) -> Self {
        Self { error: ParseError::at(line, cause), is_unclear: false }
    }

    /// The fault of a grid that cannot be read.
    fn unclear(line: usize, cause: impl Into<String>) -> Self {
        Self { error: ParseError::at(line, cause), is_unclear: true }
    }
}

impl Grid {
    pub fn of_fen(line: usize, text: &str) -> Self {
        let height = fen::size(text);
        let mut grid = Self {
            n: height as u32,
            height,
            last_line: line,
            marks: Vec::new(),
            used: Used::default(),
            fault: None,
        };
        match fen::queens(text) {
            Ok(queens) => grid.marks = marked_as_queens(queens),
            Err(cause) => grid.fault = Some(GridFault::wrong(line, cause)),
        }
        grid
    }

    /// The grid of `rows`, most of which are `n` wide. `marks` are theirs, in order.
    pub(super) fn of_rows(
        rows: &[DrawnRow],
        n: usize,
        marks: impl Iterator<Item = MarkedColumn>,
    ) -> Self {
        let numbers =
            (0..).zip(rows).flat_map(|(number, row)| std::iter::repeat_n(number, row.marks));
        let marks = numbers.zip(marks).map(|(row, MarkedColumn { column, mark })| MarkedSquare {
            square: Square::new(row, column),
            mark,
        });
        let used = rows.iter().fold(Used::default(), |used, row| used.with(row.used));
        let last_line = rows[rows.len() - 1].line;
        let fault = fault(rows, n, used);
        let mut all = Vec::with_capacity(rows.len());
        all.extend(marks);
        Self { n: n as u32, height: rows.len(), last_line, marks: all, used, fault }
    }

    /// A whole board, in symbols that have been told apart.
    pub(super) fn of_queens(n: usize, last_line: usize, queens: Vec<Square>) -> Self {
        let marks = marked_as_queens(queens);
        Self { n: n as u32, height: n, last_line, marks, used: Used::OTHER_SYMBOLS, fault: None }
    }

    /// The usual symbol that it has for blocked squares.
    pub fn blocked_symbol(&self) -> Option<char> {
        self.used.first(Content::Marked(Mark::Blocked))
    }

    /// Stands for a grid that cannot be read, for that `cause`.
    pub(super) fn unclear(line: usize, cause: String) -> Self {
        let fault = Some(GridFault::unclear(line, cause));
        Self { n: 0, height: 0, last_line: line, marks: Vec::new(), used: Used::default(), fault }
    }
}

fn marked_as_queens(queens: Vec<Square>) -> Vec<MarkedSquare> {
    queens.into_iter().map(|square| MarkedSquare { square, mark: Mark::Queen }).collect()
}

/// The first thing that is wrong with `rows` as a board of `n`.
fn fault(rows: &[DrawnRow], n: usize, used: Used) -> Option<GridFault> {
    let height = 1 + rows[1..].iter().take_while(|row| !row.follows_gap).count();
    if height > 3
        && n >= 2 * height
        && rows.iter().all(|row| row.marks > 1)
        && !used.has('*')
        && !used.has('#')
    {
        let cause = "these boards stand side by side; put one under another";
        return Some(GridFault::unclear(rows[0].line, cause));
    }
    for row in rows {
        let Some(stray) = row.stray else { continue };
        // One stray symbol is a slip, but a grid with one in each row is drawn in other symbols.
        let is_throughout = rows.len() > 1 && rows.iter().all(|row| row.stray.is_some());
        let error = ParseError::at(row.line, describe_stray(stray, used));
        return Some(GridFault { error, is_unclear: is_throughout });
    }
    if let Some(symbol) = used.rival() {
        let row = rows.iter().find(|row| row.used.has(symbol)).unwrap_or(&rows[0]);
        let cause = format!(
            "it is unclear what '{symbol}' is beside this grid's other symbols; say so with --symbols"
        );
        return Some(GridFault::unclear(row.line, cause));
    }
    if let Some((number, row)) = (1..).zip(rows).find(|(_, row)| row.width != n) {
        let cause = format!("row {number} has {} squares, but others have {n}", row.width);
        return Some(GridFault::wrong(row.line, cause));
    }
    if rows.len() != n {
        let plural = if rows.len() == 1 { "" } else { "s" };
        let cause = format!(
            "the grid has {} row{plural} of {n} squares, but a board is square",
            rows.len()
        );
        return Some(GridFault::wrong(rows[rows.len() - 1].line, cause));
    }
    None
}

fn describe_stray(stray: Stray, used: Used) -> String {
    let Stray { column, symbol } = stray;
    let place = format!("{} in column {column}", quoted(&symbol.to_string()));
    match symbol {
        'X' | 'x' => format!(
            "{place} could be a queen or a blocked square; write Q or *, \
             or say which with --symbols queen={symbol} or --symbols blocked={symbol}"
        ),
        _ if used.has('0') || used.has('1') => {
            format!("{place} is not 0 or 1; --symbols can give it a meaning")
        }
        _ => format!(
            "{place} is not a square; write . for open, Q for a queen or * for blocked, \
             or name your own with --symbols"
        ),
    }
}
