//! The free rows and columns of a board, split by parity, and the classes of squares that they
//! make.
//!
//! ```text
//!     column 0 1 2 3
//!     row 0  B w B w      B: black, on even columns     w: white, on odd columns
//!     row 1  W b W b      W: white, on even columns     b: black, on odd columns
//!     row 2  B w B w
//!     row 3  W b W b      B and b share only diagonals, and so do W and w.
//! ```

use crate::board::{Matrix, Square, lines};
use crate::solver::residue::Residue;

/// The most columns of one parity.
pub const MAX_COLUMNS: usize = 16;

/// Columns of one parity, by their position among those that are free.
pub type Columns = u16;

// The indices of arrays by parity, and of arrays by colour.
pub const EVEN: usize = 0;
pub const ODD: usize = 1;
pub const BLACK: usize = 0;
pub const WHITE: usize = 1;

/// The free rows, or the free columns, of one parity. A set of them has a bit for each, in order.
#[derive(Clone, Default)]
pub struct Lines {
    /// Where they lie on the board.
    pub positions: Vec<u32>,
    /// By colour, the set of the lines that have an open square of it.
    pub may_be: [u16; 2],
}

impl Lines {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// The set of all of them.
    pub fn all(&self) -> u16 {
        ((1u32 << self.len()) - 1) as u16
    }

    /// Turns `set` into a set with a bit for each line of the whole board.
    pub fn on_board(&self, set: u16) -> u32 {
        lines(set.into()).map(|at| 1 << self.positions[at]).sum()
    }

    /// The image of `set` in a mirror.
    pub fn reversed(&self, set: u16) -> u16 {
        (u32::from(set.reverse_bits()) >> (16 - self.len())) as u16
    }

    /// The ways to choose `size` of them for black queens, and the rest for white ones.
    pub fn black_sets(&self, size: usize) -> impl Iterator<Item = u16> + use<> {
        let forced = self.all() & !self.may_be[WHITE];
        let either = self.may_be[BLACK] & self.may_be[WHITE];
        // This steps through the subsets of `either` in increasing order.
        let next =
            move |&set: &u16| Some(set.wrapping_sub(either) & either).filter(|&next| next != 0);
        let subsets = std::iter::successors(Some(0), next);
        subsets.map(move |set| set | forced).filter(move |set| set.count_ones() as usize == size)
    }

    /// The sum of the squared distances of `set` from the middle of the board, in half lines.
    pub fn moment(&self, n: u32, set: u16) -> u32 {
        lines(set.into()).map(|at| (2 * self.positions[at]).abs_diff(n - 1).pow(2)).sum()
    }
}

/// A board that is to be counted by colours.
pub struct Grid {
    /// The whole board, with its forced queens placed by `residue::settle`.
    pub matrix: Matrix,
    /// The free rows, by parity.
    pub rows: [Lines; 2],
    /// The free columns, by parity.
    pub columns: [Lines; 2],
}

/// The rows of a class. On an empty board they are moved to the top, so that more classes are
/// alike.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: u32,
    /// How far down they really are.
    pub offset: u32,
}

impl Grid {
    /// The largest board. On a larger one, a signature has more than 64 bits.
    pub const MAX_N: usize = 2 * MAX_COLUMNS;

    pub fn new(matrix: Matrix) -> Self {
        assert!(matrix.n() <= Self::MAX_N, "signatures fit in 64 bits");
        let residue = Residue::of(&matrix);
        let rows = split_by_parity(&matrix, &residue.rows, Square::new);
        let columns =
            split_by_parity(&matrix, &residue.columns, |column, row| Square::new(row, column));
        Self { matrix, rows, columns }
    }

    /// A set of the board's rows or columns, counted from the other end.
    pub fn reversed(&self, lines: u32) -> u32 {
        lines.reverse_bits() >> (32 - self.n())
    }

    pub fn n(&self) -> u32 {
        self.matrix.n() as u32
    }

    /// The set of all free rows, as lines of the board.
    pub fn free_rows(&self) -> u32 {
        self.rows.iter().map(|half| half.on_board(half.all())).sum()
    }

    /// The black queens on even and on odd lines, in every way that the numbers of lines allow.
    pub fn balances(&self) -> impl Iterator<Item = [usize; 2]> + '_ {
        let fits =
            |parity: usize, size| size <= self.rows[parity].len().min(self.columns[parity].len());
        // The other even rows have white queens, which take the other odd columns.
        let odd = |even: usize| (even + self.columns[ODD].len()).checked_sub(self.rows[EVEN].len());
        (0..=self.rows[EVEN].len())
            .filter_map(move |even| Some([even, odd(even)?]))
            .filter(move |&[even, odd]| fits(EVEN, even) && fits(ODD, odd))
    }

    /// Whether placements stay the same when they move up or down.
    pub fn slides(&self) -> bool {
        self.n() >= 2 && self.matrix.is_full()
    }

    /// The shape of a class on `rows`.
    pub fn shape(&self, rows: u32) -> Shape {
        let offset = if self.slides() && rows != 0 { rows.trailing_zeros() } else { 0 };
        Shape { rows: rows >> offset, offset }
    }
}

/// Splits the `free` rows or columns by parity. `square` is where one of them meets a line across.
fn split_by_parity(matrix: &Matrix, free: &[u32], square: fn(u32, u32) -> Square) -> [Lines; 2] {
    let mut by_parity = [Lines::default(), Lines::default()];
    for &line in free {
        let lines = &mut by_parity[line as usize % 2];
        for across in 0..matrix.n() as u32 {
            if matrix.is_open(square(line, across)) {
                let colour = (line + across) as usize % 2;
                lines.may_be[colour] |= 1 << lines.positions.len();
            }
        }
        lines.positions.push(line);
    }
    by_parity
}
