//! Cuts a board into four quarters, and gives a signature bit to each diagonal that they share.
//!
//! ```text
//!            left     right          A side's lines are numbered from the cut outwards,
//!          2  1  0 | 0  1  2         so that a set of them reads the same in every
//!     top  .  .  . | .  .  .  1      rotation and reflection. On an odd board the top
//!          .  .  . | .  .  .  0      and the left have the middle line, as their line 0.
//!          --------+--------
//!  bottom  .  .  . | .  .  .  0
//!          .  .  . | .  .  .  1
//! ```

use std::ops::RangeInclusive;

use super::quarter::{MAX_SIDE, Quarter, subsets};
use crate::board::{Square, lines};
use crate::solver::residue::Residue;

pub const TOP: usize = 0;
pub const BOTTOM: usize = 1;
pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// By half, a signature bit that is no diagonal. `count::halves::ties` says what it is for.
pub const TIE_BITS: [u64; 2] = [1, 2];

/// Something for each quarter: by half, and then by side.
pub type ByQuarter<T> = [[T; 2]; 2];

/// The rows of a half whose queens are on the left.
#[derive(Clone, Copy)]
pub struct Pattern {
    pub rank: u32,
    pub rows: u32,
}

/// A residue that is cut into quarters.
pub struct Layout {
    pub residue: Residue,
    /// The residue's rows by half, from the cut outwards.
    pub rows: [Vec<usize>; 2],
    /// The residue's columns by side, from the cut outwards.
    pub columns: [Vec<usize>; 2],
    pub quarters: ByQuarter<Quarter>,
    /// The patterns by half and by their number of rows, in order of rank.
    patterns: [Vec<Vec<Pattern>>; 2],
    /// The signature bits of diagonals. A higher one tends to collide more often.
    pub diagonal_bits: u64,
}

/// The diagonals of a board of up to 64 × 64 are numbered below this: the sums of row and column
/// first, and then the differences.
const DIAGONALS: usize = 256;

/// The numbers of the two diagonals through a square of the whole board.
fn diagonals(square: Square) -> [usize; 2] {
    [square.row + square.column, 192 + square.row - square.column].map(|at| at as usize)
}

/// Where a square of the residue lies once that is cut.
struct CutSquare {
    half: usize,
    side: usize,
    /// The row and the column count from the cuts outwards.
    row: usize,
    column: usize,
    diagonals: [usize; 2],
}

impl CutSquare {
    /// The cuts come after `top` rows and `left` columns.
    fn new(square: Square, residue: &Residue, top: usize, left: usize) -> Self {
        let row = square.row as usize;
        let column = square.column as usize;
        let from_cut =
            |line: usize, cut: usize| if line < cut { cut - 1 - line } else { line - cut };
        Self {
            half: if row < top { TOP } else { BOTTOM },
            side: if column < left { LEFT } else { RIGHT },
            row: from_cut(row, top),
            column: from_cut(column, left),
            diagonals: diagonals(residue.locate(square)),
        }
    }

    /// The square's signature, given the bit of each diagonal.
    fn signature(&self, bits: &[u64; DIAGONALS]) -> u64 {
        bits[self.diagonals[0]] | bits[self.diagonals[1]]
    }
}

impl Layout {
    /// Cuts after `top` rows and `left` columns. Returns None if a quarter is too large, or if a
    /// signature would not fit in 64 bits.
    pub fn new(residue: Residue, top: usize, left: usize) -> Option<Self> {
        let lines_beside = |cut: usize| -> [Vec<usize>; 2] {
            [(0..cut).rev().collect(), (cut..residue.size()).collect()]
        };
        let rows = lines_beside(top);
        let columns = lines_beside(left);
        if rows.iter().chain(&columns).any(|side| side.len() > MAX_SIDE) {
            return None;
        }
        let locate = |square| CutSquare::new(square, &residue, top, left);

        // How many open squares each diagonal has in each quarter.
        let mut lengths = [[[0u32; 2]; 2]; DIAGONALS];
        for square in residue.open.squares().map(locate) {
            for diagonal in square.diagonals {
                lengths[diagonal][square.half][square.side] += 1;
            }
        }
        let shared = shared_bits(&lengths)?;
        let bits = [TOP, BOTTOM].map(|half| {
            [LEFT, RIGHT]
                .map(|side| quarter_bits(&shared, |diagonal| lengths[diagonal][half][side]))
        });

        let mut quarters =
            [TOP, BOTTOM].map(|half| [LEFT, RIGHT].map(|_| Quarter::closed(rows[half].len())));
        for square in residue.open.squares().map(locate) {
            let CutSquare { half, side, row, column, .. } = square;
            let signature = square.signature(bits[half][side].as_ref()?);
            quarters[half][side].open_square(row, column, signature, square.signature(&shared));
        }

        let patterns = [TOP, BOTTOM].map(|half| ranked_patterns(rows[half].len(), residue.size()));
        let diagonal_bits = shared.iter().fold(0, |all, bit| all | bit);
        Some(Self { residue, rows, columns, quarters, patterns, diagonal_bits })
    }

    /// The same cuts on the half-turned `n` × `n` board, where the halves and the sides swap.
    pub fn half_turned(&self, n: u32) -> Self {
        let top = self.rows[BOTTOM].len();
        let left = self.columns[RIGHT].len();
        Self::new(self.residue.half_turned(n), top, left).expect("an image has as many diagonals")
    }

    /// The columns of `side` outside `set`.
    pub fn others(&self, side: usize, set: u32) -> u32 {
        !set & ((1 << self.columns[side].len()) - 1)
    }

    /// The columns of `side` where `half` has an open square.
    pub fn usable(&self, half: usize, side: usize) -> u32 {
        self.quarters[half][side].usable_columns()
    }

    /// By side, the rank of the columns that the top half uses there.
    pub fn column_ranks(&self, columns: ByQuarter<u32>) -> [u32; 2] {
        [LEFT, RIGHT]
            .map(|side| rank(columns[TOP][side], self.columns[side].len(), self.residue.size()))
    }

    /// The row patterns of `half` that go with a shard's `columns` and have one of `ranks`.
    pub fn patterns(
        &self,
        half: usize,
        columns: ByQuarter<u32>,
        ranks: &RangeInclusive<u32>,
    ) -> &[Pattern] {
        let patterns = &self.patterns[half][columns[half][LEFT].count_ones() as usize];
        let start = patterns.partition_point(|pattern| pattern.rank < *ranks.start());
        let end = patterns.partition_point(|pattern| pattern.rank <= *ranks.end());
        &patterns[start..end]
    }

    /// The residue's columns that stand for `sets`, one set to a side.
    pub fn residue_columns(&self, sets: [u32; 2]) -> u64 {
        let on_side =
            |side: usize| lines(sets[side].into()).map(move |at| 1 << self.columns[side][at]);
        on_side(LEFT).chain(on_side(RIGHT)).sum()
    }
}

/// Orders sets of a side's `len` lines, in a residue of `size` rows. It ignores a middle line, and
/// a set ties with its complement, so that no symmetry changes it. Any such order gives the right
/// total. Lopsided sets go last because that measures a few percent faster.
fn rank(set: u32, len: usize, size: usize) -> u32 {
    let width = len.min(size / 2);
    let set = set >> (len - width);
    let lean: i32 = lines(set.into()).map(|line| 2 * line as i32 + 1 - width as i32).sum();
    lean.unsigned_abs() << MAX_SIDE | set.min(!set & ((1 << width) - 1))
}

/// The patterns of a half of `height` rows, by their number of rows and in order of rank.
fn ranked_patterns(height: usize, size: usize) -> Vec<Vec<Pattern>> {
    let of_size = |count| {
        let pattern = |rows| Pattern { rank: rank(rows, height, size), rows };
        let mut patterns: Vec<_> = subsets(height, count).map(pattern).collect();
        patterns.sort_by_key(|pattern| pattern.rank);
        patterns
    };
    (0..=height).map(of_size).collect()
}

/// The bit of each diagonal that has open squares in several quarters, and 0 for the others.
/// Returns None if there are too few bits.
fn shared_bits(lengths: &[ByQuarter<u32>; DIAGONALS]) -> Option<[u64; DIAGONALS]> {
    let is_shared =
        |&at: &usize| lengths[at].as_flattened().iter().filter(|&&len| len > 0).count() > 1;
    let mut shared: Vec<usize> = (0..DIAGONALS).filter(is_shared).collect();
    shared.sort_by_key(|&at| lengths[at].iter().map(|[left, right]| left + right).product::<u32>());
    let mut free = lines(!(TIE_BITS[TOP] | TIE_BITS[BOTTOM]));
    let mut bits = [0; DIAGONALS];
    for diagonal in shared {
        bits[diagonal] = 1 << free.next()?;
    }
    Some(bits)
}

/// The bit of each diagonal within one quarter, where it has `length` open squares. The quarter's
/// own diagonals need bits only while it is listed, so they borrow those of diagonals that do not
/// touch it. Returns None if there are too few.
fn quarter_bits(
    shared: &[u64; DIAGONALS],
    length: impl Fn(usize) -> u32,
) -> Option<[u64; DIAGONALS]> {
    let touching = (0..DIAGONALS).filter(|&at| length(at) > 0).fold(0, |all, at| all | shared[at]);
    let mut free = lines(!touching);
    let mut bits = *shared;
    for diagonal in (0..DIAGONALS).filter(|&at| shared[at] == 0 && length(at) > 1) {
        bits[diagonal] = 1 << free.next()?;
    }
    Some(bits)
}
