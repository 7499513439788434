//! Plan version 1: rewrites a count as a weighted sum of counts that are cheaper, and picks the
//! join of halves or the search for each.
//!
//! It is released, and stored units rest on everything in this folder, so it never changes.

pub mod cost;

use super::term::{Choice, Method, Term};
use super::work::halves::Halves;
use super::work::search::{Search, Subtrees};
use crate::board::{Matrix, Square, Symmetry};
use crate::solver::residue::{Residue, settle};

/// No join of up to this many free rows beats the search.
const SEARCHED_SIZE: usize = 8;
/// No join has more free rows than this, since a quarter has at most 16.
const MAX_JOINED_SIZE: usize = 32;
/// A search of so few seconds is not worth the estimate of a join.
const BRIEF_SEARCH: f64 = 50e-6;

/// The terms of `weight` times the number of solutions of `matrix`.
pub fn terms(choice: Choice, matrix: &Matrix, weight: i128) -> Vec<Term> {
    let mut planner = Planner { choice, for_drawing: false, terms: Vec::new() };
    planner.add(matrix, weight);
    planner.terms
}

/// The cheapest terms of `weight` times the number of solutions of `matrix`. Returns None if
/// they would take about `seconds` or more.
pub fn terms_quicker_than(seconds: f64, matrix: &Matrix, weight: i128) -> Option<Vec<Term>> {
    let mut planner = Planner { choice: Choice::Cheapest, for_drawing: false, terms: Vec::new() };
    planner.add_within(seconds, matrix, weight).then_some(planner.terms)
}

/// Terms whose shards' orbits hold each solution of `matrix` once.
pub fn terms_for_drawing(choice: Choice, matrix: &Matrix) -> Vec<Term> {
    let mut planner = Planner { choice, for_drawing: true, terms: Vec::new() };
    planner.add(matrix, 1);
    planner.terms
}

/// The term of `weight` times the number of solutions that `turn`, a symmetry of `matrix`, fixes.
pub fn fixed_by(turn: Symmetry, matrix: &Matrix, weight: i128) -> Term {
    let residue = Residue::whole(matrix);
    let search = Search::turning(&residue, turn);
    let rough_seconds = cost::of_search(&search, &residue);
    let method = cut_into_subtrees(matrix.clone(), residue, search, rough_seconds);
    Term { weight, rough_seconds, method }
}

/// The work of `search`, which takes about `seconds`.
fn cut_into_subtrees(matrix: Matrix, residue: Residue, search: Search, seconds: f64) -> Method {
    let subtrees = Subtrees::new(matrix, residue, search, cost::subtrees_for(seconds), seconds);
    Method::Search(Box::new(subtrees))
}

/// Gathers the terms of one count.
struct Planner {
    choice: Choice,
    /// Whether solutions will be drawn, which needs each to stand in exactly one shard's orbit.
    for_drawing: bool,
    terms: Vec<Term>,
}

impl Planner {
    /// Adds `weight` times the number of solutions of `matrix`.
    fn add(&mut self, matrix: &Matrix, weight: i128) {
        self.add_within(f64::INFINITY, matrix, weight);
    }

    /// Adds `weight` times the number of solutions of `matrix`. Returns false, with nothing added,
    /// if counting them would take `limit` seconds or more.
    fn add_within(&mut self, limit: f64, matrix: &Matrix, weight: i128) -> bool {
        let Some(matrix) = settle(matrix) else { return true };
        let residue = Residue::of(&matrix);
        let search = Search::new(&residue);
        let search_seconds = cost::of_search(&search, &residue);
        let may_join = match self.choice {
            Choice::Cheapest => residue.size() > SEARCHED_SIZE && search_seconds > BRIEF_SEARCH,
            Choice::Halves => residue.size() >= 2,
            _ => false,
        };
        if may_join && residue.size() <= MAX_JOINED_SIZE {
            let mut symmetries = matrix.symmetries();
            symmetries.retain(|symmetry| !(self.for_drawing && symmetry.transpose));
            let seconds = cost::of_join(&residue) / symmetries.len() as f64;
            let is_cheaper = seconds < search_seconds.min(limit) || self.choice == Choice::Halves;
            if is_cheaper && self.add_joins(&matrix, &residue, &symmetries, weight, seconds) {
                return true;
            }
        }
        if search_seconds >= limit {
            return false;
        }
        let method = cut_into_subtrees(matrix, residue, search, search_seconds);
        self.push(weight, search_seconds, method);
        true
    }

    fn push(&mut self, weight: i128, rough_seconds: f64, method: Method) {
        self.terms.push(Term { weight, rough_seconds, method });
    }

    /// Adds the count as one join, or as a sum of counts that keep more symmetry. Returns false if
    /// the join cannot take this matrix.
    fn add_joins(
        &mut self,
        matrix: &Matrix,
        residue: &Residue,
        symmetries: &[Symmetry],
        weight: i128,
        seconds: f64,
    ) -> bool {
        if !self.for_drawing {
            if self.subtract_blocked(matrix, symmetries, weight) {
                return true;
            }
            if residue.size() % 2 == 1 && self.fold_middle(matrix, residue, symmetries, weight) {
                return true;
            }
        }
        let Some(halves) = Halves::new(matrix.clone(), symmetries) else { return false };
        self.push(weight, seconds, Method::Halves(Box::new(halves)));
        true
    }

    /// A few blocked squares would cost the empty board's whole symmetry. So count that board, and
    /// take away the solutions with a queen on one of them, by the first that they use. Returns
    /// false, with nothing added, unless that pays.
    fn subtract_blocked(&mut self, matrix: &Matrix, symmetries: &[Symmetry], weight: i128) -> bool {
        let mut board = Matrix::full(matrix.n());
        let blocked: Vec<Square> =
            board.squares().filter(|&square| !matrix.is_open(square)).collect();
        // The empty board and each queen cost about a fifth of a board without symmetry.
        if blocked.is_empty() || matrix.n() < 4 || (1 + blocked.len()) * symmetries.len() > 4 {
            return false;
        }
        self.add(&board, weight);
        for square in blocked {
            self.add(&board.with_queen(square), -weight);
            board.block(square);
        }
        true
    }

    /// No cut halves an odd board, so its reflections do not map shards to shards. Spend them on
    /// the middle lines: keep the middle row's queen to the left and the middle column's to the
    /// top, and count the boards with one queen for both on their own. The transposition survives
    /// that. Returns false, with nothing added, if the board has no symmetry to spend so.
    fn fold_middle(
        &mut self,
        matrix: &Matrix,
        residue: &Residue,
        symmetries: &[Symmetry],
        weight: i128,
    ) -> bool {
        let has = |symmetry| symmetries.contains(&symmetry);
        let fold_row = has(Symmetry::MIRROR) || has(Symmetry::HALF_TURN);
        let fold_column = has(Symmetry::FLIP);
        if !fold_row && !fold_column {
            // The cuts keep the transposition but not the other diagonal reflection, and a mirror
            // turns the one into the other.
            let is_askew = has(Symmetry::ANTI_TRANSPOSE);
            if is_askew {
                self.add(&matrix.transformed(Symmetry::MIRROR), weight);
            }
            return is_askew;
        }
        let middle = residue.size() as u32 / 2;
        let centre = residue.locate(Square::new(middle, middle));
        let mut folded = matrix.clone();
        if fold_row {
            for column in centre.column..matrix.n() as u32 {
                folded.block(Square { column, ..centre });
            }
        }
        if fold_column {
            for row in centre.row..matrix.n() as u32 {
                folded.block(Square { row, ..centre });
            }
        }
        self.add(&folded, weight << (u8::from(fold_row) + u8::from(fold_column)));
        self.add(&matrix.with_queen(centre), weight);
        true
    }
}
