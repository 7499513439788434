//! Lists the placements of queens on a set of columns in one quarter of the board, by the set of
//! rows that they use.

use super::sieve::{Filter, List};
use crate::board::lines;
use crate::solver::kernel::Vectors;
use crate::solver::runtime::pace::{Pace, Stopped};

pub const MAX_SIDE: usize = 16;

/// Signatures to list between two ticks.
pub const TICK_EVERY: usize = 1 << 16;

/// The sets of `size` out of `len` lines, in increasing order, by Gosper's hack.
pub fn subsets(len: usize, size: usize) -> impl Iterator<Item = u32> {
    let next = |&set: &u32| {
        let carried = set + (set & set.wrapping_neg());
        (set != 0).then(|| carried | (set ^ carried) >> 2 >> set.trailing_zeros())
    };
    std::iter::successors(Some((1 << size) - 1), next).take_while(move |&set| set < 1 << len)
}

#[derive(Clone)]
pub struct Quarter {
    height: usize,
    /// By column, the open rows.
    open: [u32; MAX_SIDE],
    /// By column and row, the bits of the square's two diagonals.
    signatures: [[u64; MAX_SIDE]; MAX_SIDE],
    /// The bits that mean the same in other quarters.
    shared: u64,
}

/// The signatures of a quarter's placements on one set of columns.
#[derive(Default)]
pub struct Placements {
    list: List,
    /// By set of rows, where its signatures start and end.
    bounds: Vec<[u32; 2]>,
}

impl Placements {
    #[inline(always)]
    pub fn on_rows(&self, rows: u32) -> &[u64] {
        let [start, end] = self.bounds[rows as usize];
        &self.list.as_slice()[start as usize..end as usize]
    }

    pub fn room(&self) -> usize {
        self.list.room()
    }
}

impl Quarter {
    pub fn closed(height: usize) -> Self {
        Self { height, open: [0; _], signatures: [[0; _]; _], shared: 0 }
    }

    pub fn open(&mut self, row: usize, column: usize, signature: u64, shared: u64) {
        self.open[column] |= 1 << row;
        self.signatures[column][row] = signature;
        self.shared |= shared;
    }

    pub fn usable_columns(&self) -> u32 {
        (0..MAX_SIDE).filter(|&column| self.open[column] != 0).map(|column| 1 << column).sum()
    }

    /// Two quarters that share out this one's placements on `columns`, if they can be told apart.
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
    /// the earlier placements on the others that its queen fits. False if that takes more than
    /// `limit` signatures.
    pub fn list<K: Vectors>(
        &self,
        kernel: K,
        columns: u32,
        [table, earlier]: [&mut Placements; 2],
        limit: usize,
        pace: &dyn Pace,
    ) -> Result<bool, Stopped> {
        table.bounds.resize(1 << self.height, [0; 2]);
        earlier.bounds.resize(1 << self.height, [0; 2]);
        // Start where the swaps will end with the longest list in `table`'s own room.
        let (mut from, mut to) = if columns.count_ones().is_multiple_of(2) {
            (table, earlier)
        } else {
            (earlier, table)
        };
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
                from.list.as_mut_slice().iter_mut().for_each(|signature| *signature &= self.shared);
                Ok(true)
            },
        )
    }
}
