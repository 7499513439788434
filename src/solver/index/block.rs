//! A few thousand solutions, with the set of them that uses each square.
//!
//! The loops over a set's words are plain, and are inlined into code that is compiled for one
//! kernel's instructions.

use super::classes::PackedBoard;
use super::filter::{Filter, Squares};
use crate::board::lines;

/// Two sets of this many words fit in the vector registers of AVX2.
const WORDS: usize = 32;

/// Some of a block's solutions, as a bit each.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Set([u64; WORDS]);

impl Set {
    const EMPTY: Self = Self([0; WORDS]);

    #[inline(always)]
    fn len(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Replaces each word by what `combine` makes of it and the same word of `other`.
    #[inline(always)]
    fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        for at in 0..WORDS {
            self.0[at] = combine(self.0[at], other.0[at]);
        }
    }
}

/// Up to `Block::SOLUTIONS` solutions of one size.
pub struct Block {
    n: usize,
    /// The squares that any of them uses. Neighbours in lexicographic order share their first
    /// queens, so about half of the squares are missing on a large board.
    used: Squares,
    all: Set,
    /// The solutions with a queen on each square, row by row.
    by_square: Box<[Set]>,
}

impl Block {
    pub const SOLUTIONS: usize = 64 * WORDS;

    pub fn new(n: usize, boards: &[PackedBoard]) -> Self {
        let mut all = Set::EMPTY;
        let mut by_square = vec![Set::EMPTY; n * n].into_boxed_slice();
        // A row past the last must not look as if all its squares were closed.
        let mut used: Squares = std::array::from_fn(|row| (row >= n).into());
        for (word, boards) in boards.chunks(64).enumerate() {
            all.0[word] = u64::MAX >> (64 - boards.len());
            for row in 0..n {
                let mut by_column = [0; 16];
                for (bit, board) in boards.iter().enumerate() {
                    by_column[board.column(n, row)] |= 1 << bit;
                }
                for (column, &bits) in by_column[..n].iter().enumerate() {
                    by_square[row * n + column].0[word] = bits;
                    used[row] |= u16::from(bits != 0) << column;
                }
            }
        }
        Self { n, used, all, by_square }
    }

    /// The memory of a block of size `n`.
    pub fn bytes(n: usize) -> usize {
        size_of::<Self>() + n * n * size_of::<Set>()
    }

    /// Adds to the count of each of `filters` how many solutions pass it.
    #[inline(always)]
    pub fn count(&self, filters: &[Filter], counts: &mut [u64]) {
        for (filter, count) in filters.iter().zip(counts) {
            if let Some(passing) = self.passing(filter) {
                *count += passing.len();
            }
        }
    }

    /// Adds to the map of each of `filters` how many solutions that pass it use each square.
    #[inline(always)]
    pub fn count_by_square(&self, filters: &[Filter], maps: &mut [Vec<u64>]) {
        for (filter, map) in filters.iter().zip(maps) {
            let Some(passing) = self.passing(filter) else { continue };
            for row in 0..self.n {
                for column in lines(self.used[row].into()) {
                    let mut on_square = *self.on_square(row, column);
                    on_square.combine(&passing, |on, passing| on & passing);
                    map[row * self.n + column] += on_square.len();
                }
            }
        }
    }

    /// The solutions that pass `filter`. It gives None as soon as it sees that there are none.
    #[inline(always)]
    fn passing(&self, filter: &Filter) -> Option<Set> {
        let rows = self.used.iter().zip(&filter.open);
        if rows.fold(false, |is_any_closed, (used, open)| is_any_closed | (used & open == 0)) {
            return None;
        }
        let mut passing = self.all;
        for row in lines(filter.forced_rows) {
            self.keep_on(row, self.used[row] & filter.open[row], &mut passing)?;
        }
        for row in lines(filter.narrowed_rows) {
            // A solution has one queen in the row, so either kind of square tells if it passes.
            let open = self.used[row] & filter.open[row];
            let closed = self.used[row] & !filter.open[row];
            if open.count_ones() < closed.count_ones() {
                self.keep_on(row, open, &mut passing)?;
            } else {
                for column in lines(closed.into()) {
                    passing.combine(self.on_square(row, column), |passing, on| passing & !on);
                }
            }
        }
        Some(passing)
    }

    /// Keeps the `solutions` whose queen of `row` is in one of `columns`. None if none is left.
    #[inline(always)]
    fn keep_on(&self, row: usize, columns: u16, solutions: &mut Set) -> Option<()> {
        let mut on_any = Set::EMPTY;
        for column in lines(columns.into()) {
            on_any.combine(self.on_square(row, column), |any, on| any | on);
        }
        solutions.combine(&on_any, |solutions, on| solutions & on);
        (!solutions.is_empty()).then_some(())
    }

    #[inline(always)]
    fn on_square(&self, row: usize, column: usize) -> &Set {
        &self.by_square[row * self.n + column]
    }
}
