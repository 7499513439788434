//! Tells the records that are boards, right or wrong, from statistics and other numbers that only
//! have a board's shape.

use std::collections::HashSet;

use super::candidate::{self, Shape};
use super::survey::Survey;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Grid, Record};
use crate::notation::shapes::{List, Setting};
use crate::notation::whole_board::base_of_permutation;

/// What a record has proved to be.
pub enum Sifted {
    Board,
    /// The guard decides whether it may be skipped.
    NoBoard,
    /// It may be a wrong board, and it may be none.
    Unclear,
}

/// Decides what `record` is, among boards of `n`.
pub fn sift(record: &Record, n: usize, survey: &Survey) -> Sifted {
    // A program that is cut short leaves a part of a board, written as its whole ones are.
    let is_usual = || {
        survey.usual.is_empty()
            || candidate::shape(record).is_some_and(|it| survey.usual.contains(&it))
    };
    match record {
        Record::Grid(grid) if is_flat_matrix(grid) => Sifted::Unclear,
        Record::List(list) if list.length == 0 && list.setting == Setting::Worded => {
            // `[]` alone is the list of no boards.
            if survey.has_boards { Sifted::Board } else { Sifted::NoBoard }
        }
        Record::List(list) if list.length == n && list.has_each_once() => Sifted::Board,
        Record::List(list) => sift_list(list, n, is_usual(), survey),
        Record::Number(digits) => board_if(is_packed_board(digits, n, survey)),
        Record::Squares(places) => {
            let on_board = places.iter().filter(|place| place.least_n() as usize <= n).count();
            let is_size = places[..] == [Place::Pair([n as i64; 2], Numbering::Unstated)];
            match places.len() {
                1 if n > 2 => board_if(on_board == 1 && !is_size && is_usual()),
                length if length == n && is_usual() => Sifted::Board,
                length if 2 * on_board <= length && n > 2 => Sifted::NoBoard,
                length if 2 * length > n || is_usual() => Sifted::Board,
                _ => Sifted::NoBoard,
            }
        }
        _ => Sifted::Board,
    }
}

fn board_if(is_board: bool) -> Sifted {
    if is_board { Sifted::Board } else { Sifted::NoBoard }
}

/// Decides about a list that does not have each column once. It `is_usual` if it is written as the
/// file's whole boards are.
fn sift_list(list: &List, n: usize, is_usual: bool, survey: &Survey) -> Sifted {
    let columns = list.columns.as_deref().unwrap_or_default();
    let fits = list.least_n() as usize <= n;
    let different = HashSet::<_>::from_iter(columns).len();
    let is_near = list.length.abs_diff(n) <= 1;
    let is_bare = matches!(list.setting, Setting::Alone { .. });
    let all_fit = columns.iter().all(|&column| column <= n as i64 + 1);
    let is_apart = !is_usual || list.is_tabled && !survey.is_tabled && !survey.usual.is_empty();
    if candidate::is_other_notation(columns) {
        return Sifted::Unclear;
    } else if list.is_mostly_negative() || list.is_tabled && !(fits && list.length == n) {
        return Sifted::NoBoard;
    }
    match list.setting {
        Setting::Bracketed if fits || is_usual => Sifted::Board,
        _ if list.length == n && !fits => match (is_usual && list.columns.is_ok(), is_bare) {
            (true, true) if survey.usual.is_empty() => Sifted::Board,
            (true, _) => Sifted::Unclear,
            (false, _) => Sifted::NoBoard,
        },
        _ if !fits => Sifted::NoBoard,
        // Statistics may have just n figures, but they are not written as the boards are.
        _ if list.length == n && is_apart && (list.is_tabled || !all_fit) => Sifted::Unclear,
        // A slip, such as `x` or `None`, is in no table of numbers.
        _ if list.length == n && (different + 1 >= n || list.columns.is_err()) => Sifted::Board,
        _ if list.length == n && !list.is_tabled && (is_bare || is_usual) => Sifted::Board,
        _ if list.length == n => Sifted::Unclear,
        _ if survey.usual.is_empty() && (is_bare || is_near) => Sifted::Board,
        _ if is_near && (is_usual || different == list.length) => Sifted::Board,
        _ if list.has_each_once() && list.length > 3 => Sifted::Board,
        _ if is_usual && !survey.usual.is_empty() && columns.iter().all(|&it| it <= n as i64) => {
            Sifted::Unclear
        }
        _ => Sifted::NoBoard,
    }
}

/// Whether a lone number is a board such as `2413`. Most are counts.
fn is_packed_board(digits: &str, n: usize, survey: &Survey) -> bool {
    let Some(columns) = candidate::columns_of(digits) else {
        return n == 1 && !survey.has_boards && digits.len() == 1;
    };
    let fits = columns.iter().all(|&column| column <= n as i64 + 1);
    let is_usual = survey.is_packed || survey.usual.contains(&Shape::Digits);
    base_of_permutation(columns.iter().copied()) == Some(1)
        || is_usual && columns.len().abs_diff(n) <= 1
        || fits && columns.len() == n
}

/// Whether `grid` is all the squares of a board in one row.
fn is_flat_matrix(grid: &Grid) -> bool {
    let n = grid.n.isqrt();
    grid.height == 1 && n > 3 && n * n == grid.n
}
