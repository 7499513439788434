//! A fraction of a millisecond of work that uses every part of a kernel's masks.

use super::counter::Tables;
use super::{Colours, EVEN, Grid, ODD, Route};
use crate::board::Matrix;
use crate::solver::clock::Clock;
use crate::solver::kernel::Kernel;
use crate::solver::v2::Tiles;

/// Results that are the same on every sound kernel.
pub fn self_test(kernel: Kernel) -> Option<u128> {
    // A board with one row set: each row has open squares in even columns, or in odd ones.
    let mut matrix = Matrix::full(17);
    (0..17).for_each(|row| matrix.restrict(row, 0x1_5555 << (0b0_0101_1011_0010_0110 >> row & 1)));
    let grid = Grid::new(matrix);
    let colours = Colours::new(Tiles::new(&grid), grid);
    let mut work = colours.tiles.work(&colours.grid, 0);
    work.cells[ODD].truncate(12);
    // Weights of two bytes.
    work.runs.iter_mut().for_each(|run| run.lights = run.lights.repeat(32));
    let route =
        Route { listed: EVEN, memory: 1 << 30, ending_rows: Some(3), counter_limit: u16::MAX };
    colours
        .count_work(kernel, route, &work, &(), [&Clock::default(); 2], &mut Tables::default())
        .ok()
}
