//! Lists the placements of one quarter as `halves::quarter` does, but keeps their queens, and has
//! a counter of solutions for each.

use std::cell::Cell;
use std::ops::Range;

use crate::board::lines;
use crate::solver::kernel::{SLACK, Vectors};
use crate::solver::plan::work::halves::{MAX_SIDE, Quarter, subsets};
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The bits that hold the row of one column's queen.
const ROW_BITS: usize = MAX_SIDE.ilog2() as usize;

/// A number of solutions for each square of a quarter, by column and then by row.
pub type QuarterCounts = [[u64; MAX_SIDE]; MAX_SIDE];

/// The placements of a quarter on one set of columns. A placement's number is its position here.
#[derive(Default)]
pub struct Table {
    /// The signature of each placement. At least `SLACK` words of no meaning follow them, so that
    /// whole vectors can be loaded.
    pub signatures: Vec<u64>,
    /// For each placement, `ROW_BITS` for each column, with the row of the queen there.
    queens: Vec<u64>,
    /// For each placement, the solutions so far that have it.
    pub solutions: Vec<Cell<u64>>,
    len: usize,
    columns: u32,
    /// By set of rows, where its placements start and end.
    bounds: Vec<[u32; 2]>,
}

/// One queen to add to placements.
#[derive(Clone, Copy)]
struct Queen {
    signature: u64,
    /// Its part of `Table::queens`.
    row_in_column: u64,
}

impl Table {
    /// The numbers of the placements that use the set `rows`.
    #[inline(always)]
    pub fn on_rows(&self, rows: u32) -> Range<usize> {
        let [start, end] = self.bounds[rows as usize];
        start as usize..end as usize
    }

    /// How many placements it has memory for.
    pub fn room(&self) -> usize {
        self.signatures.len()
    }

    /// For each square, the solutions of the placements that have a queen there.
    pub fn counts(&self) -> QuarterCounts {
        let mut counts = QuarterCounts::default();
        for (queens, solutions) in self.queens.iter().zip(&self.solutions) {
            for column in lines(self.columns.into()) {
                let row = (queens >> (ROW_BITS * column)) as usize % MAX_SIDE;
                counts[column % MAX_SIDE][row] += solutions.get();
            }
        }
        counts
    }

    /// Makes room for `more` placements. It touches little more memory than that, since what it
    /// touches counts against the budget.
    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        let needed = self.len + more + SLACK;
        if self.room() < needed {
            let room = needed + needed.min(256);
            self.signatures.resize(room, 0);
            self.queens.resize(room, 0);
        }
    }

    /// Appends the placements of `from` with these `numbers` that `queen` fits, with her added.
    #[inline(always)]
    fn extend<K: Vectors>(&mut self, kernel: K, from: &Self, numbers: Range<usize>, queen: Queen) {
        self.reserve(numbers.len());
        let lanes = K::lanes::<u64>();
        let signature = kernel.splat(queen.signature);
        let row_in_column = kernel.splat(queen.row_in_column);
        let mut len = self.len;
        let mut at = numbers.start;
        while at < numbers.end {
            let signatures = kernel.load(&from.signatures[at..]);
            let queens = kernel.load(&from.queens[at..]);
            let fitting = kernel
                .equal::<u64>(kernel.and(signatures, signature), kernel.splat(0u64))
                & K::first_lanes(lanes.min(numbers.end - at));
            let signatures = kernel.or(signatures, signature);
            kernel.store_packed(signatures, fitting, &mut self.signatures, len);
            kernel.store_packed(kernel.or(queens, row_in_column), fitting, &mut self.queens, len);
            len += fitting.count_ones() as usize;
            at += lanes;
        }
        self.len = len;
    }
}

/// Fills tables on one kernel.
pub struct Lister<'a, K> {
    pub kernel: K,
    /// The most placements in a table.
    pub limit: usize,
    /// How far to rotate a finished signature to the left.
    pub rotation: u32,
    pub ticker: &'a Ticker<'a>,
}

impl<K: Vectors> Lister<'_, K> {
    /// Fills `table` with the placements of `quarter` on `columns`, a column at a time, and gives
    /// each no solutions. The steps alternate between `table` and `spare`. Returns false if one of
    /// them outgrows the limit.
    pub fn list(
        &self,
        quarter: &Quarter,
        columns: u32,
        table: &mut Table,
        spare: &mut Table,
    ) -> Result<bool, Stopped> {
        table.bounds.resize(1 << quarter.height, [0; 2]);
        spare.bounds.resize(1 << quarter.height, [0; 2]);
        // Start where the swaps will end with the longest list in `table`'s own room.
        let mut from = table;
        let mut to = spare;
        if !columns.count_ones().is_multiple_of(2) {
            std::mem::swap(&mut from, &mut to);
        }
        // There is one placement of no queens.
        from.len = 0;
        from.reserve(1);
        from.signatures[0] = 0;
        from.queens[0] = 0;
        from.len = 1;
        from.bounds[0] = [0, 1];
        self.kernel.vectorize(
            #[inline(always)]
            || {
                for (placed, column) in (1..).zip(lines(columns.into())) {
                    if !self.add_column(quarter, column, placed, from, to)? {
                        return Ok(false);
                    }
                    std::mem::swap(&mut from, &mut to);
                }
                // The bits of the quarter's own diagonals were only borrowed.
                for signature in &mut from.signatures[..from.len] {
                    *signature = (*signature & quarter.shared).rotate_left(self.rotation);
                }
                from.columns = columns;
                from.solutions.clear();
                from.solutions.resize(from.len, Cell::new(0));
                Ok(true)
            },
        )
    }

    /// Fills `to` with the placements of `from` and a queen in `column`, which makes `placed`
    /// queens. Returns false if they outgrow the limit.
    #[inline(always)]
    fn add_column(
        &self,
        quarter: &Quarter,
        column: usize,
        placed: usize,
        from: &Table,
        to: &mut Table,
    ) -> Result<bool, Stopped> {
        to.len = 0;
        for rows in subsets(quarter.height, placed) {
            let start = to.len;
            for row in lines((rows & quarter.open[column]).into()) {
                let queen = Queen {
                    signature: quarter.signatures[column][row],
                    row_in_column: (row as u64) << (ROW_BITS * column),
                };
                to.extend(self.kernel, from, from.on_rows(rows ^ 1 << row), queen);
            }
            if to.len > self.limit {
                return Ok(false);
            }
            to.bounds[rows as usize] = [start as u32, to.len as u32];
            self.ticker.add(2 * placed + to.len - start)?;
        }
        Ok(true)
    }
}
