//! Lists boards by the search that counts them, which suits boards with many constraints. It finds
//! them out of order, so none can be handed over until the piece is done and sorted.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::halt::Halt;
use crate::board::Matrix;
use crate::solver::count::search::Search;
use crate::solver::kernel::Kernel;
use crate::solver::residue::{Residue, settle};
use crate::solver::runtime::pace::{Pace, Stopped};

/// A search keeps the boards that it has found waiting no longer than this.
const MAX_WAIT: Duration = Duration::from_millis(250);

/// The solutions of `matrix`, packed in order. It gives up if they take more than `max_bytes`, or
/// if the search goes on for `MAX_WAIT` after the first.
pub fn list_by_search(
    kernel: Kernel,
    matrix: &Matrix,
    max_bytes: usize,
    pace: &dyn Pace,
) -> Result<Vec<u8>, Halt> {
    let Some(settled) = settle(matrix) else { return Ok(Vec::new()) };
    let residue = Residue::of(&settled);
    let mut board = settled.first_columns();
    let mut packed = Vec::new();
    let pace = WaitLimit { pace, first_found: Cell::new(None), gave_up: Cell::new(false) };
    let is_full = Search::new(&residue).solutions(kernel, &[], &pace, |queens| {
        if pace.first_found.get().is_none() {
            pace.first_found.set(Some(Instant::now()));
        }
        for queen in queens.iter().map(|&queen| residue.locate(queen)) {
            board[queen.row as usize] = queen.column as u8;
        }
        packed.extend_from_slice(&board);
        if packed.len() > max_bytes { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    match is_full {
        Ok(false) => {
            let mut boards: Vec<&[u8]> = packed.chunks(matrix.n()).collect();
            boards.sort_unstable();
            Ok(boards.concat())
        }
        Err(Stopped) if !pace.gave_up.get() => Err(Halt::Stopped),
        Ok(true) | Err(Stopped) => Err(Halt::TooLarge),
    }
}

/// Stops a search that has kept a board waiting for too long.
struct WaitLimit<'a> {
    pace: &'a dyn Pace,
    /// When the search found its first board.
    first_found: Cell<Option<Instant>>,
    /// Whether it was this limit that stopped the search, and not `pace`.
    gave_up: Cell<bool>,
}

impl Pace for WaitLimit<'_> {
    fn tick(&self) -> Result<(), Stopped> {
        self.gave_up.set(self.first_found.get().is_some_and(|found| found.elapsed() > MAX_WAIT));
        if self.gave_up.get() { Err(Stopped) } else { self.pace.tick() }
    }
}
