//! Books the weights of a program's placements on the squares of their queens, for heat maps.

use std::cell::Cell;

use crate::board::Square;
use crate::solver::count::colours::classes::{Step, square_of};
use crate::solver::plan::work::{Grid, Segment};

/// The totals of all squares, as the heavy program of one segment adds to them.
pub struct SquareCounts<'a> {
    /// A total for each square of the board, row by row. The members of a bundle share them.
    counts: &'a [Cell<u128>],
    n: u32,
    /// The parity of the program's columns.
    parity: usize,
    /// How far down the program's rows really are.
    offset: u32,
    /// The segment's weight.
    weight: u32,
}

impl<'a> SquareCounts<'a> {
    /// `parity` is that of the programmed class's columns.
    pub fn new(counts: &'a [Cell<u128>], grid: &Grid, segment: &Segment, parity: usize) -> Self {
        let offset = grid.shape(segment.heavy[parity]).offset;
        Self { counts, n: grid.n(), parity, offset, weight: segment.weight }
    }

    /// Books one step. `by_slot` has the weight of the endings that name each mask, and `prefix`
    /// has the signature of each queen of the step's prefix.
    pub fn add(&self, step: &Step, by_slot: &mut [u64], prefix: impl Iterator<Item = u64>) {
        // The prefix is in every placement, and each ending names two masks.
        let total = by_slot.iter().sum::<u64>() / 2;
        for queen in prefix {
            self.add_to([queen.trailing_zeros(), queen.ilog2()], total);
        }
        // A mask passes its weight to the two that it was made of, until all reaches the squares.
        for (at, pair) in step.ands.iter().enumerate().rev() {
            let count = by_slot[1 + step.squares.len() + at];
            for slot in pair {
                by_slot[slot.number()] += count;
            }
        }
        for (bits, &count) in step.squares.iter().zip(&by_slot[1..]) {
            self.add_to(bits.map(u32::from), count);
        }
    }

    /// Adds `count` to the square that has these two signature bits.
    fn add_to(&self, bits: [u32; 2], count: u64) {
        let Square { row, column } = square_of(self.n, self.parity, bits);
        let sum = &self.counts[((row + self.offset) * self.n + column) as usize];
        sum.update(|sum| sum + u128::from(count) * u128::from(self.weight));
    }
}
