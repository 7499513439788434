//! A piece of a stream: all the solutions that start with one prefix of columns.
//!
//! The first pieces are tiny, so that the first boards come at once. Listing a piece tells its
//! stream how large the next ones should be.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::board::{Matrix, Square, Symmetry, lines};

/// A piece with at most this many rows to fill is too short to pay for a matching test.
pub const UNTESTED_ROWS: usize = 16;
/// The rows that the first piece of a stream has left to fill.
const FIRST_ROWS: usize = 8;
/// After a piece that is below both of these, the next ones may have one more row to fill.
const SMALL_TIME: Duration = Duration::from_micros(1500);
const SMALL_BYTES: usize = 128 << 10;
/// After a piece that has boards and takes longer than this, the next ones have a row less.
const LARGE_TIME: Duration = Duration::from_millis(100);

/// What the pieces of one stream share.
pub(super) struct Stream {
    pub matrix: Matrix,
    /// A board is kept only if none of these makes it smaller.
    pub symmetries: Vec<Symmetry>,
    /// Whether pieces are listed row by row, or by the search. The first to be listed works it out.
    pub goes_by_rows: OnceLock<bool>,
    /// The most rows that the next piece should have left to fill.
    pub wanted_rows: AtomicUsize,
}

/// The solutions of a stream that share their first `placed` queens.
#[derive(Clone)]
pub struct Piece {
    pub(super) stream: Arc<Stream>,
    /// The stream's matrix with the prefix's queens placed.
    pub(super) matrix: Matrix,
    pub(super) placed: usize,
}

impl Piece {
    /// Starts a stream of the solutions of `matrix`, and gives the piece that has them all.
    pub(super) fn whole(matrix: Matrix, symmetries: Vec<Symmetry>) -> Self {
        let stream = Stream {
            matrix: matrix.clone(),
            symmetries,
            goes_by_rows: OnceLock::new(),
            wanted_rows: AtomicUsize::new(FIRST_ROWS),
        };
        Self { stream: Arc::new(stream), matrix, placed: 0 }
    }

    pub(super) fn rows_left(&self) -> usize {
        self.matrix.n() - self.placed
    }

    /// Whether it is no larger than the stream now wants its pieces to be.
    pub(super) fn is_small_enough(&self) -> bool {
        self.rows_left() <= self.stream.wanted_rows.load(Relaxed)
    }

    /// The open columns of the next row. There are none if the board is complete, or if any row has
    /// no open square.
    pub(super) fn choices(&self) -> u64 {
        let rest = &self.matrix.rows()[self.placed..];
        if rest.contains(&0) { 0 } else { rest.first().copied().unwrap_or(0) }
    }

    /// The part of this piece whose next queen is in `column`.
    pub(super) fn child(&self, column: usize) -> Self {
        let matrix = self.matrix.with_queen(Square::new(self.placed as u32, column as u32));
        Self { stream: self.stream.clone(), matrix, placed: self.placed + 1 }
    }

    fn children(&self) -> Vec<Self> {
        lines(self.choices()).map(|column| self.child(column)).collect()
    }

    /// Smaller pieces with the same boards. The stream's later pieces will be smaller too.
    pub(super) fn split(&self) -> Vec<Self> {
        self.stream.wanted_rows.fetch_min(self.rows_left() - 1, Relaxed);
        let mut parts = self.children();
        // An only child has all the boards of its parent, and so is no smaller.
        while let [only] = &parts[..]
            && only.rows_left() > 0
        {
            parts = only.children();
        }
        parts
    }

    /// Sizes the stream's later pieces by the `time` that listing this one took, and its `bytes`.
    pub(super) fn report(&self, time: Duration, bytes: usize) {
        if time < SMALL_TIME && bytes < SMALL_BYTES {
            self.stream.wanted_rows.fetch_max(self.rows_left() + 1, Relaxed);
        } else if time > LARGE_TIME && bytes > 0 {
            self.stream.wanted_rows.fetch_min(self.rows_left().saturating_sub(1), Relaxed);
        }
    }
}
