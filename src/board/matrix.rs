//! The open squares of a board of up to 64 × 64, a bit each, and their canonical form.

use super::lines::{first_lines, lines};
use super::square::Square;
use super::symmetry::Symmetry;

/// The squares where a queen may stand: bit `column` of `rows()[row]`.
///
/// A placed queen is the only open square of its row, column and diagonals.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Matrix {
    rows: Vec<u64>,
}

impl Matrix {
    /// The largest board whose rows each fit in a word.
    pub const MAX_N: usize = 64;
    /// The largest board without constraints whose solutions are counted.
    pub const MAX_EMPTY_N: usize = 32;

    /// The board without constraints. `n` is at most `MAX_N`.
    pub fn full(n: usize) -> Self {
        assert!(n <= Self::MAX_N, "a matrix has at most 64 rows");
        Self { rows: vec![first_lines(n); n] }
    }

    /// The board with no open square.
    pub fn closed(n: usize) -> Self {
        Self { rows: vec![0; Self::full(n).n()] }
    }

    /// The matrix with these open columns in each row, or None unless they fit a square board of at
    /// most `MAX_N` rows.
    pub fn from_rows(rows: Vec<u64>) -> Option<Self> {
        let n = rows.len();
        let fits = n <= Self::MAX_N && rows.iter().all(|row| row & !first_lines(n) == 0);
        fits.then_some(Self { rows })
    }

    pub fn n(&self) -> usize {
        self.rows.len()
    }

    pub fn rows(&self) -> &[u64] {
        &self.rows
    }

    /// The set of every column, or of every row.
    pub fn all_lines(&self) -> u64 {
        first_lines(self.n())
    }

    /// Whether every square is open.
    pub fn is_full(&self) -> bool {
        self.rows.iter().all(|&row| row == self.all_lines())
    }

    pub fn is_open(&self, square: Square) -> bool {
        self.rows[square.row as usize] >> square.column & 1 == 1
    }

    /// The open squares, row by row.
    pub fn squares(&self) -> impl Iterator<Item = Square> + '_ {
        let in_row = |(row, &open)| lines(open).map(move |column| Square::new(row, column as u32));
        (0..).zip(&self.rows).flat_map(in_row)
    }

    /// The first open column of each row: the board itself, once every queen is placed.
    pub fn first_columns(&self) -> Vec<u8> {
        self.rows.iter().map(|open| open.trailing_zeros() as u8).collect()
    }

    /// Closes the squares of `row` outside `columns`.
    pub fn restrict(&mut self, row: usize, columns: u64) {
        self.rows[row] &= columns;
    }

    pub fn block(&mut self, square: Square) {
        self.restrict(square.row as usize, !(1 << square.column));
    }

    /// Closes every square that a queen on `queen` attacks.
    pub fn place(&mut self, queen: Square) {
        let column = 1u64 << queen.column;
        for (row, open) in (0u32..).zip(&mut self.rows) {
            *open &= match row.abs_diff(queen.row) {
                0 => column,
                away => !(column | column << away | column >> away),
            };
        }
    }

    pub fn with_queen(&self, queen: Square) -> Self {
        let mut matrix = self.clone();
        matrix.place(queen);
        matrix
    }

    /// The image of this matrix under `symmetry`.
    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        let rows = match symmetry.transpose {
            true => reflected(&self.columns(), symmetry).collect(),
            false => reflected(&self.rows, symmetry).collect(),
        };
        Self { rows }
    }

    /// The open rows of each column.
    fn columns(&self) -> Vec<u64> {
        let all = self.all_lines();
        let mut columns = vec![0; self.n()];
        // A row that is mostly open goes by its closed squares, and is inverted at the end.
        let mut inverted_rows = 0;
        for (row, &open) in self.rows.iter().enumerate() {
            let is_inverted = 2 * open.count_ones() as usize > self.n();
            inverted_rows |= u64::from(is_inverted) << row;
            for column in lines(if is_inverted { all & !open } else { open }) {
                columns[column] |= 1 << row;
            }
        }
        columns.iter_mut().for_each(|rows| *rows ^= inverted_rows);
        columns
    }

    pub fn images(&self) -> Images<'_> {
        Images { rows: &self.rows, columns: self.columns() }
    }

    /// The symmetries that map this matrix onto itself, the identity first.
    pub fn symmetries(&self) -> Vec<Symmetry> {
        let images = self.images();
        let is_kept = |&symmetry: &Symmetry| images.rows(symmetry).eq(self.rows.iter().copied());
        Symmetry::ALL.into_iter().filter(is_kept).collect()
    }

    /// The least of the eight images, comparing `rows()` as numbers from the top row down.
    /// Cache keys and plans rest on this order, so it never changes.
    pub fn canonical(&self) -> Self {
        let images = self.images();
        let least = Symmetry::ALL.into_iter().min_by(|&a, &b| images.rows(a).cmp(images.rows(b)));
        Self { rows: images.rows(least.expect("there are eight images")).collect() }
    }

    /// Encodes the matrix as `n`, and then each row in ⌈n/8⌉ little-endian bytes. Stored files rest
    /// on this layout.
    pub fn to_bytes(&self) -> Vec<u8> {
        let width = self.n().div_ceil(8);
        let mut bytes = Vec::with_capacity(1 + self.n() * width);
        bytes.push(self.n() as u8);
        for row in &self.rows {
            bytes.extend(row.to_le_bytes().into_iter().take(width));
        }
        bytes
    }

    /// Decodes what `to_bytes` wrote. It gives None for any other bytes.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&n, rows) = bytes.split_first()?;
        let n = usize::from(n);
        let width = n.div_ceil(8);
        if n > Self::MAX_N || rows.len() != n * width {
            return None;
        }
        let row =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |row, &byte| row << 8 | u64::from(byte));
        Self::from_rows(rows.chunks(width.max(1)).map(row).collect())
    }
}

/// The eight images of a matrix, for the price of one transposition.
pub struct Images<'a> {
    rows: &'a [u64],
    columns: Vec<u64>,
}

impl Images<'_> {
    /// The rows of the image under `symmetry`.
    pub fn rows(&self, symmetry: Symmetry) -> impl ExactSizeIterator<Item = u64> {
        reflected(if symmetry.transpose { &self.columns } else { self.rows }, symmetry)
    }
}

/// The `rows` of a matrix, flipped and mirrored as `symmetry` says, but not transposed.
fn reflected(rows: &[u64], symmetry: Symmetry) -> impl ExactSizeIterator<Item = u64> {
    let n = rows.len();
    (0..n).map(move |row| {
        let open = rows[if symmetry.flip { n - 1 - row } else { row }];
        if symmetry.mirror { open.reverse_bits() >> (64 - n) } else { open }
    })
}
