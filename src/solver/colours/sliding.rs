//! On an empty even board, a colour has the same count on columns that are a reflection of its own.
//!
//! ```text
//!     column  0 1 2 3 4 5 6 7
//!             x . x x . . x .     If the last column is unused, reflect about the one before the centre.
//!             x . . x x . x .     If the first is unused, reflect about the one after it.
//! ```
//!
//! Both keep the parity of each column, so they map cells to cells. Whether the first applies depends on
//! the odd cell alone, and the second on the even one. So of two such cells that are each other's image,
//! only the lesser is *kept*, and every pair of cells leads by reflections to a pair of kept ones.

use crate::solver::kernel::LANES;
use crate::solver::pace::{Stopped, Ticker};
use crate::solver::work::{Cell, Columns, EVEN, Grid, HEAVY, LIGHT, ODD};

#[derive(Clone, Copy)]
pub struct Sliding {
    /// The number of columns of each parity.
    width: u32,
}

impl Sliding {
    /// An odd board has even columns at both ends, and its plan has spent the one such reflection.
    pub fn of(grid: &Grid) -> Option<Self> {
        (grid.slides() && grid.n().is_multiple_of(2)).then_some(Self { width: grid.n() / 2 })
    }

    fn all(self) -> Columns {
        ((1u32 << self.width) - 1) as Columns
    }

    fn reversed(self, set: Columns) -> Columns {
        set.reverse_bits() >> (Columns::BITS - self.width)
    }

    /// The same for all cells that either colour's reflections lead to from `set`.
    pub fn family(self, set: Columns) -> Columns {
        let rotations = |set: Columns| {
            let twice = u32::from(set) << self.width | u32::from(set);
            (0..self.width).map(move |by| (twice >> by) as Columns & self.all())
        };
        rotations(set).chain(rotations(self.reversed(set))).min().unwrap_or(set)
    }

    /// The cell that is kept in place of `set`. None if that is itself.
    fn replacement(self, parity: usize, set: Columns) -> Option<Columns> {
        let image = match parity {
            EVEN if set & 1 == 0 => self.reversed(set) << 1,
            ODD if set >> (self.width - 1) == 0 => self.reversed(set) >> 1,
            _ => set,
        };
        (image < set).then_some(image)
    }

    fn columns(self, colour: usize, heavy: Columns) -> Columns {
        if colour == HEAVY { heavy } else { heavy ^ self.all() }
    }

    pub fn keeps(self, colour: usize, parity: usize, cell: &Cell) -> bool {
        self.replacement(parity, self.columns(colour, cell.heavy)).is_none()
    }

    /// The kept cells, by parity, on which `colour` counts as it does on `heavy`.
    pub fn kept(self, colour: usize, heavy: [Columns; 2]) -> [Columns; 2] {
        let [mut even, mut odd] = heavy.map(|set| self.columns(colour, set));
        loop {
            (even, odd) = match (self.replacement(EVEN, even), self.replacement(ODD, odd)) {
                (Some(even), _) => (even, self.reversed(odd)),
                (_, Some(odd)) => (self.reversed(even), odd),
                _ => return [even, odd].map(|set| self.columns(colour, set)),
            };
        }
    }
}

/// For each pair of a listed and a programmed cell, where the two colours' tables hold its counts.
#[derive(Default)]
pub struct Fold {
    /// By colour.
    pub entries: Vec<[u32; 2]>,
    /// How many rows of 64 lanes the heavy colour's table has.
    pub heavy_rows: usize,
}

/// Some families of cells of one parity, and by colour those of them that are kept.
pub type Side<'a> = (&'a [Cell], &'a [Vec<Cell>; 2]);

impl Fold {
    /// `listed` is the parity of `lanes`.
    pub fn set(
        &mut self,
        sliding: Sliding,
        listed: usize,
        lanes: Side,
        rows: Side,
        ticker: &Ticker,
    ) -> Result<(), Stopped> {
        let places = [HEAVY, LIGHT].map(|colour| {
            let (mut of_lane, mut of_row) =
                (vec![0; 1 << sliding.width], vec![0; 1 << sliding.width]);
            let height = rows.1[colour].len();
            for (lane, cell) in lanes.1[colour].iter().enumerate() {
                of_lane[usize::from(cell.heavy)] =
                    (lane / LANES * height * LANES + lane % LANES) as u32;
            }
            for (row, cell) in rows.1[colour].iter().enumerate() {
                of_row[usize::from(cell.heavy)] = (row * LANES) as u32;
            }
            if listed == EVEN { [of_lane, of_row] } else { [of_row, of_lane] }
        });
        self.heavy_rows = rows.1[HEAVY].len() * lanes.1[HEAVY].len().div_ceil(LANES);
        self.entries.clear();
        for row in rows.0 {
            self.entries.extend(lanes.0.iter().map(|lane| {
                let cells =
                    if listed == EVEN { [lane.heavy, row.heavy] } else { [row.heavy, lane.heavy] };
                [HEAVY, LIGHT].map(|colour| {
                    let [even, odd] = sliding.kept(colour, cells).map(usize::from);
                    places[colour][EVEN][even] + places[colour][ODD][odd]
                })
            }));
            ticker.add_cycles(40 * lanes.0.len())?;
        }
        Ok(())
    }
}
