//! Plan version 2: counts by colours where that is cheapest, and otherwise as version 1 does.
//!
//! Stored units rest on everything in this folder, so once released it never changes.

mod chains;
mod cost;
mod ranks;
mod tiles;

#[cfg(test)]
mod tests;

pub use tiles::Tiles;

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
    let (grid, rough_seconds) = cheaper_way_round(&settled);
    if choice == Choice::Cheapest {
        let subtracted = subtract_blocked(&settled, weight, rough_seconds);
        let seconds = |terms: &Vec<Term>| terms.iter().map(|term| term.rough_seconds).sum();
        let least = subtracted.as_ref().map_or(rough_seconds, seconds);
        if let Some(terms) = v1::terms_quicker_than(least, matrix, weight).or(subtracted) {
            return terms;
        }
    }
    let method = Method::Colours(Box::new(Tiles::new(grid)));
    vec![Term { weight, rough_seconds, method }]
}

/// `matrix` as it lies and with nothing subtracted, for answers that need the solutions themselves. None
/// unless that suits it. Nothing stored rests on this.
pub fn term_as_it_lies(choice: Choice, matrix: &Matrix) -> Option<Term> {
    let settled = settle(matrix).filter(|_| matrix.n() <= Grid::MAX_N)?;
    let least = if choice == Choice::Colours { 2 } else { SMALL_SIZE + 1 };
    let grid = (Residue::of(&settled).size() >= least).then(|| Grid::new(settled))?;
    let rough_seconds = cost::of_colours(&grid);
    let is_chosen = match choice {
        Choice::Cheapest => v1::terms_quicker_than(rough_seconds, matrix, 1).is_none(),
        _ => choice == Choice::Colours,
    };
    is_chosen.then(|| Term {
        weight: 1,
        rough_seconds,
        method: Method::Colours(Box::new(Tiles::new(grid))),
    })
}

/// Rows and columns play different parts, so the transposed board may cost far less.
fn cheaper_way_round(settled: &Matrix) -> (Grid, f64) {
    let [upright, transposed] = [Symmetry::IDENTITY, Symmetry::TRANSPOSE].map(|symmetry| {
        let grid = Grid::new(settled.transformed(symmetry));
        let seconds = cost::of_colours(&grid);
        (grid, seconds)
    });
    if transposed.1 < upright.1 { transposed } else { upright }
}

/// A few blocked squares would cost the empty board's symmetries and chains. So count that board, and
/// take away the solutions with a queen on one of them, by the first that they use. None unless that
/// beats `seconds`.
fn subtract_blocked(matrix: &Matrix, weight: i128, seconds: f64) -> Option<Vec<Term>> {
    let mut board = Matrix::full(matrix.n());
    let blocked: Vec<Square> = board.squares().filter(|&square| !matrix.is_open(square)).collect();
    if !(1..=MAX_SUBTRACTED).contains(&blocked.len()) {
        return None;
    }
    let mut boards = vec![(board.clone(), weight)];
    for square in blocked {
        boards.push((board.with_queen(square), -weight));
        board.block(square);
    }
    let settled = boards.iter().filter_map(|(board, _)| settle(board));
    let is_cheaper = settled.map(|board| cheaper_way_round(&board).1).sum::<f64>() < seconds;
    let of_board = |(board, weight): &(Matrix, i128)| terms(Choice::Cheapest, board, *weight);
    is_cheaper.then(|| boards.iter().flat_map(of_board).collect())
}
