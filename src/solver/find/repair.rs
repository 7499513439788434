//! Local search for one solution of a large, loosely constrained board, after Sosič and Gu.
//!
//! The free rows always hold a permutation of the free columns, so only diagonals and blocked
//! squares can be at fault. A greedy random start leaves few queens at fault, and swaps then repair
//! those.

use super::open_lines::OpenLines;
use crate::board::{Problem, Square};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;

/// A row tries this many random columns at the start, before it settles for a fault.
const FIRST_TRIES: usize = 128;
/// The start picks among this many of the shuffled columns, which then stay in cache.
const WINDOW: usize = 4096;
/// A queen at fault weighs up to this many partners before it swaps with the best.
const PARTNERS: usize = 64;
/// The rows that are filled, or the partners that are weighed, between two ticks.
const TICK_EVERY: usize = 1 << 10;

/// One try of the search. Its methods number the rows by their place among the free ones.
pub struct Repair<'a> {
    lines: &'a OpenLines,
    blocked: &'a [Square],
    /// The column of each free row.
    columns: Vec<u32>,
    /// The number of queens on each diagonal, and one more if it is closed.
    load: Vec<u32>,
    random: Random,
    pace: &'a dyn Pace,
}

impl<'a> Repair<'a> {
    /// The columns of the free rows in a solution, unless `swaps` swaps do not reach one.
    pub fn solve(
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

    /// The faults of the queen in `row`, who is herself part of the load on her two diagonals.
    fn faults_of(&self, row: usize) -> u32 {
        self.faults(self.square(row, self.columns[row])) - 2
    }

    /// Gives each row a safe column if it finds one soon. Returns the rows that did not.
    fn start(&mut self) -> Result<Vec<usize>, Stopped> {
        self.random.shuffle(&mut self.columns);
        // On a large board a bit for each diagonal stays in cache, and `load` does not. So the
        // first hold on a diagonal goes here, and only the rare further ones go there.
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
            if !is_safe {
                suspects.push(row);
            }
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

    /// Repairs the faults with at most `swaps` swaps, and returns whether none is left. Every fault
    /// involves one of `suspects`, because a queen that moves becomes one.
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
            let best = self.best_swap(row);
            suspects.push(row);
            // An occasional step uphill gets out of a local minimum.
            if best.partner != row && (best.added_faults <= 0 || self.random.below(32) == 0) {
                self.swap([row, best.partner]);
                suspects.push(best.partner);
            }
        }
        Ok(true)
    }

    /// The first swap of `row` with a random partner that removes a fault, or else the least bad.
    /// The partner is `row` itself if it drew no other.
    fn best_swap(&mut self, row: usize) -> Swap {
        let mut best = Swap { partner: row, added_faults: i64::MAX };
        // A seed's board rests on every partner being drawn, even after a good one.
        for _ in 0..PARTNERS {
            let partner = self.random.below(self.columns.len());
            if partner != row && best.added_faults >= 0 {
                let added_faults = self.swap([row, partner]);
                self.swap([row, partner]);
                if added_faults < best.added_faults {
                    best = Swap { partner, added_faults };
                }
            }
        }
        best
    }
}

/// A row that another could swap columns with, and what that would do.
struct Swap {
    partner: usize,
    added_faults: i64,
}
