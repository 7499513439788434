//! Makes puzzles: one at random, or all that have a given solution.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::recipe::{Clues, Puzzle, Recipe, matrix_of};
use crate::board::{Matrix, Square, lines};
use crate::solver::count::search::Search;
use crate::solver::residue::{Residue, settle};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;

/// Some clues that may grow into a puzzle.
struct Draft {
    clues: Vec<Square>,
    /// The clues that may still be added.
    addable: Vec<Square>,
}

impl Solver {
    /// Puzzle `number` of `recipe`, or None if its difficulty is not one that is wanted.
    pub fn random_puzzle(
        &self,
        recipe: &Recipe,
        number: u64,
        pace: &dyn Pace,
    ) -> Result<Option<Puzzle>, Stopped> {
        let random = &mut Random::new(recipe.seed, number);
        let solution = &random_solution(recipe.n, random);
        let mut clues = recipe.possible_clues(solution);
        random.shuffle(&mut clues);
        // A clue that is needed now is still needed when others have gone, so one pass is enough.
        for at in (0..clues.len()).rev() {
            if !self.is_needed(recipe, &clues, at, pace)? {
                clues.swap_remove(at);
            }
        }
        recipe.puzzle(&clues, solution, pace)
    }

    /// One solution of each class under the symmetries, in an order of the seed's choosing. Every
    /// puzzle has one of them, or is the image of one that does.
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
        let mut drafts =
            vec![Draft { clues: Vec::new(), addable: recipe.possible_clues(solution) }];
        let mut puzzles = Vec::new();
        while let Some(Draft { clues, mut addable }) = drafts.pop() {
            // A clue that can be spared now can still be spared when more have been added.
            if !self.are_all_needed(recipe, &clues, pace)? {
                continue;
            }
            let matrix = recipe.matrix_with(&clues);
            let Some(rival) = self.solution_but(&matrix, Some(solution), pace)? else {
                puzzles.extend(recipe.puzzle(&clues, solution, pace)?);
                continue;
            };
            // Some further clue must rule the rival out. Each draft goes without the clues of the
            // drafts before it, so that no set comes twice.
            while let Some(at) = addable.iter().position(|&clue| !recipe.is_clue_to(&rival, clue)) {
                let added = addable.swap_remove(at);
                let clues = [&clues[..], &[added]].concat();
                drafts.push(Draft { clues, addable: addable.clone() });
            }
        }
        puzzles.sort_by(|a, b| a.clues.cmp(&b.clues));
        Ok(puzzles)
    }

    /// Whether none of `clues` can be spared.
    fn are_all_needed(
        &self,
        recipe: &Recipe,
        clues: &[Square],
        pace: &dyn Pace,
    ) -> Result<bool, Stopped> {
        for at in 0..clues.len() {
            if !self.is_needed(recipe, clues, at, pace)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether some solution breaks the clue `at`, and obeys all the other `clues`.
    fn is_needed(
        &self,
        recipe: &Recipe,
        clues: &[Square],
        at: usize,
        pace: &dyn Pace,
    ) -> Result<bool, Stopped> {
        let mut matrix = recipe.matrix_with(&[&clues[..at], &clues[at + 1..]].concat());
        match recipe.clues {
            Clues::Queens => matrix.block(clues[at]),
            Clues::Blocked => matrix.place(clues[at]),
        }
        Ok(self.solution_but(&matrix, None, pace)?.is_some())
    }

    /// Any solution of `matrix` other than the `known` one.
    fn solution_but(
        &self,
        matrix: &Matrix,
        known: Option<&Matrix>,
        pace: &dyn Pace,
    ) -> Result<Option<Matrix>, Stopped> {
        pace.tick()?;
        let Some(settled) = settle(matrix) else { return Ok(None) };
        let residue = Residue::of(&settled);
        let mut found = None;
        Search::new(&residue).solutions(self.kernel, &[], pace, |queens| {
            let mut solution = settled.clone();
            queens.iter().for_each(|&queen| solution.place(residue.locate(queen)));
            if Some(&solution) == known {
                return ControlFlow::Continue(());
            }
            found = Some(solution);
            ControlFlow::Break(())
        })?;
        Ok(found)
    }
}

/// A random solution of the empty board. They are not all equally likely.
fn random_solution(n: usize, random: &mut Random) -> Matrix {
    loop {
        if let Some(solution) = try_at_random(n, random) {
            return solution;
        }
    }
}

/// Puts a queen anywhere in the row with the fewest open squares, until that is a solution or a
/// dead end.
fn try_at_random(n: usize, random: &mut Random) -> Option<Matrix> {
    let mut matrix = Matrix::full(n);
    let mut free = matrix.all_lines();
    while let Some(row) = lines(free).min_by_key(|&row| matrix.rows()[row].count_ones()) {
        let column = random.line(matrix.rows()[row])?;
        matrix.place(Square::new(row as u32, column as u32));
        free ^= 1 << row;
    }
    Some(matrix)
}
