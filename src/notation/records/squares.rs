//! Decides where one board of squares ends and the next begins, since nothing need stand between
//! them.

use std::collections::HashSet;

use crate::board::Problem;
use crate::notation::place::Place;

/// The squares of the board so far. The next board begins when a row comes again, unless this one
/// is plainly unfinished.
#[derive(Default)]
pub struct SquareGroups {
    line: usize,
    last_line: usize,
    places: Vec<Place>,
    /// The rows of `places`. They are gathered only once they come out of order.
    rows: HashSet<i64>,
    lowest_row: i64,
    highest_row: i64,
}

fn row_of(place: Place) -> i64 {
    match place {
        Place::Named(name) => name.rank().into(),
        Place::Pair([row, _], _) => row,
    }
}

impl SquareGroups {
    /// Takes the squares of one line, and gives `emit` each board that they end, with its line.
    pub fn push(&mut self, line: usize, places: &[Place], mut emit: impl FnMut(usize, Vec<Place>)) {
        // A square that is said twice in a row is said once. But a board of one square may be
        // repeated.
        let mut last =
            self.places.last().copied().filter(|last| self.places.len() > 1 || last.least_n() > 1);
        // A line of several squares is a board of its own if any of its rows is taken.
        let mut is_new =
            places.len() > 2 && places.iter().any(|&place| self.has_row(row_of(place)));
        for &place in places {
            if last == Some(place) && !is_new {
                continue;
            }
            last = Some(place);
            is_new |= self.starts_board(line, place);
            if std::mem::take(&mut is_new) {
                self.end(&mut emit);
            }
            self.add(line, place);
        }
    }

    /// Whether `place` cannot belong to the board so far.
    fn starts_board(&mut self, line: usize, place: Place) -> bool {
        let row = row_of(place);
        let count = self.places.len();
        if count > Problem::MAX_N as usize {
            return true;
        }
        if !self.has_row(row) {
            return false;
        }
        let is_whole = count as u64 > self.highest_row.abs_diff(self.lowest_row) && count > 2;
        let starts_again = row == row_of(self.places[0]) && (count > 1 || place == self.places[0]);
        is_whole || starts_again || line > self.last_line + 1
    }

    fn add(&mut self, line: usize, place: Place) {
        let row = row_of(place);
        if self.places.is_empty() {
            self.line = line;
            self.lowest_row = row;
            self.highest_row = row;
        } else if row <= self.highest_row || !self.rows.is_empty() {
            self.index_rows();
            self.rows.insert(row);
        }
        self.last_line = line;
        self.lowest_row = self.lowest_row.min(row);
        self.highest_row = self.highest_row.max(row);
        self.places.push(place);
    }

    fn has_row(&mut self, row: i64) -> bool {
        if self.places.is_empty() || !(self.lowest_row..=self.highest_row).contains(&row) {
            return false;
        }
        if row == self.lowest_row {
            return true;
        }
        self.index_rows();
        self.rows.contains(&row)
    }

    fn index_rows(&mut self) {
        if self.rows.is_empty() {
            self.rows.extend(self.places.iter().map(|&place| row_of(place)));
        }
    }

    /// Gives `emit` the board so far, if it has any squares.
    pub fn end(&mut self, mut emit: impl FnMut(usize, Vec<Place>)) {
        if !self.places.is_empty() {
            self.rows = HashSet::new();
            emit(self.line, std::mem::take(&mut self.places));
        }
    }
}
