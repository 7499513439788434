//! Plan version 2: counts by colours where that is cheapest, and otherwise as version 1 does.
//!
//! Stored units rest on everything in this folder, so once released it never changes.

mod chains;
mod cost;
mod numbering;
mod ranks;

#[cfg(test)]
mod tests;

pub use numbering::Tiles;

use super::term::{Choice, Method, Term};
use super::v1;
use super::work::Grid;
use crate::board::{Matrix, Square, Symmetry};
use crate::solver::residue::{Residue, settle};

/// No count by colours of up to this many free rows beats version 1.
const SMALL_SIZE: usize = 16;
/// The most blocked squares that it may pay to subtract.
const MAX_SUBTRACTED: usize = 12;

/// The terms of `weight` times the number of solutions of `matrix`.
pub fn terms(choice: Choice, matrix: &Matrix, weight: i128) -> Vec<Term> {
    let Some(settled) = settle(matrix) else { return Vec::new() };
    let size = Residue::of(&settled).size();
    let may_use_colours = match choice {
        Choice::Cheapest => size > SMALL_SIZE,
        Choice::Colours => size >= 2,
        _ => false,
    };
    if !may_use_colours || matrix.n() > Grid::MAX_N {
        return v1::terms(choice, matrix, weight);
    }
    let by_colours = cheaper_way_round(&settled);
    if choice == Choice::Cheapest {
        let subtracted = subtract_blocked(&settled, weight, by_colours.rough_seconds);
        let least = match &subtracted {
            Some(terms) => terms.iter().map(|term| term.rough_seconds).sum(),
            None => by_colours.rough_seconds,
        };
        if let Some(terms) = v1::terms_quicker_than(least, matrix, weight).or(subtracted) {
            return terms;
        }
    }
    vec![by_colours.into_term(weight)]
}

/// The count of `matrix` by colours, as it lies and with nothing subtracted, for answers that need
/// the solutions themselves. Returns None unless colours suit it. Nothing stored rests on this.
pub fn term_as_it_lies(choice: Choice, matrix: &Matrix) -> Option<Term> {
    let settled = settle(matrix)?;
    let least_size = if choice == Choice::Colours { 2 } else { SMALL_SIZE + 1 };
    if matrix.n() > Grid::MAX_N || Residue::of(&settled).size() < least_size {
        return None;
    }
    let by_colours = CostedGrid::new(settled);
    let is_chosen = match choice {
        Choice::Cheapest => v1::terms_quicker_than(by_colours.rough_seconds, matrix, 1).is_none(),
        _ => choice == Choice::Colours,
    };
    is_chosen.then(|| by_colours.into_term(1))
}

/// A grid, and the time to count it by colours.
struct CostedGrid {
    grid: Grid,
    rough_seconds: f64,
}

impl CostedGrid {
    fn new(settled: Matrix) -> Self {
        let grid = Grid::new(settled);
        Self { rough_seconds: cost::of_colours(&grid), grid }
    }

    fn into_term(self, weight: i128) -> Term {
        let method = Method::Colours(Box::new(Tiles::new(self.grid)));
        Term { weight, rough_seconds: self.rough_seconds, method }
    }
}

/// The cheaper of a board and its transpose. Rows and columns play different parts, so one may cost
/// far less.
fn cheaper_way_round(settled: &Matrix) -> CostedGrid {
    let upright = CostedGrid::new(settled.clone());
    let transposed = CostedGrid::new(settled.transformed(Symmetry::TRANSPOSE));
    if transposed.rough_seconds < upright.rough_seconds { transposed } else { upright }
}

/// A few blocked squares would cost the empty board's symmetries and chains. So count that board,
/// and take away the solutions with a queen on one of them, by the first that they use. Returns
/// None unless that beats `seconds`.
fn subtract_blocked(matrix: &Matrix, weight: i128, seconds: f64) -> Option<Vec<Term>> {
    let empty = Matrix::full(matrix.n());
    let blocked: Vec<Square> = empty.squares().filter(|&square| !matrix.is_open(square)).collect();
    if !(1..=MAX_SUBTRACTED).contains(&blocked.len()) {
        return None;
    }
    let mut subtracted = Vec::new();
    let mut board = empty.clone();
    for square in blocked {
        subtracted.push(board.with_queen(square));
        board.block(square);
    }
    let settled = std::iter::once(&empty).chain(&subtracted).filter_map(settle);
    let all_seconds: f64 = settled.map(|board| cheaper_way_round(&board).rough_seconds).sum();
    (all_seconds < seconds).then(|| {
        let mut all = terms(Choice::Cheapest, &empty, weight);
        for board in &subtracted {
            all.extend(terms(Choice::Cheapest, board, -weight));
        }
        all
    })
}
