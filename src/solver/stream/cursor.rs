//! Cuts the solutions of a problem into pieces, in order. A piece is all the boards with one prefix.
//!
//! The first pieces are tiny, so that the first boards come at once. Listing a piece tells the cursor
//! how large the next ones should be.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::board::{Matrix, Square, Symmetry, lines};
use crate::solver::matching;
use crate::solver::plan::Tally;

/// A piece with no more rows to fill is too short to pay for a matching test.
pub const UNTESTED_ROWS: usize = 16;
const FIRST_ROWS: usize = 8;
/// The cursor runs on its caller's thread, so it gives up looking for a small piece after this
/// many steps and hands out a larger one.
const MAX_STEPS: usize = 128;
const SMALL_TIME: Duration = Duration::from_micros(1500);
const SMALL_BYTES: usize = 128 << 10;
const LARGE_TIME: Duration = Duration::from_millis(100);

/// What the pieces of one stream share.
pub(super) struct Stream {
    pub matrix: Matrix,
    /// A board is kept only if none of these makes it smaller.
    pub symmetries: Vec<Symmetry>,
    pub goes_by_rows: OnceLock<bool>,
    /// The rows that the next piece should have left to fill.
    rows: AtomicUsize,
}

#[derive(Clone)]
pub struct Piece {
    pub(super) stream: Arc<Stream>,
    /// The stream's matrix with the prefix's queens placed.
    pub(super) matrix: Matrix,
    pub(super) placed: usize,
}

impl Piece {
    fn rows_left(&self) -> usize {
        self.matrix.n() - self.placed
    }

    /// The open columns of the next row, if there is one and no row is without.
    fn choices(&self) -> u64 {
        let rest = &self.matrix.rows()[self.placed..];
        if rest.contains(&0) { 0 } else { rest.first().copied().unwrap_or(0) }
    }

    fn child(&self, column: usize) -> Self {
        let matrix = self.matrix.with_queen(Square::new(self.placed as u32, column as u32));
        Self { stream: self.stream.clone(), matrix, placed: self.placed + 1 }
    }

    /// Smaller pieces with the same boards.
    pub(super) fn split(&self) -> Vec<Self> {
        self.stream.rows.fetch_min(self.rows_left() - 1, Relaxed);
        let mut parts: Vec<Self> = lines(self.choices()).map(|column| self.child(column)).collect();
        while let [only] = &parts[..]
            && only.rows_left() > 0
        {
            parts = lines(only.choices()).map(|column| only.child(column)).collect();
        }
        parts
    }

    pub(super) fn report(&self, time: Duration, bytes: usize) {
        if time < SMALL_TIME && bytes < SMALL_BYTES {
            self.stream.rows.fetch_max(self.rows_left() + 1, Relaxed);
        } else if time > LARGE_TIME && bytes > 0 {
            self.stream.rows.fetch_min(self.rows_left().saturating_sub(1), Relaxed);
        }
    }
}

pub struct Cursor {
    /// A piece that comes before all of `pending`.
    first: Option<Piece>,
    /// From the root down, a piece and the columns of its children that are still to come.
    pending: Vec<(Piece, u64)>,
}

impl Cursor {
    #[cfg(test)]
    pub fn new(matrix: &Matrix, tally: Tally) -> Self {
        Self::at(matrix, tally, &[])
    }

    /// Starts at the first board that begins with `prefix` or comes after it.
    pub fn at(matrix: &Matrix, tally: Tally, prefix: &[u8]) -> Self {
        let symmetries =
            if tally == Tally::Unique { matrix.symmetries().split_off(1) } else { Vec::new() };
        let mut matrix = match matrix.n() > UNTESTED_ROWS && !matrix.is_full() {
            true => matching::narrowed(matrix).unwrap_or_else(|| Matrix::closed(matrix.n())),
            false => matrix.clone(),
        };
        if symmetries.contains(&Symmetry::MIRROR) && matrix.n() > 0 {
            matrix.restrict(0, (1 << matrix.n().div_ceil(2)) - 1);
        }
        let rows = AtomicUsize::new(FIRST_ROWS);
        let stream = Arc::new(Stream {
            matrix: matrix.clone(),
            symmetries,
            goes_by_rows: OnceLock::new(),
            rows,
        });
        let mut cursor =
            Self { first: Some(Piece { stream, matrix, placed: 0 }), pending: Vec::new() };
        for &column in prefix {
            let Some(piece) = cursor.first.take() else { break };
            let from_here = piece.choices() & u64::MAX.checked_shl(column.into()).unwrap_or(0);
            let here = from_here & 1u64.checked_shl(column.into()).unwrap_or(0);
            cursor.first = (here != 0).then(|| piece.child(column.into()));
            cursor.pending.push((piece, from_here ^ here));
        }
        cursor
    }

    /// Starts at the first board after `board`.
    pub fn after(matrix: &Matrix, tally: Tally, board: &[u8]) -> Self {
        Self { first: None, ..Self::at(matrix, tally, board) }
    }

    #[cfg(test)]
    pub fn ask_for_rows(&self, rows: usize) {
        self.first.iter().for_each(|piece| piece.stream.rows.store(rows, Relaxed));
    }

    fn advance(&mut self) -> Option<Piece> {
        loop {
            let (piece, columns) = self.pending.last_mut()?;
            if let Some(column) = lines(*columns).next() {
                *columns ^= 1 << column;
                return Some(piece.child(column));
            }
            self.pending.pop();
        }
    }
}

impl Iterator for Cursor {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let mut piece = self.first.take().or_else(|| self.advance())?;
        for _ in 0..MAX_STEPS {
            if piece.rows_left() <= piece.stream.rows.load(Relaxed) {
                break;
            }
            let columns = piece.choices();
            self.pending.push((piece, columns));
            piece = self.advance()?;
        }
        Some(piece)
    }
}
