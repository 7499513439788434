//! Splits a program by the columns of its first two queens.

use crate::solver::plan::work::{Columns, MAX_COLUMNS};

/// The columns where the first and the second queen of a program may stand.
#[derive(Clone, Copy, Debug)]
pub struct Opening(pub [Columns; 2]);

impl Opening {
    /// The opening that leaves the whole program.
    pub const ANY: Self = Self([Columns::MAX; 2]);

    /// Cuts a program into about so many `parts`, by the queens of a prefix of `depth` rows.
    pub fn split(parts: usize, depth: u32) -> impl Iterator<Item = Self> {
        let most_sets = |row| if row < depth { MAX_COLUMNS } else { 1 };
        let firsts = parts.clamp(1, most_sets(0));
        let seconds = parts.div_ceil(firsts).clamp(1, most_sets(1));
        Self::dealt(firsts, seconds)
    }

    /// Deals the first queen's columns into `firsts` sets, and the second's into `seconds`. Each
    /// pair of those sets is an opening.
    pub fn dealt(firsts: usize, seconds: usize) -> impl Iterator<Item = Self> {
        in_turn(firsts)
            .flat_map(move |first| in_turn(seconds).map(move |second| Self([first, second])))
    }

    /// Roughly how much of a program it leaves, from 0 to 1.
    pub fn share(self) -> f64 {
        let share_of =
            |columns: Columns| f64::from(columns.count_ones()) / f64::from(Columns::BITS);
        share_of(self.0[0]) * share_of(self.0[1])
    }
}

/// Deals all columns in turn into so many sets.
fn in_turn(sets: usize) -> impl Iterator<Item = Columns> {
    (0..sets).map(move |first| (first..MAX_COLUMNS).step_by(sets).map(|column| 1 << column).sum())
}
