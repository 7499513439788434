//! Finds a uniform solution of one term. For each colour it lists the placements of both classes,
//! and tries random pairs until one fits.

use crate::board::lines;
use crate::solver::count::colours::classes::{Row, class_rows, column_on};
use crate::solver::plan::work::{Columns, EVEN, Grid, ODD, Rows};
use crate::solver::runtime::pace::{Stopped, Ticker};
use crate::solver::runtime::random::Random;

/// The pairs to try between two reports to the ticker.
const TRIES_AT_ONCE: usize = 256;

/// Puts random placements on a board, a colour at a time.
pub struct Placer<'a> {
    grid: &'a Grid,
    ticker: &'a Ticker<'a>,
    /// The column of each row's queen.
    board: Vec<u8>,
    /// The classes of the colour at hand, by parity.
    classes: [Class; 2],
}

impl<'a> Placer<'a> {
    pub fn new(grid: &'a Grid, ticker: &'a Ticker<'a>) -> Self {
        let classes = [EVEN, ODD].map(|parity| Class::new(grid, parity));
        Self { grid, ticker, board: grid.matrix.first_columns(), classes }
    }

    pub fn board(&self) -> &[u8] {
        &self.board
    }

    /// Puts a uniform placement of one colour on the board. These lines must have at least one.
    pub fn place_colour(
        &mut self,
        rows: Rows,
        columns: [Columns; 2],
        random: &mut Random,
    ) -> Result<(), Stopped> {
        for (parity, class) in self.classes.iter_mut().enumerate() {
            class.list(rows[parity], columns[parity]);
            self.ticker.add_cycles(50 * class.placements().len())?;
        }
        let pair = self.fitting_pair(random)?;
        for (parity, queens) in pair.into_iter().enumerate() {
            let positions = &self.grid.columns[parity].positions;
            let depths = (0..rows[parity].count_ones() as usize).rev();
            for (row, depth) in lines(rows[parity].into()).zip(depths) {
                self.board[row] = positions[column_on(queens.path, depth)] as u8;
            }
        }
        Ok(())
    }

    /// Tries random pairs of placements, one from each class, until one shares no diagonal.
    fn fitting_pair(&self, random: &mut Random) -> Result<[Queens; 2], Stopped> {
        let evens = self.classes[EVEN].placements();
        let odds = self.classes[ODD].placements();
        loop {
            for _ in 0..TRIES_AT_ONCE {
                let even = &evens[random.below(evens.len())];
                let odd = &odds[random.below(odds.len())];
                if even.signature & odd.signature == 0 {
                    return Ok([*even, *odd]);
                }
            }
            self.ticker.add_cycles(16 * TRIES_AT_ONCE)?;
        }
    }
}

/// A placement of a class that remembers where its queens stand.
#[derive(Clone, Copy, Default)]
struct Queens {
    signature: u64,
    /// The column of each row's queen in four bits. Those of the last row are the lowest.
    path: u64,
    /// The columns that are left for the other rows.
    free: Columns,
}

/// Lists the placements of a class on the columns of one parity.
struct Class {
    /// Each row of the board, on those columns.
    rows: Vec<Row>,
    /// The placements so far are the first `len` of these. The others are room for more.
    listed: Vec<Queens>,
    len: usize,
    /// Room for the placements with one more queen.
    longer: Vec<Queens>,
}

impl Class {
    fn new(grid: &Grid, parity: usize) -> Self {
        // Asking for one row at a time keeps the rows in the board's order.
        let rows = (0..grid.n()).flat_map(|row| class_rows(grid, 1 << row, parity)).collect();
        let room = vec![Queens::default()];
        Self { rows, listed: room.clone(), len: 0, longer: room }
    }

    fn placements(&self) -> &[Queens] {
        &self.listed[..self.len]
    }

    /// Lists the placements on `rows` and `columns`, in lexicographic order.
    fn list(&mut self, rows: u32, columns: Columns) {
        self.listed[0] = Queens { free: columns, ..Queens::default() };
        self.len = 1;
        let mut free_columns = columns.count_ones() as usize;
        for row in lines(rows.into()) {
            if self.longer.len() < self.len * free_columns {
                self.longer.resize(self.len * free_columns, Queens::default());
            }
            self.len = extend(&self.listed[..self.len], &self.rows[row], &mut self.longer);
            std::mem::swap(&mut self.listed, &mut self.longer);
            free_columns -= 1;
        }
    }
}

/// Writes to `longer` each way to add a queen of `row` to one of `placements`, and says how many
/// there are. A way that clashes is written too and then overwritten, since a branch on the clash
/// would often be mispredicted.
fn extend(placements: &[Queens], row: &Row, longer: &mut [Queens]) -> usize {
    let mut len = 0;
    for queens in placements {
        for column in lines(queens.free.into()) {
            let signature = row.signatures[column];
            longer[len] = Queens {
                signature: queens.signature | signature,
                path: queens.path << 4 | column as u64,
                free: queens.free ^ 1 << column,
            };
            let is_open = row.open >> column & 1 == 1;
            len += usize::from(is_open & (queens.signature & signature == 0));
        }
    }
    len
}
