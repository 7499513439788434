//! What a pass over some solutions gives: how many there are, and how many use each square.

use crate::board::Square;

/// The solutions that have a queen on each square of a board, and their number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SquareCounts {
    n: usize,
    /// The count of each square, row by row.
    pub by_square: Vec<u128>,
    /// The number of the solutions.
    pub total: u128,
}

impl SquareCounts {
    /// The counts of no solutions, on a board of `n` rows.
    pub fn new(n: usize) -> Self {
        Self { n, by_square: vec![0; n * n], total: 0 }
    }

    pub fn get(&self, square: Square) -> u128 {
        self.by_square[square.row as usize * self.n + square.column as usize]
    }

    /// Adds `count` to one square, and nothing to the total.
    pub fn add(&mut self, square: Square, count: u128) {
        self.by_square[square.row as usize * self.n + square.column as usize] += count;
    }

    /// Adds the solutions of `other`, which are on the same board.
    pub fn add_all(&mut self, other: &Self) {
        self.total += other.total;
        for (count, more) in self.by_square.iter_mut().zip(&other.by_square) {
            *count += more;
        }
    }

    /// Whether each row and each column sums to the total, as those of all solutions do.
    pub fn lines_sum_to_total(&self) -> bool {
        let sums_to_total = |first: usize, step: usize| {
            let mut line = self.by_square[first..].iter().step_by(step).take(self.n);
            line.try_fold(0, |sum, &count| count.checked_add(sum)) == Some(self.total)
        };
        (0..self.n).all(|line| sums_to_total(line * self.n, 1) && sums_to_total(line, self.n))
    }
}
