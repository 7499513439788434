//! Estimates a count by sequential Monte Carlo, which shares nothing with the exact methods.
//!
//! A population of partial boards gains one row at a time. Where the children are too many, evenly
//! spaced ones are kept, and each then stands for more. The last generation, times what each board
//! stands for, has the count as its mean. So independent trials give an honest interval.

use std::array::from_fn;

use crate::board::{Matrix, Problem, Square, Symmetry};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;

/// A set of up to 256 columns.
type Row = [u64; 4];

/// A board as its trials need it. The partial boards themselves last for one trial.
pub struct Population {
    /// The open columns of each row.
    open: Vec<Row>,
    /// The rows in the order in which they get queens.
    order: Vec<usize>,
}

/// The outcome of one trial.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The estimated number of solutions, by their number of black queens.
    pub by_black_queens: Vec<f64>,
    /// Whether every child was kept, which makes it an exact count.
    pub is_exact: bool,
}

impl Trial {
    pub fn count(&self) -> f64 {
        self.by_black_queens.iter().sum()
    }
}

impl Population {
    /// Past this, a count outgrows a double.
    pub const MAX_N: u32 = 200;
    /// A larger population leaves the CPU's cache.
    pub const FULL_SIZE: usize = 20_000;
    /// The most bytes that a trial takes.
    pub const MEMORY: usize = 8 << 20;
    /// The smallest size that `size_for` gives.
    const MIN_SIZE: usize = 500;

    /// The population of `problem`, or None if n is above `MAX_N`.
    pub fn of_problem(problem: &Problem) -> Option<Self> {
        let n = problem.n();
        if n > Self::MAX_N {
            return None;
        }
        // This counts the placed queens on each row, column and diagonal.
        let mut queens = [(); 4].map(|()| vec![0; 2 * n as usize]);
        let lines = |Square { row, column }| [row, column, row + column, n + row - column];
        for &queen in &problem.constraints().queens {
            queens.iter_mut().zip(lines(queen)).for_each(|(on, line)| on[line as usize] += 1);
        }
        Some(Self::new(n, |square| {
            // A square is open if its lines have no queen but the one that stands on it.
            let own = u32::from(problem.constraints().queens.binary_search(&square).is_ok());
            problem.allows(square)
                && queens.iter().zip(lines(square)).all(|(on, line)| on[line as usize] == own)
        }))
    }

    pub fn of_matrix(matrix: &Matrix) -> Self {
        Self::new(matrix.n() as u32, |square| matrix.is_open(square))
    }

    fn new(n: u32, is_open: impl Fn(Square) -> bool) -> Self {
        let mut open = vec![Row::default(); n as usize];
        for square in squares(n).filter(|&square| is_open(square)) {
            open[square.row as usize][square.column as usize / 64] |= 1 << (square.column % 64);
        }
        // Rows with few choices go first, and then central ones, whose queens attack the most.
        let n = n as usize;
        let mut order = Vec::from_iter(0..n);
        order.sort_by_key(|&row| {
            let choices = open[row].iter().map(|word| word.count_ones() as usize).sum::<usize>();
            (choices.min(2), (4 * choices).div_ceil(n), (2 * row + 1).abs_diff(n))
        });
        Self { open, order }
    }

    /// How many of the eight symmetries the open squares have.
    pub fn symmetries(&self) -> usize {
        let n = self.open.len() as u32;
        let is_open = |Square { row, column }| {
            self.open[row as usize][column as usize / 64] >> (column % 64) & 1
        };
        let keeps = |symmetry: &&Symmetry| {
            squares(n).all(|square| is_open(square) == is_open(symmetry.square(n, square)))
        };
        Symmetry::ALL.iter().filter(keeps).count()
    }

    /// Roughly the CPU time of a trial of `size` boards.
    pub fn seconds(&self, size: usize) -> f64 {
        let n = self.open.len();
        12e-9 * (size * n * n.div_ceil(64)) as f64
    }

    /// The size at which a trial takes about `seconds`, within reason.
    pub fn size_for(&self, seconds: f64) -> usize {
        ((seconds / self.seconds(1)) as usize).clamp(Self::MIN_SIZE, Self::FULL_SIZE)
    }

    /// Makes trial `number` of `seed`, with at most `size` boards in a generation.
    pub fn trial(
        &self,
        size: usize,
        seed: u64,
        number: u64,
        pace: &dyn Pace,
    ) -> Result<Trial, Stopped> {
        let random = &mut Random::new(!seed, number);
        match self.open.len() {
            ..=64 => self.grow::<1, 2>(size, random, pace),
            65..=128 => self.grow::<2, 4>(size, random, pace),
            _ => self.grow::<4, 8>(size, random, pace),
        }
    }

    /// Grows a population through every row. `W` and `D` are as in `PartialBoard`.
    fn grow<const W: usize, const D: usize>(
        &self,
        size: usize,
        random: &mut Random,
        pace: &dyn Pace,
    ) -> Result<Trial, Stopped> {
        let n = self.open.len();
        let empty = PartialBoard::<W, D> { columns: [0; W], sums: [0; D], differences: [0; D] };
        let mut boards = vec![empty];
        let mut children = Vec::new();
        let mut choices = Vec::new();
        let mut stands_for = 1.0;
        for &row in &self.order {
            pace.tick()?;
            choices.clear();
            choices.extend(boards.iter().map(|board| board.choices(n, row, &self.open[row])));
            let all: usize = choices.iter().flatten().map(|word| word.count_ones() as usize).sum();
            let kept = all.min(size);
            stands_for *= if kept < all { all as f64 / kept as f64 } else { 1.0 };
            // Lay the children end to end, each with a length of `kept`. Marks fall `all` apart
            // from a random start, and a child is kept if one falls on it. `next` is how far off
            // the next mark is.
            let mut next = random.below(all.max(1));
            children.clear();
            for (board, choices) in boards.iter().zip(&choices) {
                for (word, &choices) in choices.iter().enumerate() {
                    let stretch = kept * choices.count_ones() as usize;
                    while next < stretch {
                        // The child is choice number `next / kept` of this word.
                        let rest = (0..next / kept).fold(choices, |rest, _| rest & (rest - 1));
                        let column = 64 * word + rest.trailing_zeros() as usize;
                        children.push(board.with_queen(n, row, column));
                        next += all;
                    }
                    next -= stretch;
                }
            }
            std::mem::swap(&mut boards, &mut children);
        }
        let mut by_black_queens = vec![0.0; n + 1];
        for board in &boards {
            // A queen is on a black square if the sum of her row and column is even.
            let black = board.sums.iter().map(|word| (word & 0x5555_5555_5555_5555).count_ones());
            by_black_queens[black.sum::<u32>() as usize] += stands_for;
        }
        Ok(Trial { by_black_queens, is_exact: stands_for == 1.0 })
    }
}

/// Every square of an `n` × `n` board, row by row.
fn squares(n: u32) -> impl Iterator<Item = Square> {
    (0..n * n).map(move |at| Square::new(at / n, at % n))
}

/// The lines that some queens use, in `W` words for the columns and `D` for each kind of diagonal.
#[derive(Clone, Copy)]
struct PartialBoard<const W: usize, const D: usize> {
    columns: [u64; W],
    sums: [u64; D],
    /// These are numbered n − 1 − row + column, so that in one row they rise with the columns.
    differences: [u64; D],
}

impl<const W: usize, const D: usize> PartialBoard<W, D> {
    /// The columns of `open` in which `row` can have a queen.
    fn choices(&self, n: usize, row: usize, open: &Row) -> [u64; W] {
        let word_from = |words: &[u64; D], bit: usize| {
            let pair = u128::from(words[bit / 64 + 1]) << 64 | u128::from(words[bit / 64]);
            (pair >> (bit % 64)) as u64
        };
        from_fn(|word| {
            let diagonals = word_from(&self.sums, row + 64 * word)
                | word_from(&self.differences, n - 1 - row + 64 * word);
            open[word] & !self.columns[word] & !diagonals
        })
    }

    fn with_queen(mut self, n: usize, row: usize, column: usize) -> Self {
        let set = |words: &mut [u64], bit: usize| words[bit / 64] |= 1 << (bit % 64);
        set(&mut self.columns, column);
        set(&mut self.sums, row + column);
        set(&mut self.differences, n - 1 - row + column);
        self
    }
}
