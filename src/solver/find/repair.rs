//! Local search for one solution of a large, loosely constrained board, after Sosič and Gu.
//!
//! The free rows always hold a permutation of the free columns, so only diagonals and blocked squares
//! can be at fault. A greedy random start leaves few queens at fault, and swaps then repair those.

use super::open_lines::OpenLines;
use crate::board::{Problem, Square};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;

/// Random columns that a row tries at the start, before it settles for a fault.
const FIRST_TRIES: usize = 128;
/// The start picks among this many of the shuffled columns, which then stay in cache.
const WINDOW: usize = 4096;
/// Partners that a queen at fault weighs before it takes the best.
const PARTNERS: usize = 64;
const TICK_EVERY: usize = 1 << 10;

pub struct Repair<'a> {
    lines: &'a OpenLines,
    blocked: &'a [Square],
    /// The column of each free row.
    columns: Vec<u32>,
    /// By diagonal, its queens, and one more if it is closed.
    load: Vec<u32>,
    random: Random,
    pace: &'a dyn Pace,
}

impl<'a> Repair<'a> {
    /// The columns of the free rows in a solution, unless `swaps` swaps do not reach one.
    pub fn run(
        problem: &'a Problem,
        lines: &'a OpenLines,
        swaps: usize,
        random: Random,
        pace: &'a dyn Pace,
    ) -> Result<Option<Vec<u32>>, Stopped> {
        let blocked = &problem.constraints().blocked;
        let columns = lines.columns.clone();
        let load = vec![0; lines.closed.len()];
        let mut repair = Self { lines, blocked, columns, load, random, pace };
        let suspects = repair.start()?;
        Ok(repair.mend(suspects, swaps)?.then_some(repair.columns))
    }

    fn square(&self, row: usize, column: u32) -> Square {
        Square::new(self.lines.rows[row], column)
    }

    fn is_blocked(&self, square: Square) -> bool {
        self.blocked.binary_search(&square).is_ok()
    }

    /// The faults that one more queen on `square` would have.
    fn faults(&self, square: Square) -> u32 {
        let [sum, difference] = self.lines.diagonals(square);
        self.load[sum] + self.load[difference] + u32::from(self.is_blocked(square))
    }

    fn shift_load(&mut self, square: Square, change: i32) {
        for diagonal in self.lines.diagonals(square) {
            self.load[diagonal] = self.load[diagonal].wrapping_add_signed(change);
        }
    }

    /// The faults of a queen that stands.
    fn faults_of(&self, row: usize) -> u32 {
        self.faults(self.square(row, self.columns[row])) - 2
    }

    /// Gives each row a safe column if it finds one soon. Returns the rows that did not.
    fn start(&mut self) -> Result<Vec<usize>, Stopped> {
        self.random.shuffle(&mut self.columns);
        // On a large board a bit for each diagonal stays in cache, and `load` does not. So the first
        // hold on a diagonal goes here, and only the rare further ones go there.
        let bits = |closed: &[u8]| {
            closed.iter().rev().fold(0, |bits, &closed| bits << 1 | u64::from(closed))
        };
        let mut held: Vec<u64> = self.lines.closed.chunks(64).map(bits).collect();
        let is_held =
            |held: &[u64], diagonal: usize| held[diagonal / 64] >> (diagonal % 64) & 1 == 1;
        let mut suspects = Vec::new();
        for row in 0..self.columns.len() {
            if row % TICK_EVERY == 0 {
                self.pace.tick()?;
            }
            let is_safe = (0..FIRST_TRIES).any(|_| {
                let other = row + self.random.below(WINDOW.min(self.columns.len() - row));
                self.columns.swap(row, other);
                let square = self.square(row, self.columns[row]);
                let [sum, difference] = self.lines.diagonals(square);
                !(is_held(&held, sum) | is_held(&held, difference) || self.is_blocked(square))
            });
            for diagonal in self.lines.diagonals(self.square(row, self.columns[row])) {
                if is_held(&held, diagonal) {
                    self.load[diagonal] += 1;
                }
                held[diagonal / 64] |= 1 << (diagonal % 64);
            }
            suspects.extend((!is_safe).then_some(row));
        }
        for (diagonal, load) in self.load.iter_mut().enumerate() {
            *load += u32::from(is_held(&held, diagonal));
        }
        Ok(suspects)
    }

    /// Swaps the columns of two rows, and returns how many faults that adds.
    fn swap(&mut self, rows: [usize; 2]) -> i64 {
        let mut added = 0;
        for row in rows {
            let square = self.square(row, self.columns[row]);
            self.shift_load(square, -1);
            added -= i64::from(self.faults(square));
        }
        self.columns.swap(rows[0], rows[1]);
        for row in rows {
            let square = self.square(row, self.columns[row]);
            added += i64::from(self.faults(square));
            self.shift_load(square, 1);
        }
        added
    }

    /// Every fault involves one of `suspects`, because a queen that moves becomes one.
    fn mend(&mut self, mut suspects: Vec<usize>, mut swaps: usize) -> Result<bool, Stopped> {
        while !suspects.is_empty() {
            let row = suspects.swap_remove(self.random.below(suspects.len()));
            if self.faults_of(row) == 0 {
                continue;
            }
            if swaps == 0 {
                return Ok(false);
            }
            swaps -= 1;
            if swaps.is_multiple_of(TICK_EVERY / PARTNERS) {
                self.pace.tick()?;
            }
            let mut best = (i64::MAX, row);
            for _ in 0..PARTNERS {
                let partner = self.random.below(self.columns.len());
                if partner != row && best.0 >= 0 {
                    let added = self.swap([row, partner]);
                    self.swap([row, partner]);
                    best = if added < best.0 { (added, partner) } else { best };
                }
            }
            suspects.push(row);
            // An occasional step uphill gets out of a local minimum.
            if best.1 != row && (best.0 <= 0 || self.random.below(32) == 0) {
                self.swap([row, best.1]);
                suspects.push(best.1);
            }
        }
        Ok(true)
    }
}
