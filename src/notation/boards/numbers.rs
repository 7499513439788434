//! Boards that are written as numbers: each row's column, or a pair for each queen.

use super::Board;
use crate::board::{Problem, Square};
use crate::notation::chess::words;
use crate::notation::conventions::Base;
use crate::notation::number::whole_number;

/// The numbers of `text`, after any label. None unless most words are numbers.
pub fn columns_in(text: &str) -> Option<Result<Vec<i64>, String>> {
    let (mut numbers, mut others, mut fault) = (Vec::with_capacity(32), 0, None);
    for word in words(without_label(text)) {
        match word.parse().or_else(|_| whole_number("a column", word.trim_matches('"'))) {
            Ok(number) => numbers.push(number),
            Err(cause) => (others, fault) = (others + 1, fault.or(Some(cause))),
        }
    }
    (numbers.len() > others).then(|| fault.map_or(Ok(numbers), Err))
}

/// The same, but not the size `n` or the number of solutions, which judges print on a line alone.
pub fn board_in(text: &str, n: u32) -> Option<Result<Vec<i64>, String>> {
    let is_count = |it: &[i64]| n > 2 && (it.len() == 1 || it == [i64::from(n); 2]);
    columns_in(text).filter(|it| !it.as_deref().is_ok_and(is_count))
}

/// `text` without a label such as `Solution 1:`, or a number that is set apart: `1.`, `1)`, or one
/// before a gap that is far wider than the others.
fn without_label(text: &str) -> &str {
    if let Some((label, list)) = text.rsplit_once(':') {
        let is_label = label.contains(char::is_alphabetic) || list.starts_with([' ', '\t']);
        return if is_label { list } else { text };
    }
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let gap = [". ", ") ", "\t", "    "].into_iter().find(|gap| rest.starts_with(gap));
    let list = rest.trim_start_matches(['.', ')', '\t', ' ']);
    match gap {
        Some(gap) if !list.contains(gap) && words(list).nth(2).is_some() => list,
        _ => text,
    }
}

/// The digits of a board that is written as one number, such as `15863724`.
pub fn digits_in(text: &str) -> Option<Vec<i64>> {
    let digits = text.chars().map(|digit| digit.to_digit(10).map(i64::from));
    (4..=10).contains(&text.len()).then(|| digits.collect())?
}

pub fn of_columns(line: Option<usize>, columns: &[i64], base: Base) -> Board {
    let n = columns.len() as u32;
    let queen = |(row, &column): (u32, &i64)| match base.line(column, n) {
        Some(column) => Ok(Square::new(row, column)),
        None => Err(format!("column {column} is off the {n} × {n} board: {}", base.rule())),
    };
    let queens = match n > Problem::MAX_N {
        true => Err(format!("a board may have at most {} rows", Problem::MAX_N)),
        false => (0..).zip(columns).map(queen).collect(),
    };
    Board { line, n, queens }
}

pub fn of_pair([row, column]: [i64; 2], n: u32, base: Base) -> Result<Square, String> {
    match [row, column].map(|number| base.line(number, n)) {
        [Some(row), Some(column)] => Ok(Square::new(row, column)),
        _ => Err(format!("({row}, {column}) is off the {n} × {n} board: {}", base.rule())),
    }
}
