//! A class of squares: those of one colour on the columns of one parity, within some rows.
//!
//! A placement puts a queen on each of the rows. Its signature has a bit for each diagonal that it
//! uses: bit `row + column`, and bit `row - column + OFFSET`. Within a colour all sums have one parity,
//! so with an odd offset the two families take alternate bits. Moving a placement down a row shifts its
//! signature by one.

use crate::board::{Square, lines};
use crate::solver::plan::work::{Columns, Grid, MAX_COLUMNS};

/// Deals all columns in turn into so many sets.
fn in_turn(sets: usize) -> impl Iterator<Item = Columns> {
    (0..sets).map(move |first| (first..MAX_COLUMNS).step_by(sets).map(|column| 1 << column).sum())
}

#[derive(Clone, Copy)]
pub struct Row {
    pub open: Columns,
    /// The signature of a queen in each column.
    pub squares: [u64; MAX_COLUMNS],
}

impl Row {
    /// The columns where a queen fits with `placement`.
    #[inline(always)]
    pub fn fits(&self, placement: Placement) -> impl Iterator<Item = usize> + use<> {
        let mut open = self.open & !placement.columns;
        for column in lines(open.into()) {
            open ^= Columns::from(self.squares[column] & placement.signature != 0) << column;
        }
        lines(open.into())
    }

    #[inline(always)]
    pub fn place(&self, column: usize, placement: Placement) -> Placement {
        Placement {
            signature: placement.signature | self.squares[column],
            columns: placement.columns | 1 << column,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub signature: u64,
    pub columns: Columns,
}

/// The signature of a queen on an `n` × `n` board.
pub fn signature(n: u32, row: u32, column: u32) -> u64 {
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

/// The class on `rows` and the columns of `parity`. The middle ones of the rows come first: their queens
/// attack the most.
pub fn class(grid: &Grid, rows: u32, parity: usize) -> Vec<Row> {
    let twice_middle = rows.max(1).ilog2() + rows.trailing_zeros();
    let mut rows: Vec<u32> = lines(rows.into()).map(|row| row as u32).collect();
    rows.sort_by_key(|&row| (2 * row).abs_diff(twice_middle));
    let row = |&row: &u32| {
        let mut squares = Row { open: 0, squares: [0; MAX_COLUMNS] };
        for (at, &column) in grid.columns[parity].positions.iter().enumerate() {
            squares.open |= Columns::from(grid.matrix.is_open(Square::new(row, column))) << at;
            squares.squares[at] = signature(grid.n(), row, column);
        }
        squares
    };
    rows.iter().map(row).collect()
}

/// The columns where the first two queens of a program may stand. It splits a program into parts.
#[derive(Clone, Copy, Debug)]
pub struct Opening(pub [Columns; 2]);

impl Opening {
    pub const ANY: Self = Self([Columns::MAX; 2]);

    /// Cuts a program into about so many `parts`, by the queens of a prefix of `depth` rows.
    pub fn split(parts: usize, depth: u32) -> impl Iterator<Item = Self> {
        let most = |row| if row < depth { MAX_COLUMNS } else { 1 };
        let firsts = parts.clamp(1, most(0));
        Self::dealt(firsts, parts.div_ceil(firsts).clamp(1, most(1)))
    }

    /// Roughly how much of a program it leaves.
    pub fn share(self) -> f64 {
        self.0
            .iter()
            .map(|columns| f64::from(columns.count_ones()) / f64::from(Columns::BITS))
            .product()
    }

    /// Deals the first queen's columns into `firsts` sets, and the second's into `seconds`.
    pub fn dealt(firsts: usize, seconds: usize) -> impl Iterator<Item = Self> {
        in_turn(firsts)
            .flat_map(move |first| in_turn(seconds).map(move |second| Self([first, second])))
    }
}
