//! A drawn board: what its symbols mean, and what is wrong with it.

use crate::board::Square;
use crate::notation::conventions::{BLANK, Content, Mark, Symbols};
use crate::notation::error::{ParseError, quoted};
use crate::notation::fen;
use crate::notation::shapes::{Form, Purpose, Row};

/// The usual symbols, each with a bit. Others cannot be mistaken for anything.
const USUAL: [char; 10] = ['.', '_', '·', BLANK, '-', '0', '1', 'Q', '*', '#'];
const OPEN: u16 = 0b11_1111;

fn bit(symbol: char) -> u16 {
    match symbol {
        '.' => 1,
        'Q' | 'q' | '♛' | '♕' => 1 << 7,
        _ => USUAL.iter().position(|&it| it == symbol).map_or(0, |at| 1 << at),
    }
}

/// The usual symbols that some rows use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Used(u16);

impl Used {
    /// Tells a grid in other symbols from FEN, which has no usual ones either.
    const OTHER_SYMBOLS: Self = Self(1 << 15);

    pub fn has(self, symbol: char) -> bool {
        self.0 & bit(symbol) != 0
    }

    pub fn has_open(self) -> bool {
        self.0 & OPEN != 0
    }

    pub fn first(self, content: Content) -> Option<char> {
        USUAL
            .into_iter()
            .find(|&it| self.has(it) && Symbols::default().meaning(it) == Some(content))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// A symbol that may mean something else, since another already means the same.
    fn rival(self) -> Option<char> {
        let is_beside =
            |symbol, others: u16| self.has(symbol) && self.0 & others & !bit(symbol) != 0;
        let drawn = OPEN & !bit('0') & !bit(BLANK) | bit('Q');
        [('-', OPEN & !bit(BLANK)), ('0', OPEN), ('1', drawn)]
            .into_iter()
            .find(|it| is_beside(it.0, it.1))
            .map(|it| it.0)
    }
}

/// A row that has been read, less its open squares.
pub struct DrawnRow {
    pub line: usize,
    pub width: usize,
    pub form: Form,
    pub follows_gap: bool,
    pub used: Used,
    /// The first symbol that has no meaning, and its column from 1.
    stray: Option<(usize, char)>,
    /// How many of the grid's marks are in this row.
    pub marks: usize,
    /// How many bytes of the grid's kept cells are this row's.
    pub bytes: usize,
    /// Whether it could also be a rule, such as `_____`.
    pub may_be_rule: bool,
}

impl DrawnRow {
    /// Adds the column of each queen and blocked square to `marks`.
    pub fn read(
        line: usize,
        row: &Row,
        symbols: &Symbols,
        purpose: Purpose,
        marks: &mut Vec<(u32, Mark)>,
    ) -> Self {
        let mut used = 0;
        let mut stray = None;
        let start = marks.len();
        let mut open = '\0';
        // Most rows of a long file are as `solve` writes them, so their dots are passed over at once.
        let dots = |cells: &str| {
            if symbols.are_usual() { cells.bytes().take_while(|&it| it == b'.').count() } else { 0 }
        };
        let first = dots(row.cells);
        let is_plain = row.cells[first..]
            .strip_prefix('Q')
            .is_some_and(|rest| dots(rest) == rest.len() && symbols.are_usual());
        if is_plain {
            used = bit('Q') | if row.width > 1 { bit('.') } else { 0 };
            marks.push((first as u32, Mark::Queen));
        }
        for (column, symbol) in row.cells.chars().enumerate().take_while(|_| !is_plain) {
            if open == symbol {
                continue;
            }
            used |= if symbols.is_named(symbol) { 0 } else { bit(symbol) };
            match symbols.meaning(symbol) {
                Some(Content::Open) => open = symbol,
                // Two queens in a row clash already, so in a long file the rest need no memory.
                Some(Content::Marked(mark))
                    if purpose != Purpose::Problem
                        && (mark == Mark::Blocked
                            || purpose == Purpose::Check && marks.len() > start + 1) => {}
                Some(Content::Marked(mark)) => marks.push((column as u32, mark)),
                // People cross out the squares that they have ruled out.
                None if purpose == Purpose::Answer && matches!(symbol, 'X' | 'x') => {}
                None => stray = stray.or(Some((column + 1, symbol))),
            }
        }
        let width = row.width;
        let form = row.form;
        let marks = marks.len() - start;
        Self {
            line,
            width,
            form,
            follows_gap: false,
            used: Used(used),
            stray,
            marks,
            bytes: 0,
            may_be_rule: false,
        }
    }
}

pub struct Grid {
    /// The width of most rows.
    pub n: u32,
    pub height: usize,
    pub last_line: usize,
    pub marks: Vec<(Square, Mark)>,
    pub used: Used,
    pub fault: Option<Fault>,
}

pub struct Fault {
    pub error: ParseError,
    /// Whether the grid could not be read, as against being a wrong board.
    pub is_unclear: bool,
}

impl Grid {
    pub fn of_fen(line: usize, text: &str) -> Self {
        let (marks, fault) = match fen::queens(text) {
            Ok(queens) => (queens.into_iter().map(|queen| (queen, Mark::Queen)).collect(), None),
            Err(cause) => {
                (Vec::new(), Some(Fault { error: ParseError::at(line, cause), is_unclear: false }))
            }
        };
        let height = fen::size(text);
        Self { n: height as u32, height, last_line: line, marks, used: Used::default(), fault }
    }

    /// `marks` are those of `rows`, in order. Most rows are `n` wide.
    pub(super) fn of_rows(
        rows: &[DrawnRow],
        n: usize,
        marks: impl Iterator<Item = (u32, Mark)>,
    ) -> Self {
        let numbers =
            (0..).zip(rows).flat_map(|(number, row)| std::iter::repeat_n(number, row.marks));
        let marks =
            numbers.zip(marks).map(|(row, (column, mark))| (Square::new(row, column), mark));
        let used = rows.iter().fold(Used::default(), |used, row| used.with(row.used));
        let last_line = rows[rows.len() - 1].line;
        let fault = fault(rows, n, used);
        let mut all = Vec::with_capacity(rows.len());
        all.extend(marks);
        Self { n: n as u32, height: rows.len(), last_line, marks: all, used, fault }
    }

    /// A whole board, in symbols that have been told apart.
    pub(super) fn of_queens(n: usize, last_line: usize, queens: Vec<Square>) -> Self {
        let marks = queens.into_iter().map(|queen| (queen, Mark::Queen)).collect();
        Self { n: n as u32, height: n, last_line, marks, used: Used::OTHER_SYMBOLS, fault: None }
    }

    /// The usual symbol that it has for blocked squares.
    pub fn blocked_symbol(&self) -> Option<char> {
        self.used.first(Content::Marked(Mark::Blocked))
    }

    pub(super) fn unclear(line: usize, cause: String) -> Self {
        let fault = Some(Fault { error: ParseError::at(line, cause), is_unclear: true });
        Self { n: 0, height: 0, last_line: line, marks: Vec::new(), used: Used::default(), fault }
    }
}

fn fault(rows: &[DrawnRow], n: usize, used: Used) -> Option<Fault> {
    let fault = |row: &DrawnRow, is_unclear, cause| {
        Some(Fault { error: ParseError::at(row.line, cause), is_unclear })
    };
    let height = 1 + rows[1..].iter().take_while(|row| !row.follows_gap).count();
    if height > 3
        && n >= 2 * height
        && rows.iter().all(|row| row.marks > 1)
        && !used.has('*')
        && !used.has('#')
    {
        return fault(
            &rows[0],
            true,
            "these boards stand side by side; put one under another".to_owned(),
        );
    }
    if let Some((row, (column, symbol))) = rows.iter().find_map(|row| Some((row, row.stray?))) {
        let is_throughout = rows.len() > 1 && rows.iter().all(|row| row.stray.is_some());
        return fault(row, is_throughout, stray(column, symbol, used));
    }
    if let Some(symbol) = used.rival() {
        let row = rows.iter().find(|row| row.used.has(symbol)).unwrap_or(&rows[0]);
        let cause = format!(
            "it is unclear what '{symbol}' is beside this grid's other symbols; say so with --symbols"
        );
        return fault(row, true, cause);
    }
    if let Some((number, row)) = (1..).zip(rows).find(|(_, row)| row.width != n) {
        return fault(
            row,
            false,
            format!("row {number} has {} squares, but others have {n}", row.width),
        );
    }
    let plural = if rows.len() == 1 { "" } else { "s" };
    let cause =
        || format!("the grid has {} row{plural} of {n} squares, but a board is square", rows.len());
    (rows.len() != n).then(|| fault(&rows[rows.len() - 1], false, cause()))?
}

fn stray(column: usize, symbol: char, used: Used) -> String {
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
