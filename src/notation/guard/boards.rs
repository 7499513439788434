//! The guard of a file of boards. Logs lie between the boards, so it stops only what could be a
//! whole board.

use std::collections::HashSet;

use super::unread::{Extent, Position, Unread};

/// Beside a board, a label may well have a few small numbers.
const LEAST_QUEENS_IN_A_LABEL: usize = 5;

/// Follows the lines that no reader has taken, since a board may take several.
#[derive(Default)]
pub struct BoardGuard {
    n: u32,
    previous: Option<Position>,
    /// The queens that the parts of the latest line could hold. Readers may have cut it up.
    parts_of_line: Streak,
    /// The neighbouring lines that could each hold a square.
    of_squares: Streak,
    /// The neighbouring lines that could each hold a column.
    of_columns: Streak,
    /// The different patterns of the lines in `of_columns`.
    patterns: HashSet<u64>,
    /// The column that each line in `of_columns` could hold.
    columns: Vec<u32>,
    /// The neighbouring lines without words, and the columns that they could hold together.
    wrapped: Streak,
}

/// Lines in a row that could each hold a part of a board.
#[derive(Default)]
struct Streak {
    first: usize,
    /// How many queens they could hold together.
    amount: usize,
}

impl Streak {
    /// Adds a line that could hold `amount` queens. A line that holds none ends the streak.
    fn add(&mut self, line: usize, amount: usize) {
        if self.amount == 0 {
            self.first = line;
        }
        self.amount = if amount == 0 { 0 } else { self.amount + amount };
    }
}

impl BoardGuard {
    /// A guard for boards of `n`.
    pub fn new(n: u32) -> Self {
        Self { n, ..Self::default() }
    }

    /// Takes an unread line. If it could be a board or end one, returns that board's first line.
    pub fn add(&mut self, line: usize, unread: &Unread) -> Option<usize> {
        let n = self.n;
        // A board may lack a queen, but the smallest have none to spare.
        let enough = (n as usize).saturating_sub(1).max(3);
        let traces = &unread.traces;
        let queens = traces.most_queens(n);
        let before = if self.parts_of_line.first == line { self.parts_of_line.amount } else { 0 };
        self.parts_of_line = Streak { first: line, amount: before + queens };
        if before > 0 && before + queens >= enough {
            return Some(line);
        }
        if unread.extent == Extent::RestOfLine {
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
        } else if self.of_squares.amount >= enough {
            Some(self.of_squares.first)
        } else if self.wrapped.amount >= enough {
            Some(self.wrapped.first)
        } else {
            None
        };
        if start.is_some() {
            self.end_lines();
        }
        start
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

    /// Whether the lines of `of_columns` could be a board with a column on each line. Statistics
    /// have a name and a number in each line too. But they differ in their names and repeat their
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
