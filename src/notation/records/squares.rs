//! Decides where one board of squares ends and the next begins, since nothing need stand between them.

use std::collections::HashSet;

use crate::board::Problem;
use crate::notation::place::Place;

/// A board begins when a row comes again, unless the board so far is plainly unfinished.
#[derive(Default)]
pub struct SquareGroups {
    line: usize,
    last_line: usize,
    places: Vec<Place>,
    /// Those of `places`, once they are out of order.
    rows: HashSet<i64>,
    /// The lowest and the highest row.
    range: [i64; 2],
}

fn row(place: Place) -> i64 {
    match place {
        Place::Named(name) => name.rank().into(),
        Place::Pair([row, _], _) => row,
    }
}

impl SquareGroups {
    /// Takes the squares of one line, and gives `emit` each board that they end, with its line.
    pub fn push(&mut self, line: usize, places: &[Place], mut emit: impl FnMut(usize, Vec<Place>)) {
        // A square that is said twice in a row is said once. But a board of one square may be repeated.
        let mut last =
            self.places.last().copied().filter(|last| self.places.len() > 1 || last.least_n() > 1);
        let mut is_new = places.len() > 2 && places.iter().any(|&place| self.has_row(row(place)));
        for &place in places {
            if last == Some(place) && !is_new {
                continue;
            }
            last = Some(place);
            let row = row(place);
            let count = self.places.len();
            is_new |= count > Problem::MAX_N as usize
                || self.has_row(row) && {
                    let is_whole =
                        count as u64 > self.range[1].abs_diff(self.range[0]) && count > 2;
                    let starts_again =
                        row == self::row(self.places[0]) && (count > 1 || place == self.places[0]);
                    is_whole || starts_again || line > self.last_line + 1
                };
            if std::mem::take(&mut is_new) {
                self.end(&mut emit);
            }
            if self.places.is_empty() {
                (self.line, self.range) = (line, [row, row]);
            } else if row <= self.range[1] || !self.rows.is_empty() {
                self.index_rows();
                self.rows.insert(row);
            }
            (self.last_line, self.range) = (line, [self.range[0].min(row), self.range[1].max(row)]);
            self.places.push(place);
        }
    }

    fn has_row(&mut self, row: i64) -> bool {
        let is_within = !self.places.is_empty() && (self.range[0]..=self.range[1]).contains(&row);
        is_within
            && (row == self.range[0] || {
                self.index_rows();
                self.rows.contains(&row)
            })
    }

    fn index_rows(&mut self) {
        if self.rows.is_empty() {
            self.rows.extend(self.places.iter().map(|&place| row(place)));
        }
    }

    pub fn end(&mut self, mut emit: impl FnMut(usize, Vec<Place>)) {
        if !self.places.is_empty() {
            self.rows = HashSet::new();
            emit(self.line, std::mem::take(&mut self.places));
        }
    }
}
