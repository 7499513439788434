//! In a file of boards, logs lie between the boards. So only what could be a whole board is stopped.

use std::collections::HashSet;

use super::{Extent, Position, Unread};

/// Beside a board, a label may well have a few small numbers.
const LEAST_QUEENS_IN_A_LABEL: usize = 5;

/// Follows the lines that no reader has taken, since a board may take several.
#[derive(Default)]
pub struct BoardGuard {
    n: u32,
    previous: Option<Position>,
    /// The pieces of the latest line, which readers may have cut up.
    pieces: Lines,
    /// The neighbouring lines that could each hold a square.
    of_squares: Lines,
    /// Those that could each hold a column.
    of_columns: Lines,
    patterns: HashSet<u64>,
    columns: Vec<u32>,
    /// Those without words, and the columns that they could hold together.
    wrapped: Lines,
}

/// The first of some lines, and how much they hold.
#[derive(Default)]
struct Lines {
    first: usize,
    amount: usize,
}

impl Lines {
    /// Nothing at all ends them.
    fn add(&mut self, line: usize, amount: usize) {
        if self.amount == 0 {
            self.first = line;
        }
        self.amount = if amount == 0 { 0 } else { self.amount + amount };
    }
}

impl BoardGuard {
    /// For boards of `n`.
    pub fn new(n: u32) -> Self {
        Self { n, ..Self::default() }
    }

    /// If this line could be a board, or could end one: the line on which that starts.
    pub fn add(&mut self, line: usize, unread: &Unread) -> Option<usize> {
        let n = self.n;
        // A board may lack a queen, but the smallest have none to spare.
        let enough = (n as usize).saturating_sub(1).max(3);
        let traces = &unread.traces;
        let queens = traces.most_queens(n);
        let before = if self.pieces.first == line { self.pieces.amount } else { 0 };
        self.pieces = Lines { first: line, amount: before + queens };
        if before > 0 && before + queens >= enough {
            return Some(line);
        } else if unread.extent == Extent::RestOfLine {
            return (queens >= enough.max(LEAST_QUEENS_IN_A_LABEL)).then_some(line);
        }
        let position = Position { line, stretch: unread.stretch };
        if !self.previous.is_some_and(|previous| previous.is_just_before(position)) {
            self.end_lines();
        }
        self.previous = Some(position);
        let is_free = unread.extent == Extent::Line;
        let column = traces.lowest_number().filter(|&number| number <= n && is_free);
        let is_wrapped = is_free && !traces.has_words && traces.has_marks;
        self.of_squares.add(line, traces.least_n().is_some_and(|least| least <= n).into());
        self.wrapped.add(line, if is_wrapped { queens } else { 0 });
        self.add_column(line, column, traces.pattern);

        let start = if queens >= enough {
            Some(line)
        } else if self.of_columns.amount >= enough && self.could_be_columns(n, traces.has_words) {
            Some(self.of_columns.first)
        } else {
            [&self.of_squares, &self.wrapped]
                .into_iter()
                .find(|it| it.amount >= enough)
                .map(|it| it.first)
        };
        start.inspect(|_| self.end_lines())
    }

    fn add_column(&mut self, line: usize, column: Option<u32>, pattern: u64) {
        // More lines than any board has are a log.
        if column.is_none() || self.columns.len() > 64 {
            self.of_columns.amount = 0;
            self.patterns.clear();
            self.columns.clear();
        }
        if let Some(column) = column {
            self.of_columns.add(line, 1);
            self.patterns.insert(pattern);
            self.columns.push(column);
        }
    }

    /// Statistics have a name and a number in each line too. But they differ in their names and repeat their
    /// numbers, or else they count the steps of a log.
    fn could_be_columns(&self, n: u32, has_words: bool) -> bool {
        let is_counting = self.columns.is_sorted_by(|a, b| a + 1 == *b);
        let are_alike = self.patterns.len() <= 2 && self.patterns.len() < self.columns.len();
        let all_differ = HashSet::<_>::from_iter(&self.columns).len() == self.columns.len();
        (are_alike || all_differ && n > 5) && !(is_counting && has_words)
    }

    fn end_lines(&mut self) {
        self.of_squares.amount = 0;
        self.wrapped.amount = 0;
        self.add_column(0, None, 0);
    }
}
