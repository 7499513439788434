//! Cuts the solutions of a problem into pieces, in order, by walking the tree of their prefixes.

use super::piece::{Piece, UNTESTED_ROWS};
use crate::board::{Matrix, Symmetry, lines};
use crate::solver::matching;
use crate::solver::plan::Tally;

/// The cursor runs on its caller's thread, so it gives up looking for a small piece after this
/// many steps and hands out a larger one.
const MAX_STEPS: usize = 128;

/// An iterator over the pieces of a stream, from some board on.
pub struct Cursor {
    /// A piece that comes before all of `pending`.
    first: Option<Piece>,
    /// The pieces on the way from the root down to the cursor.
    pending: Vec<Parent>,
}

/// A piece that is being handed out as its children.
struct Parent {
    piece: Piece,
    /// The columns of the children that are still to come.
    columns: u64,
}

impl Cursor {
    #[cfg(test)]
    pub fn new(matrix: &Matrix, tally: Tally) -> Self {
        Self::at(matrix, tally, &[])
    }

    /// Starts at the first board that begins with `prefix` or comes after it.
    pub fn at(matrix: &Matrix, tally: Tally, prefix: &[u8]) -> Self {
        let mut cursor = Self { first: Some(whole_stream(matrix, tally)), pending: Vec::new() };
        for &column in prefix {
            let Some(piece) = cursor.first.take() else { break };
            let from_here = piece.choices() & u64::MAX.checked_shl(column.into()).unwrap_or(0);
            let here = from_here & 1u64.checked_shl(column.into()).unwrap_or(0);
            cursor.first = (here != 0).then(|| piece.child(column.into()));
            cursor.pending.push(Parent { piece, columns: from_here ^ here });
        }
        cursor
    }

    /// Starts at the first board after `board`.
    pub fn after(matrix: &Matrix, tally: Tally, board: &[u8]) -> Self {
        Self { first: None, ..Self::at(matrix, tally, board) }
    }

    /// Makes a new cursor start with pieces that have this many rows to fill.
    #[cfg(test)]
    pub fn ask_for_rows(&self, rows: usize) {
        if let Some(piece) = &self.first {
            piece.stream.wanted_rows.store(rows, std::sync::atomic::Ordering::Relaxed);
        }
    }

    /// The next child of the deepest parent that has one left.
    fn advance(&mut self) -> Option<Piece> {
        loop {
            let parent = self.pending.last_mut()?;
            if let Some(column) = lines(parent.columns).next() {
                parent.columns ^= 1 << column;
                return Some(parent.piece.child(column));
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
            if piece.is_small_enough() {
                break;
            }
            let columns = piece.choices();
            self.pending.push(Parent { piece, columns });
            piece = self.advance()?;
        }
        Some(piece)
    }
}

/// The piece with every solution of `matrix` that `tally` counts.
fn whole_stream(matrix: &Matrix, tally: Tally) -> Piece {
    let n = matrix.n();
    // The first symmetry is the identity, which makes no board smaller.
    let symmetries =
        if tally == Tally::Unique { matrix.symmetries().split_off(1) } else { Vec::new() };
    let mut matrix = if n > UNTESTED_ROWS && !matrix.is_full() {
        matching::narrowed(matrix).unwrap_or_else(|| Matrix::closed(n))
    } else {
        matrix.clone()
    };
    if symmetries.contains(&Symmetry::MIRROR) && n > 0 {
        // A board whose first queen is right of the middle is larger than its mirror image.
        matrix.restrict(0, (1 << n.div_ceil(2)) - 1);
    }
    Piece::whole(matrix, symmetries)
}
