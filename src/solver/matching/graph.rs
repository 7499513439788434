//! The open squares of a board of any size, and the four lines through each.

use std::ops::Range;

use crate::board::Square;
use crate::solver::residue::Residue;
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The families of lines, as indices. Every row and column needs a queen, and a diagonal may have
/// one.
pub const ROWS: usize = 0;
pub const COLUMNS: usize = 1;
pub const SUMS: usize = 2;
pub const DIFFERENCES: usize = 3;

/// Which squares lie on which lines. Squares are numbered in the order given. Lines are numbered
/// family by family, and the rows and the columns in the order given.
pub struct Graph {
    squares: Vec<Square>,
    /// For each square, its line of each family.
    lines: Vec<[u32; 4]>,
    /// The number of each family's first line, and then that of all lines.
    first_lines: [u32; 5],
    /// The squares of line 0, then those of line 1, and so on.
    members: Vec<u32>,
    /// For each line, where its squares start in `members`.
    starts: Vec<u32>,
    /// Where each row, and then each column, lies on the board.
    places: Vec<u32>,
}

impl Graph {
    /// The most squares that a graph can have. Each has four entries in `members`, whose places
    /// must fit in 32 bits.
    pub const MAX_SQUARES: usize = 1 << 29;

    /// `rows` and `columns` are the lines of an `n` × `n` board that need a queen, and `squares`
    /// lie on them.
    pub fn new(
        n: u32,
        rows: &[u32],
        columns: &[u32],
        squares: Vec<Square>,
        work: &Ticker,
    ) -> Result<Self, Stopped> {
        let mut lines = vec![[0; 4]; squares.len()];
        let mut first_lines = [0; 5];
        // This has the number of each line of one family, by its place on the board. A diagonal
        // gets one only if it has an open square.
        let mut numbers = vec![0; 2 * n as usize];
        for (family, needed) in [rows, columns, &[], &[]].into_iter().enumerate() {
            let mut next = first_lines[family];
            numbers.fill(u32::MAX);
            let mut number = |place: u32| {
                if numbers[place as usize] == u32::MAX {
                    numbers[place as usize] = next;
                    next += 1;
                }
                numbers[place as usize]
            };
            for &place in needed {
                number(place);
            }
            for (lines, &Square { row, column }) in lines.iter_mut().zip(&squares) {
                work.add(1)?;
                lines[family] = number([row, column, row + column, n + row - column][family]);
            }
            first_lines[family + 1] = next;
        }

        // A counting sort fills `members`. Each start begins at its line's end, and moves back.
        let mut starts = vec![0; first_lines[4] as usize + 1];
        lines.as_flattened().iter().for_each(|&line| starts[line as usize] += 1);
        (1..starts.len()).for_each(|line| starts[line] += starts[line - 1]);
        let mut members = vec![0; 4 * squares.len()];
        for (square, lines) in lines.iter().enumerate().rev() {
            work.add(4)?;
            for &line in lines {
                starts[line as usize] -= 1;
                members[starts[line as usize] as usize] = square as u32;
            }
        }
        Ok(Self { squares, lines, first_lines, members, starts, places: [rows, columns].concat() })
    }

    /// The graph of `residue`, a part of an `n` × `n` board. Its squares are in the residue's
    /// order.
    pub fn of(n: u32, residue: &Residue) -> Self {
        let squares = residue.open.squares().map(|square| residue.locate(square)).collect();
        Self::new(n, &residue.rows, &residue.columns, squares, &Ticker::new(&()))
            .expect("nothing stops it")
    }

    pub fn square_count(&self) -> usize {
        self.squares.len()
    }

    pub fn line_count(&self) -> usize {
        self.first_lines[4] as usize
    }

    /// How many queens a solution has here.
    pub fn size(&self) -> usize {
        self.first_lines[COLUMNS] as usize
    }

    /// The numbers of the lines of `family`.
    pub fn family(&self, family: usize) -> Range<u32> {
        self.first_lines[family]..self.first_lines[family + 1]
    }

    /// The lines that need a queen: the rows and the columns.
    pub fn needy_lines(&self) -> Range<u32> {
        0..self.first_lines[SUMS]
    }

    #[inline]
    pub fn lines_of(&self, square: u32) -> [u32; 4] {
        self.lines[square as usize]
    }

    #[inline]
    pub fn squares_of(&self, line: u32) -> &[u32] {
        &self.members[self.starts[line as usize] as usize..self.starts[line as usize + 1] as usize]
    }

    /// Where `square` lies on the board.
    pub fn locate(&self, square: u32) -> Square {
        self.squares[square as usize]
    }

    /// Where a row or a column lies on the board.
    pub fn place_of(&self, line: u32) -> u32 {
        self.places[line as usize]
    }
}
