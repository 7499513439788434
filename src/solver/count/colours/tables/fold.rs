//! Maps the light colour's tables onto the heavy colour's, where columns slide.
//!
//! Each colour is then counted only on the cells that it keeps, and the two keep different ones. So
//! a pair of cells has one place in the heavy colour's table, and another in the light colour's.

use crate::solver::count::colours::sliding::Moves;
use crate::solver::kernel::LANES;
use crate::solver::plan::work::{Cell, Columns, EVEN, HEAVY, LIGHT, ODD};
use crate::solver::runtime::pace::{Stopped, Ticker};

/// Where the two colours' tables hold the counts of each pair of a listed and a programmed cell.
#[derive(Default)]
pub struct Fold {
    /// For each place in the heavy colour's table, the light colour's place for the same cells.
    pub own: Vec<[u32; LANES]>,
    /// The places, by colour, of each pair that the heavy colour does not keep.
    pub others: Vec<[u32; 2]>,
}

/// The cells along one side of a table. They are whole families of one parity.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub cells: &'a [Cell],
    /// The cells that each colour keeps.
    pub kept: &'a [Vec<Cell>; 2],
}

impl Fold {
    /// Makes this the fold of the tables with these sides. `listed` is the parity of `lanes`.
    pub fn set(
        &mut self,
        moves: &Moves,
        listed: usize,
        lanes: Side,
        rows: Side,
        ticker: &Ticker,
    ) -> Result<(), Stopped> {
        let places = [HEAVY, LIGHT]
            .map(|colour| Places::new(moves, listed, &lanes.kept[colour], &rows.kept[colour]));
        let halves = lanes.kept[HEAVY].len().div_ceil(LANES);
        self.own.clear();
        self.own.resize(rows.kept[HEAVY].len() * halves, [0; LANES]);
        self.others.clear();
        for row in rows.cells {
            for lane in lanes.cells {
                let cells =
                    if listed == EVEN { [lane.heavy, row.heavy] } else { [row.heavy, lane.heavy] };
                let kept = moves.kept(HEAVY, cells);
                let heavy = places[HEAVY].of(kept);
                let light = places[LIGHT].of(moves.kept(LIGHT, cells));
                if kept == cells {
                    self.own.as_flattened_mut()[heavy as usize] = light;
                } else {
                    self.others.push([heavy, light]);
                }
            }
            ticker.add_cycles(40 * lanes.cells.len())?;
        }
        Ok(())
    }
}

/// Where one colour's table holds each pair of the cells that it keeps.
struct Places {
    /// What a cell adds to the place, by its parity and then by its heavy columns.
    offsets: [Vec<u32>; 2],
}

impl Places {
    fn new(moves: &Moves, listed: usize, lanes: &[Cell], rows: &[Cell]) -> Self {
        let mut of_lane = vec![0; moves.sets()];
        for (lane, cell) in lanes.iter().enumerate() {
            let half = lane / LANES;
            of_lane[usize::from(cell.heavy)] = (half * rows.len() * LANES + lane % LANES) as u32;
        }
        let mut of_row = vec![0; moves.sets()];
        for (row, cell) in rows.iter().enumerate() {
            of_row[usize::from(cell.heavy)] = (row * LANES) as u32;
        }
        Self { offsets: if listed == EVEN { [of_lane, of_row] } else { [of_row, of_lane] } }
    }

    #[inline(always)]
    fn of(&self, cells: [Columns; 2]) -> u32 {
        self.offsets[EVEN][usize::from(cells[EVEN])] + self.offsets[ODD][usize::from(cells[ODD])]
    }
}
