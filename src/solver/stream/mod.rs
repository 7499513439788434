//! Lists solutions in lexicographic order, a piece at a time. A board is a byte for each row.

mod cursor;
mod rows;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

pub use cursor::{Cursor, Piece};
pub use rows::MAX_N as MAX_N_BY_ROWS;

use self::rows::{Halt, Rows};
use super::count::search::Search;
use super::kernel::{CpuKernel, dispatch};
use super::matching;
use super::plan::descents::{descend_rows, search_nodes};
use super::residue::{Residue, settle};
use super::runtime::pace::{Pace, Stopped};
use super::setup::Solver;
use crate::board::{Matrix, Symmetry};

const MAX_BYTES: usize = 4 << 20;
/// A search keeps the boards that it has found waiting no longer than this.
const MAX_WAIT: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Boards {
    pub count: usize,
    /// At most 4 MiB.
    pub packed: Vec<u8>,
}

pub enum Listed {
    Boards(Boards),
    /// The piece is too large: list these in its place, in order.
    Split(Vec<Piece>),
}

impl Solver {
    pub fn list(&self, piece: &Piece, pace: &dyn Pace) -> Result<Listed, Stopped> {
        let Piece { stream, matrix, placed } = piece;
        let n = matrix.n();
        if *placed == n {
            let packed = keep_least(matrix.first_columns(), n, &stream.symmetries);
            return Ok(Listed::Boards(Boards {
                count: packed.len().checked_div(n).unwrap_or(1),
                packed,
            }));
        }
        pace.tick()?;
        let goes_by_rows = *stream.goes_by_rows.get_or_init(|| goes_by_rows(&stream.matrix));
        let start = Instant::now();
        let narrowed = (n - placed > cursor::UNTESTED_ROWS).then(|| matching::narrowed(matrix));
        let listed = if narrowed == Some(None) {
            Ok(Vec::new())
        } else if goes_by_rows {
            dispatch!(self.kernel, |kernel| Rows::list(
                kernel,
                matrix.rows(),
                *placed,
                MAX_BYTES / n,
                pace
            ))
        } else {
            list_by_search(self.kernel, narrowed.flatten().as_ref().unwrap_or(matrix), pace)
        };
        match listed {
            Ok(packed) => {
                piece.report(start.elapsed(), packed.len());
                let packed = keep_least(packed, n, &stream.symmetries);
                Ok(Listed::Boards(Boards { count: packed.len() / n, packed }))
            }
            Err(Halt::Full) => Ok(Listed::Split(piece.split())),
            Err(Halt::Stopped) => Err(Stopped),
        }
    }
}

/// All the solutions of a board that has few, in order.
pub(super) fn list_by_rows(
    kernel: CpuKernel,
    matrix: &Matrix,
    pace: &dyn Pace,
) -> Result<Vec<u8>, Stopped> {
    let listed = dispatch!(kernel, |kernel| Rows::list(kernel, matrix.rows(), 0, usize::MAX, pace));
    listed.map_err(|_| Stopped)
}

/// Whether going row by row in vector lanes beats the search with its smaller tree.
fn goes_by_rows(matrix: &Matrix) -> bool {
    matrix.n() <= rows::MAX_N
        && settle(matrix).is_some_and(|settled| {
            let residue = Residue::of(&settled);
            // In nanoseconds.
            let by_rows = descend_rows(&Residue::whole(matrix), 0..matrix.n()).nodes * 2.0;
            by_rows
                < search_nodes(&Search::new(&residue), &residue) * (12.0 + residue.size() as f64)
        })
}

/// Stops a search that has kept a board waiting for too long.
struct WaitLimit<'a> {
    pace: &'a dyn Pace,
    first_found: Cell<Option<Instant>>,
    gave_up: Cell<bool>,
}

impl Pace for WaitLimit<'_> {
    fn tick(&self) -> Result<(), Stopped> {
        self.gave_up.set(self.first_found.get().is_some_and(|found| found.elapsed() > MAX_WAIT));
        if self.gave_up.get() { Err(Stopped) } else { self.pace.tick() }
    }
}

fn list_by_search(kernel: CpuKernel, matrix: &Matrix, pace: &dyn Pace) -> Result<Vec<u8>, Halt> {
    let Some(settled) = settle(matrix) else { return Ok(Vec::new()) };
    let residue = Residue::of(&settled);
    let mut board = settled.first_columns();
    let mut packed = Vec::new();
    let pace = WaitLimit { pace, first_found: Cell::new(None), gave_up: Cell::new(false) };
    let is_full = Search::new(&residue).solutions(kernel, &[], &pace, |queens| {
        pace.first_found.update(|found| found.or_else(|| Some(Instant::now())));
        for queen in queens.iter().map(|&queen| residue.locate(queen)) {
            board[queen.row as usize] = queen.column as u8;
        }
        packed.extend_from_slice(&board);
        if packed.len() > MAX_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    match is_full {
        Ok(false) => {
            let mut boards: Vec<&[u8]> = packed.chunks(matrix.n()).collect();
            boards.sort_unstable();
            Ok(boards.concat())
        }
        Err(Stopped) if !pace.gave_up.get() => Err(Halt::Stopped),
        Ok(true) | Err(Stopped) => Err(Halt::Full),
    }
}

/// The boards that none of `symmetries` makes smaller.
fn keep_least(packed: Vec<u8>, n: usize, symmetries: &[Symmetry]) -> Vec<u8> {
    if symmetries.is_empty() || n == 0 {
        return packed;
    }
    let mut image = vec![0; n];
    let is_least = |board: &&[u8]| {
        symmetries.iter().all(|symmetry| {
            symmetry.board(board, &mut image);
            **board <= image[..]
        })
    };
    packed.chunks(n).filter(is_least).flatten().copied().collect()
}
