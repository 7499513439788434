//! Lists the placements of queens on a set of columns in one quarter of the board, by the set of
//! rows that they use.

use super::sieve::{Filter, SignatureList};
use crate::board::lines;
use crate::solver::kernel::Vectors;
use crate::solver::plan::work::halves::{Quarter, subsets};
use crate::solver::runtime::pace::{Pace, Stopped};

/// Signatures to list between two ticks.
pub const TICK_EVERY: usize = 1 << 16;

/// The signatures of a quarter's placements on one set of columns.
#[derive(Default)]
pub struct Placements {
    list: SignatureList,
    /// By set of rows, where its signatures start and end.
    bounds: Vec<[u32; 2]>,
}

impl Placements {
    /// The signatures of the placements that use the set `rows`.
    #[inline(always)]
    pub fn on_rows(&self, rows: u32) -> &[u64] {
        let [start, end] = self.bounds[rows as usize];
        &self.list.as_slice()[start as usize..end as usize]
    }

    /// How many signatures it has memory for.
    pub fn room(&self) -> usize {
        self.list.room()
    }
}

impl Quarter {
    /// Two quarters that share out this one's placements on `columns`, by halving the open squares
    /// of one column. Returns None if no column has two.
    pub fn split(&self, columns: u32) -> Option<[Self; 2]> {
        let column = lines(columns.into()).find(|&column| self.open[column].count_ones() > 1)?;
        let open = self.open[column];
        let near: u32 =
            lines(open.into()).take(open.count_ones() as usize / 2).map(|row| 1 << row).sum();
        Some([near, open ^ near].map(|rows| {
            let mut part = self.clone();
            part.open[column] = rows;
            part
        }))
    }

    /// Fills `table` a column at a time: the placements on some rows are, for each of those rows,
    /// the earlier placements on the others that its queen fits. The steps alternate between
    /// `table` and `spare`. Returns false if that takes more than `limit` signatures.
    pub fn list<K: Vectors>(
        &self,
        kernel: K,
        columns: u32,
        table: &mut Placements,
        spare: &mut Placements,
        limit: usize,
        pace: &dyn Pace,
    ) -> Result<bool, Stopped> {
        table.bounds.resize(1 << self.height, [0; 2]);
        spare.bounds.resize(1 << self.height, [0; 2]);
        // Start where the swaps will end with the longest list in `table`'s own room.
        let mut from = table;
        let mut to = spare;
        if !columns.count_ones().is_multiple_of(2) {
            std::mem::swap(&mut from, &mut to);
        }
        // There is one placement of no queens.
        from.list.clear();
        from.list.extend(kernel, &[0], Filter::default(), 0);
        from.bounds[0] = [0, 1];
        kernel.vectorize(
            #[inline(always)]
            || {
                for (placed, column) in (1..).zip(lines(columns.into())) {
                    to.list.clear();
                    let mut next_tick = TICK_EVERY;
                    for rows in subsets(self.height, placed) {
                        let start = to.list.len();
                        for row in lines((rows & self.open[column]).into()) {
                            let queen = self.signatures[column][row];
                            to.list.extend(
                                kernel,
                                from.on_rows(rows ^ 1 << row),
                                Filter::lacking(queen),
                                queen,
                            );
                        }
                        let end = to.list.len();
                        to.bounds[rows as usize] = [start as u32, end as u32];
                        if end > limit {
                            return Ok(false);
                        }
                        if end > next_tick {
                            pace.tick()?;
                            next_tick = end + TICK_EVERY;
                        }
                    }
                    std::mem::swap(&mut from, &mut to);
                }
                // The bits of the quarter's own diagonals were only borrowed.
                for signature in from.list.as_mut_slice() {
                    *signature &= self.shared;
                }
                Ok(true)
            },
        )
    }
}
