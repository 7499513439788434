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
        let n = self.n();
        let mut rows = self.rows.clone();
        if symmetry.transpose {
            rows.fill(0);
            for (row, &open) in self.rows.iter().enumerate() {
                lines(open).for_each(|column| rows[column] |= 1 << row);
            }
        }
        if symmetry.flip {
            rows.reverse();
        }
        if symmetry.mirror {
            rows.iter_mut().for_each(|row| *row = row.reverse_bits() >> (64 - n));
        }
        Self { rows }
    }

    /// The image under each of `Symmetry::ALL`, for the price of one transposition.
    fn images(&self) -> impl Iterator<Item = (Symmetry, Self)> + '_ {
        let transposed = self.transformed(Symmetry::TRANSPOSE);
        Symmetry::ALL.into_iter().map(move |symmetry| {
            let source = if symmetry.transpose { &transposed } else { self };
            (symmetry, source.transformed(Symmetry { transpose: false, ..symmetry }))
        })
    }

    /// The symmetries that map this matrix onto itself, the identity first.
    pub fn symmetries(&self) -> Vec<Symmetry> {
        self.images().filter(|(_, image)| image == self).map(|(symmetry, _)| symmetry).collect()
    }

    /// The least of the eight images, comparing `rows()` as numbers from the top row down.
    /// Cache keys and plans rest on this order, so it never changes.
    pub fn canonical(&self) -> Self {
        self.images().map(|(_, image)| image).min().expect("there are eight images")
    }

    /// Encodes the matrix as `n`, and then each row in ⌈n/8⌉ little-endian bytes. Stored files rest
    /// on this layout.
    pub fn to_bytes(&self) -> Vec<u8> {
        let width = self.n().div_ceil(8);
        let rows = self.rows.iter().flat_map(|row| row.to_le_bytes().into_iter().take(width));
        std::iter::once(self.n() as u8).chain(rows).collect()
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
