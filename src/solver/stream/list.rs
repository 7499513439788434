//! Turns one piece into its boards, by the faster of the two methods.

use std::time::Instant;

use super::halt::Halt;
use super::piece::{Piece, UNTESTED_ROWS};
use super::rows::{self, Rows};
use super::search::list_by_search;
use crate::board::{Matrix, Symmetry};
use crate::solver::count::search::Search;
use crate::solver::kernel::dispatch;
use crate::solver::matching;
use crate::solver::plan::descents::{descend_rows, search_nodes};
use crate::solver::residue::{Residue, settle};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::setup::Solver;

/// A piece whose boards take more bytes than this is split.
const MAX_BYTES: usize = 4 << 20;

/// The solutions of one piece, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Boards {
    /// How many boards there are. `packed` cannot tell, because a board with n = 0 has no bytes.
    pub count: usize,
    /// The boards one after another, in at most 4 MiB.
    pub packed: Vec<u8>,
}

/// What came of listing a piece.
pub enum Listed {
    Boards(Boards),
    /// The piece is too large: list these in its place, in order.
    Split(Vec<Piece>),
}

impl Solver {
    /// The boards of `piece`, or smaller pieces to list in its place.
    pub fn list(&self, piece: &Piece, pace: &dyn Pace) -> Result<Listed, Stopped> {
        let Piece { stream, matrix, placed } = piece;
        let n = matrix.n();
        if *placed == n {
            let packed = keep_least(matrix.first_columns(), n, &stream.symmetries);
            // With n = 0 there is one solution, which has no bytes.
            let count = packed.len().checked_div(n).unwrap_or(1);
            return Ok(Listed::Boards(Boards { count, packed }));
        }
        pace.tick()?;
        let goes_by_rows = *stream.goes_by_rows.get_or_init(|| goes_by_rows(&stream.matrix));
        let start = Instant::now();
        match self.list_all(piece, goes_by_rows, pace) {
            Ok(packed) => {
                piece.report(start.elapsed(), packed.len());
                let packed = keep_least(packed, n, &stream.symmetries);
                Ok(Listed::Boards(Boards { count: packed.len() / n, packed }))
            }
            Err(Halt::TooLarge) => Ok(Listed::Split(piece.split())),
            Err(Halt::Stopped) => Err(Stopped),
        }
    }

    /// The packed boards of a piece that has rows left to fill, before any is dropped as an image
    /// of another.
    fn list_all(
        &self,
        piece: &Piece,
        goes_by_rows: bool,
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Halt> {
        let Piece { matrix, placed, .. } = piece;
        let mut narrowed = None;
        if piece.rows_left() > UNTESTED_ROWS {
            narrowed = matching::narrowed(matrix);
            if narrowed.is_none() {
                return Ok(Vec::new());
            }
        }
        if goes_by_rows {
            let max_boards = MAX_BYTES / matrix.n();
            let open = matrix.rows();
            dispatch!(self.kernel, |kernel| Rows::list(kernel, open, *placed, max_boards, pace))
        } else {
            list_by_search(self.kernel, narrowed.as_ref().unwrap_or(matrix), MAX_BYTES, pace)
        }
    }
}

/// Whether going row by row in vector lanes beats the search with its smaller tree.
fn goes_by_rows(matrix: &Matrix) -> bool {
    if matrix.n() > rows::MAX_N {
        return false;
    }
    let Some(settled) = settle(matrix) else { return false };
    let residue = Residue::of(&settled);
    // Both are rough times in nanoseconds.
    let by_rows = descend_rows(&Residue::whole(matrix), 0..matrix.n()).nodes * 2.0;
    let by_search = search_nodes(&Search::new(&residue), &residue) * (12.0 + residue.size() as f64);
    by_rows < by_search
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
