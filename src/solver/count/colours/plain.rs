//! The count by colours with no tricks: a map of the fast count, and an oracle for its tests.
//!
//! ```text
//! solutions = the sum, over row sets R and column sets C, of
//!             black(R, C) × white(other rows, other columns)
//! ```
//!
//! A set of rows or columns has a bit for each. There are 4^n pairs of sets, so this is for small
//! boards only.

use crate::board::{Matrix, Square, lines};

const EVEN_LINES: u32 = 0x5555_5555;
const ODD_LINES: u32 = !EVEN_LINES;

/// The squares of one colour on columns of one parity, within some rows and columns. The two
/// classes of a colour share no row and no column, only diagonals.
#[derive(Clone, Copy)]
pub struct Class {
    pub rows: u32,
    pub columns: u32,
}

/// The number of solutions. A black queen and a white one never share a diagonal, so once each
/// colour has its own rows and columns, any black placement goes with any white one.
pub fn count(matrix: &Matrix) -> u128 {
    let all: u32 = (1 << matrix.n()) - 1;
    let mut solutions = 0;
    for rows in 0..=all {
        for columns in 0..=all {
            let black = placements(matrix, black_classes(rows, columns));
            let white = placements(matrix, white_classes(all ^ rows, all ^ columns));
            solutions += black * white;
        }
    }
    solutions
}

/// A square is black if its row and its column have the same parity.
fn black_classes(rows: u32, columns: u32) -> [Class; 2] {
    [
        Class { rows: rows & EVEN_LINES, columns: columns & EVEN_LINES },
        Class { rows: rows & ODD_LINES, columns: columns & ODD_LINES },
    ]
}

fn white_classes(rows: u32, columns: u32) -> [Class; 2] {
    [
        Class { rows: rows & ODD_LINES, columns: columns & EVEN_LINES },
        Class { rows: rows & EVEN_LINES, columns: columns & ODD_LINES },
    ]
}

/// The number of ways to put one queen on each row and each column of a colour's two classes.
pub fn placements(matrix: &Matrix, classes: [Class; 2]) -> u128 {
    if classes.iter().any(|class| class.rows.count_ones() != class.columns.count_ones()) {
        return 0;
    }
    pairs(&signatures(matrix, classes[0]), &signatures(matrix, classes[1]))
}

/// The number of pairs of signatures, one from each list, that share no bit.
fn pairs(these: &[u64], those: &[u64]) -> u128 {
    let mut pairs = 0;
    for this in these {
        for that in those {
            pairs += u128::from(this & that == 0);
        }
    }
    pairs
}

/// The signature of each placement of `class`, which has a bit for each diagonal that it uses.
fn signatures(matrix: &Matrix, class: Class) -> Vec<u64> {
    if class.rows == 0 {
        return vec![0];
    }
    let row = class.rows.trailing_zeros();
    let mut all = Vec::new();
    for column in lines(class.columns.into()) {
        let square = Square::new(row, column as u32);
        if matrix.is_open(square) {
            let queen = diagonals(square);
            let rest = Class { rows: class.rows ^ 1 << row, columns: class.columns ^ 1 << column };
            for others in signatures(matrix, rest) {
                if queen & others == 0 {
                    all.push(queen | others);
                }
            }
        }
    }
    all
}

/// The two diagonals through a square, one in each half of the word. That holds up to n = 16.
fn diagonals(Square { row, column }: Square) -> u64 {
    1 << (row + column) | 1 << (47 + row - column)
}
