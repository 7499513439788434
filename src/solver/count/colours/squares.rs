//! Counts the solutions with a queen on each square.
//!
//! A pairing can tell which squares a program's placements use, though not a list's. So a unit is
//! counted four times, each with another class as the heavy colour's program, and with nothing slid
//! out of its place.

use std::cell::Cell as Shared;
use std::cmp::Reverse;

use super::counter::{Totals, count_into};
use super::tuning::Tuning;
use crate::solver::kernel::Kernel;
use crate::solver::plan::work::{Cell, EVEN, Grid, HEAVY, LIGHT, ODD, Segment, Work};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped};

/// The solutions of `work` with a queen on each square of the free rows. The counts come row by
/// row, and the board's symmetries have not yet been applied to them.
pub fn count_by_square(
    kernel: Kernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    pace: &dyn Pace,
) -> Result<Vec<u128>, Stopped> {
    let counts = vec![Shared::new(0); (grid.n() * grid.n()) as usize];
    let clock = Clock::default();
    for colour in [HEAVY, LIGHT] {
        let work = with_heavy(grid, work, colour);
        for listed in [EVEN, ODD] {
            let tuning = Tuning { listed, keeps_places: true, ..tuning };
            count_into(kernel, tuning, grid, &work, pace, &clock, &mut Totals::BySquare(&counts))?;
        }
    }
    Ok(counts.into_iter().map(Shared::into_inner).collect())
}

/// The same work with a segment for each row set, in which `colour` plays the heavy part.
fn with_heavy(grid: &Grid, work: &Work, colour: usize) -> Work {
    let mut segments = Vec::new();
    for segment in &work.segments {
        for &light in &segment.lights {
            let rows = [segment.heavy_beside(light, grid.free_rows()), light];
            let lights = vec![rows[1 - colour]];
            segments.push(Segment { heavy: rows[colour], lights, ..*segment });
        }
    }
    let mut cells = work.cells.clone();
    for (cells, columns) in cells.iter_mut().zip(&grid.columns) {
        for cell in cells.iter_mut() {
            let heavy = if colour == HEAVY { cell.heavy } else { cell.heavy ^ columns.all() };
            *cell = Cell { heavy, moment: columns.moment(grid.n(), heavy), ..*cell };
        }
        cells.sort_by_key(|cell| Reverse(cell.moment));
    }
    Work { cells, segments }
}
