//! Counting by colours. `docs/algorithm.md` works a small board through.
//!
//! A diagonal has one colour, so black queens and white queens clash only on rows and columns. The count
//! is a sum, over the sets of rows and columns that the black queens may use, of the black placements
//! on those lines times the white placements on the others. Solutions are multiplied, never visited.
//!
//! Each colour falls into two classes of squares, which share only diagonals (`grid`). One class is
//! listed (`list`), the other is written as a program (`program`), and `join` runs the one on the other.

mod budget;
mod cache;
mod class;
mod colour;
mod counter;
mod endings;
mod grid;
mod join;
mod layers;
mod list;
mod lister;
mod piece;
#[cfg(target_arch = "x86_64")]
mod planar;
mod program;
mod self_test;
mod sizes;
mod tables;
mod ticker;
mod work;
mod writer;

#[cfg(test)]
mod tests;

pub use grid::{BLACK, EVEN, Grid, Lines, ODD, WHITE};
pub use self_test::self_test;
pub use work::{Cell, Opening, Rows, Run, Work, least_total_moment};

use std::sync::Mutex;

use self::counter::{Counter, Route, Tables};
use self::join::Join;
use self::ticker::Ticker;
use super::clock::{Clock, Phase};
use super::kernel::{Kernel, dispatch};
use super::random::Random;
use super::v2::Tiles;
use super::{Pace, Solver, Stopped, spot_check};
use crate::board::{Matrix, lines};

pub struct Colours {
    tiles: Tiles,
    grid: Grid,
    shards_per_unit: u64,
    /// The memory of finished pieces, for the next ones.
    idle_tables: Mutex<Vec<Tables>>,
}

impl Colours {
    pub fn new(tiles: Tiles, grid: Grid) -> Self {
        let mut colours = Self { tiles, grid, shards_per_unit: 1, idle_tables: Mutex::default() };
        colours.shards_per_unit = colours.shards_per_unit();
        colours
    }

    pub fn units(&self) -> usize {
        self.tiles.units()
    }

    pub fn free_rows(&self) -> usize {
        self.grid.free_rows().count_ones() as usize
    }

    /// A second opinion swaps the roles of the classes.
    pub fn route(&self, solver: &Solver) -> Route {
        // The pieces of spot checks are too small to need the sieve, but they should test it.
        let is_spot_check = self.free_rows() <= spot_check::FREE_ROWS;
        Route {
            listed: if solver.is_second_route { ODD } else { EVEN },
            memory: solver.memory,
            ending_rows: is_spot_check.then_some(2),
            counter_limit: u16::MAX,
        }
    }

    /// The solutions that `unit` stands for.
    pub fn count(
        &self,
        kernel: Kernel,
        route: Route,
        unit: usize,
        pace: &dyn Pace,
        clock: &Clock,
    ) -> Result<u128, Stopped> {
        clock.enter(Phase::Programs);
        let work = self.tiles.work(&self.grid, unit);
        self.count_work(kernel, route, &work, pace, [clock; 2], &mut Tables::default())
    }

    /// `clocks` has one for each colour.
    fn count_work(
        &self,
        kernel: Kernel,
        route: Route,
        work: &Work,
        pace: &dyn Pace,
        clocks: [&Clock; 2],
        tables: &mut Tables,
    ) -> Result<u128, Stopped> {
        pace.tick()?;
        let (grid, ticker) = (&self.grid, &Ticker::new(pace));
        let count = dispatch!(kernel, |kernel| {
            let joins = clocks.map(|clock| Join { kernel, ticker, clock });
            Counter { joins, grid, route, work }.count(tables)
        });
        clocks.iter().for_each(|clock| clock.leave());
        count
    }

    /// The board of a random row set of `unit`, but with `open_rows` rows at the edges left to either
    /// colour.
    pub fn random_board(&self, unit: usize, open_rows: usize, random: &mut Random) -> Matrix {
        let (mut matrix, n) = (self.grid.matrix.clone(), self.grid.matrix.n());
        let runs = self.tiles.work(&self.grid, unit).runs;
        let Some(run) = runs.get(random.below(runs.len().max(1))) else { return matrix };
        let inner = open_rows / 2..n.saturating_sub(open_rows / 2);
        for parity in [EVEN, ODD] {
            let rows = lines((run.heavy[parity] | run.lights[0][parity]).into());
            for row in rows.filter(|row| inner.contains(row)) {
                matrix.restrict(row, 0x5555_5555 << parity);
            }
        }
        matrix
    }
}
