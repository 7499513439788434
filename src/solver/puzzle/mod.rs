//! Puzzles: clues that leave exactly one solution, and of which none can be spared.
//!
//! A puzzle starts as a random solution with every clue that it could have. The clues are then dropped in
//! a random order, each unless that would let in a second solution. No puzzle depends on which solution
//! the search meets first, so a seed's puzzles stay the same however it is tuned.

mod difficulty;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::{ControlFlow, RangeInclusive};

use super::count::search::Search;
use super::residue::{Residue, settle};
use super::runtime::pace::{Pace, Stopped};
use super::runtime::random::Random;
use super::setup::Solver;
use crate::board::{Matrix, Square, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clues {
    Queens,
    Blocked,
}

pub struct Puzzle {
    /// Its open squares are those of the clues.
    pub clues: Matrix,
    pub solution: Vec<u8>,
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

    /// So many random puzzles in a row may be useless before it is no good going on. They take seconds.
    pub fn patience(&self) -> u64 {
        match (self.clues, self.n as u64) {
            _ if self.is_listable() => 1000,
            (Clues::Queens, n) => 400_000 / n,
            (Clues::Blocked, n) => (6_400_000_000 / n.pow(6)).min(20_000),
        }
    }

    fn board_with(&self, clues: &[Square]) -> Matrix {
        let mut board = Matrix::full(self.n);
        let apply = if self.clues == Clues::Queens { Matrix::place } else { Matrix::block };
        clues.iter().for_each(|&clue| apply(&mut board, clue));
        board
    }

    /// Whether `square` is a clue that `solution` obeys.
    fn is_clue_to(&self, solution: &Matrix, square: Square) -> bool {
        solution.is_open(square) == (self.clues == Clues::Queens)
    }

    /// None if its difficulty is not one that is wanted.
    fn puzzle(
        &self,
        clues: &[Square],
        solution: &Matrix,
        pace: &dyn Pace,
    ) -> Result<Option<Puzzle>, Stopped> {
        let difficulty =
            difficulty::of(&self.board_with(clues), solution, *self.difficulty.end(), pace)?;
        let puzzle = |difficulty| Puzzle {
            clues: matrix_of(self.n, clues),
            solution: solution.first_columns(),
            difficulty,
        };
        Ok(difficulty.filter(|it| self.difficulty.contains(it)).map(puzzle))
    }
}

impl Solver {
    /// Puzzle `number` of `recipe`. None if its difficulty is not one that is wanted.
    pub fn random_puzzle(
        &self,
        recipe: &Recipe,
        number: u64,
        pace: &dyn Pace,
    ) -> Result<Option<Puzzle>, Stopped> {
        let n = recipe.n;
        let random = &mut Random::new(recipe.seed, number);
        let solution = std::iter::repeat_with(|| try_at_random(n, random)).flatten().next();
        let solution = &solution.expect("it tries for ever");
        let mut clues =
            Vec::from_iter(Matrix::full(n).squares().filter(|&it| recipe.is_clue_to(solution, it)));
        random.shuffle(&mut clues);
        // A clue that is needed now is still needed when others have gone, so one pass is enough.
        for at in (0..clues.len()).rev() {
            if !self.is_needed(recipe, &clues, at, pace)? {
                clues.swap_remove(at);
            }
        }
        recipe.puzzle(&clues, solution, pace)
    }

    /// One solution of each class, in an order of the seed's choosing. Every puzzle has one of them, or is
    /// the image of one that does.
    pub fn solutions_for(&self, recipe: &Recipe, pace: &dyn Pace) -> Result<Vec<Matrix>, Stopped> {
        let mut classes = BTreeSet::new();
        let search = Search::new(&Residue::whole(&Matrix::full(recipe.n)));
        search.solutions(self.kernel, &[], pace, |queens| {
            classes.insert(matrix_of(recipe.n, queens).canonical());
            ControlFlow::Continue(())
        })?;
        let mut solutions = Vec::from_iter(classes);
        Random::new(recipe.seed, u64::MAX).shuffle(&mut solutions);
        Ok(solutions)
    }

    /// Every wanted puzzle that has this `solution`, in the order of their clues.
    pub fn all_puzzles(
        &self,
        recipe: &Recipe,
        solution: &Matrix,
        pace: &dyn Pace,
    ) -> Result<Vec<Puzzle>, Stopped> {
        let possible = Vec::from_iter(
            Matrix::full(recipe.n).squares().filter(|&it| recipe.is_clue_to(solution, it)),
        );
        // Each is some clues, and those that may still be added.
        let mut open = vec![(Vec::new(), possible)];
        let mut puzzles = Vec::new();
        'sets: while let Some((clues, mut addable)) = open.pop() {
            for at in 0..clues.len() {
                if !self.is_needed(recipe, &clues, at, pace)? {
                    continue 'sets;
                }
            }
            let Some(rival) =
                self.solution_but(&recipe.board_with(&clues), Some(solution), pace)?
            else {
                puzzles.extend(recipe.puzzle(&clues, solution, pace)?);
                continue;
            };
            // Some further clue must rule the rival out.
            while let Some(at) = addable.iter().position(|&it| !recipe.is_clue_to(&rival, it)) {
                open.push(([&clues[..], &[addable.swap_remove(at)]].concat(), addable.clone()));
            }
        }
        puzzles.sort_by(|a, b| a.clues.cmp(&b.clues));
        Ok(puzzles)
    }

    /// Whether some solution obeys all of `clues` but the one `at`.
    fn is_needed(
        &self,
        recipe: &Recipe,
        clues: &[Square],
        at: usize,
        pace: &dyn Pace,
    ) -> Result<bool, Stopped> {
        let mut board = recipe.board_with(&[&clues[..at], &clues[at + 1..]].concat());
        match recipe.clues {
            Clues::Queens => board.block(clues[at]),
            Clues::Blocked => board.place(clues[at]),
        }
        Ok(self.solution_but(&board, None, pace)?.is_some())
    }

    fn solution_but(
        &self,
        board: &Matrix,
        known: Option<&Matrix>,
        pace: &dyn Pace,
    ) -> Result<Option<Matrix>, Stopped> {
        pace.tick()?;
        let Some(settled) = settle(board) else { return Ok(None) };
        let residue = Residue::of(&settled);
        let mut found = None;
        Search::new(&residue).solutions(self.kernel, &[], pace, |queens| {
            let mut solution = settled.clone();
            queens.iter().for_each(|&queen| solution.place(residue.locate(queen)));
            found = Some(solution).filter(|it| Some(it) != known);
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }
}

fn matrix_of(n: usize, squares: &[Square]) -> Matrix {
    let mut rows = vec![0; n];
    squares.iter().for_each(|square| rows[square.row as usize] |= 1 << square.column);
    Matrix::from_rows(rows).expect("the squares are on the board")
}

/// Puts a queen anywhere in the row with the fewest open squares, until that is a solution or a dead end.
fn try_at_random(n: usize, random: &mut Random) -> Option<Matrix> {
    let mut board = Matrix::full(n);
    let mut free = board.all_lines();
    while let Some(row) = lines(free).min_by_key(|&row| board.rows()[row].count_ones()) {
        board.place(Square::new(row as u32, random.line(board.rows()[row])? as u32));
        free ^= 1 << row;
    }
    Some(board)
}
