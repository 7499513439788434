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
use crate::solver::plan::work::{Cell, Columns, EVEN, Grid, HEAVY, LIGHT, ODD};
use crate::solver::runtime::pace::{Stopped, Ticker};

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

    /// What the reflection that depends on the columns of `parity` makes of `set`, if it applies.
    pub fn image(self, parity: usize, set: Columns) -> Option<Columns> {
        match parity {
            EVEN if set & 1 == 0 => Some(self.reversed(set) << 1),
            ODD if set >> (self.width - 1) == 0 => Some(self.reversed(set) >> 1),
            _ => None,
        }
    }

    /// The cell that is kept in place of `set`. None if that is itself.
    fn replacement(self, parity: usize, set: Columns) -> Option<Columns> {
        self.image(parity, set).filter(|&image| image < set)
    }

    fn columns(self, colour: usize, heavy: Columns) -> Columns {
        if colour == HEAVY { heavy } else { heavy ^ self.all() }
    }

    pub fn keeps(self, colour: usize, parity: usize, cell: &Cell) -> bool {
        self.replacement(parity, self.columns(colour, cell.heavy)).is_none()
    }

    /// For each set of columns: its mirror image, and its replacement by parity.
    pub fn moves(self) -> Moves {
        let of =
            |set| (self.reversed(set), [EVEN, ODD].map(|parity| self.replacement(parity, set)));
        Moves { sliding: self, of: (0..=self.all()).map(of).collect() }
    }
}

/// `Sliding`'s steps as a table, since a fold takes them for every pair of cells.
pub struct Moves {
    sliding: Sliding,
    of: Vec<(Columns, [Option<Columns>; 2])>,
}

impl Moves {
    /// The kept cells, by parity, on which `colour` counts as it does on `heavy`.
    #[inline(always)]
    pub fn kept(&self, colour: usize, heavy: [Columns; 2]) -> [Columns; 2] {
        let columns = |set| self.sliding.columns(colour, set);
        let mut even = columns(heavy[EVEN]);
        let mut odd = columns(heavy[ODD]);
        loop {
            (even, odd) = match (self.of[usize::from(even)], self.of[usize::from(odd)]) {
                ((_, [Some(even), _]), (odd, _)) | ((even, _), (_, [_, Some(odd)])) => (even, odd),
                _ => return [columns(even), columns(odd)],
            };
        }
    }
}

/// For each pair of a listed and a programmed cell, where the two colours' tables hold its counts.
#[derive(Default)]
pub struct Fold {
    /// For each place in the heavy colour's table, the light colour's place for the same cells.
    pub own: Vec<[u32; LANES]>,
    /// The places, by colour, of each pair that the heavy colour does not keep.
    pub others: Vec<[u32; 2]>,
}

/// Some families of cells of one parity, and by colour those of them that are kept.
pub type Side<'a> = (&'a [Cell], &'a [Vec<Cell>; 2]);

impl Fold {
    /// `listed` is the parity of `lanes`.
    pub fn set(
        &mut self,
        moves: &Moves,
        listed: usize,
        lanes: Side,
        rows: Side,
        ticker: &Ticker,
    ) -> Result<(), Stopped> {
        let places = [HEAVY, LIGHT].map(|colour| {
            let mut of_lane = vec![0; moves.of.len()];
            let mut of_row = vec![0; moves.of.len()];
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
        self.own.clear();
        self.own.resize(rows.1[HEAVY].len() * lanes.1[HEAVY].len().div_ceil(LANES), [0; LANES]);
        self.others.clear();
        let place = |colour: usize, [even, odd]: [Columns; 2]| {
            places[colour][EVEN][usize::from(even)] + places[colour][ODD][usize::from(odd)]
        };
        for row in rows.0 {
            for lane in lanes.0 {
                let cells =
                    if listed == EVEN { [lane.heavy, row.heavy] } else { [row.heavy, lane.heavy] };
                let kept = moves.kept(HEAVY, cells);
                let heavy = place(HEAVY, kept);
                let light = place(LIGHT, moves.kept(LIGHT, cells));
                if kept == cells {
                    self.own.as_flattened_mut()[heavy as usize] = light;
                } else {
                    self.others.push([heavy, light]);
                }
            }
            ticker.add_cycles(40 * lanes.0.len())?;
        }
        Ok(())
    }
}
