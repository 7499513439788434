//! A class of squares: those of one colour on the columns of one parity, within some rows.
//!
//! A placement puts a queen on each of the rows. Its signature has a bit for each diagonal that it
//! uses: bit `row + column`, and bit `row - column + offset`. Within a colour all sums have one
//! parity, so with an odd offset the two directions take alternate bits. Moving a placement down a
//! row shifts its signature by one.

use crate::board::{Square, lines};
use crate::solver::plan::work::{Columns, Grid, MAX_COLUMNS};

/// One row of a class. Its columns are numbered among the free columns of their parity.
#[derive(Clone, Copy)]
pub struct Row {
    /// The columns whose squares are open.
    pub open: Columns,
    /// The signature of a queen in each column.
    pub signatures: [u64; MAX_COLUMNS],
}

impl Row {
    fn new(grid: &Grid, row: u32, parity: usize) -> Self {
        let mut open = 0;
        let mut signatures = [0; MAX_COLUMNS];
        for (at, &column) in grid.columns[parity].positions.iter().enumerate() {
            open |= Columns::from(grid.matrix.is_open(Square::new(row, column))) << at;
            signatures[at] = signature(grid.n(), row, column);
        }
        Self { open, signatures }
    }

    /// The columns where a queen fits with `placement`.
    #[inline(always)]
    pub fn fits(&self, placement: Placement) -> impl Iterator<Item = usize> + use<> {
        let mut open = self.open & !placement.columns;
        for column in lines(open.into()) {
            open ^= Columns::from(self.signatures[column] & placement.signature != 0) << column;
        }
        lines(open.into())
    }

    /// Extends `placement` by a queen in `column` of this row.
    #[inline(always)]
    pub fn place(&self, column: usize, placement: Placement) -> Placement {
        Placement {
            signature: placement.signature | self.signatures[column],
            columns: placement.columns | 1 << column,
        }
    }
}

/// Queens on some rows of a class, as the diagonals and the columns that they use.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub signature: u64,
    pub columns: Columns,
}

/// The signature of a queen on an `n` × `n` board.
fn signature(n: u32, row: u32, column: u32) -> u64 {
    let offset = (n - 1) | 1;
    1 << (row + column) | 1 << (row + offset - column)
}

/// The square with these two signature bits, in a class on the columns of `parity`.
pub fn square_of(n: u32, parity: usize, [one, other]: [u32; 2]) -> Square {
    let row = (one + other - ((n - 1) | 1)) / 2;
    Square::new(row, if (one - row) as usize % 2 == parity { one - row } else { other - row })
}

/// Visits each way to extend `placement` over `rows`, until `visit` fails.
pub fn for_each_placement<E>(
    rows: &[Row],
    placement: Placement,
    visit: &mut impl FnMut(Placement) -> Result<(), E>,
) -> Result<(), E> {
    let Some((row, rest)) = rows.split_first() else { return visit(placement) };
    for column in row.fits(placement) {
        for_each_placement(rest, row.place(column, placement), visit)?;
    }
    Ok(())
}

/// The class on `rows` and the columns of `parity`. The middle rows come first, since their queens
/// attack the most.
pub fn class_rows(grid: &Grid, rows: u32, parity: usize) -> Vec<Row> {
    let twice_middle = rows.max(1).ilog2() + rows.trailing_zeros();
    let mut rows: Vec<u32> = lines(rows.into()).map(|row| row as u32).collect();
    rows.sort_by_key(|&row| (2 * row).abs_diff(twice_middle));
    rows.into_iter().map(|row| Row::new(grid, row, parity)).collect()
}
