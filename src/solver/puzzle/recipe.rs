//! What a puzzle is, and which puzzles are wanted.

use std::ops::RangeInclusive;

use super::difficulty;
use crate::board::{Matrix, Square};
use crate::solver::runtime::pace::{Pace, Stopped};

/// What the clues of a puzzle are: placed queens, or blocked squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clues {
    Queens,
    Blocked,
}

/// Clues that leave exactly one solution.
pub struct Puzzle {
    /// The squares of the clues, as the open squares of a matrix.
    pub clues: Matrix,
    pub solution: Vec<u8>,
    /// The least level of rules that solves it.
    pub difficulty: u32,
}

/// A numbered sequence of random puzzles, which may repeat.
#[derive(Clone)]
pub struct Recipe {
    pub n: usize,
    pub clues: Clues,
    pub difficulty: RangeInclusive<u32>,
    pub seed: u64,
}

impl Clues {
    /// The sizes of board that puzzles may have.
    pub fn sizes(self) -> RangeInclusive<i64> {
        4..=if self == Self::Queens { 64 } else { 20 }
    }
}

impl Recipe {
    /// Whether there are so few puzzles that all can be listed.
    pub fn is_listable(&self) -> bool {
        self.n <= if self.clues == Clues::Queens { 12 } else { 6 }
    }

    /// How many random puzzles in a row may be repeats, or of the wrong difficulty, before the
    /// search for more is given up. That many take some seconds.
    pub fn patience(&self) -> u64 {
        if self.is_listable() {
            return 1000;
        }
        let n = self.n as u64;
        match self.clues {
            Clues::Queens => 400_000 / n,
            Clues::Blocked => (6_400_000_000 / n.pow(6)).min(20_000),
        }
    }

    /// The squares that `clues` leave open.
    pub(super) fn matrix_with(&self, clues: &[Square]) -> Matrix {
        let mut matrix = Matrix::full(self.n);
        let apply = if self.clues == Clues::Queens { Matrix::place } else { Matrix::block };
        clues.iter().for_each(|&clue| apply(&mut matrix, clue));
        matrix
    }

    /// Whether `square` is a clue that `solution` obeys.
    pub(super) fn is_clue_to(&self, solution: &Matrix, square: Square) -> bool {
        solution.is_open(square) == (self.clues == Clues::Queens)
    }

    /// Every clue that `solution` obeys, row by row.
    pub(super) fn possible_clues(&self, solution: &Matrix) -> Vec<Square> {
        Matrix::full(self.n).squares().filter(|&square| self.is_clue_to(solution, square)).collect()
    }

    /// Rates `clues`, whose only solution is `solution`, and gives their puzzle if its difficulty
    /// is one that is wanted.
    pub(super) fn puzzle(
        &self,
        clues: &[Square],
        solution: &Matrix,
        pace: &dyn Pace,
    ) -> Result<Option<Puzzle>, Stopped> {
        let most = *self.difficulty.end();
        match difficulty::of(&self.matrix_with(clues), solution, most, pace)? {
            Some(difficulty) if self.difficulty.contains(&difficulty) => Ok(Some(Puzzle {
                clues: matrix_of(self.n, clues),
                solution: solution.first_columns(),
                difficulty,
            })),
            _ => Ok(None),
        }
    }
}

/// The matrix in which just `squares` are open.
pub(super) fn matrix_of(n: usize, squares: &[Square]) -> Matrix {
    let mut rows = vec![0; n];
    squares.iter().for_each(|square| rows[square.row as usize] |= 1 << square.column);
    Matrix::from_rows(rows).expect("the squares are on the board")
}
