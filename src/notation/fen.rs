//! Forsyth-Edwards Notation, such as `8/8/8/3Q4/1Q6/8/8/8`, for boards of any size.

use super::Draft;
use super::draft::Mark;
use super::error::quoted;
use crate::board::Square;

/// The ranks, without the fields that follow them, such as whose move it is.
fn placement(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

pub fn ranks(text: &str) -> impl Iterator<Item = &str> {
    placement(text).split('/')
}

pub fn is_fen(text: &str) -> bool {
    let is_symbol = |c: char| c.is_alphanumeric() || matches!(c, '/' | '♛' | '♕');
    placement(text).contains('/') && placement(text).chars().all(is_symbol)
}

/// Whether `text` is meant as FEN, though it may be broken. A date is not.
pub fn is_position(text: &str) -> bool {
    is_fen(text) && (ranks(text).count() > 3 || position(text).is_ok())
}

/// The position that `text` describes. None if it is not FEN.
pub fn read_position(text: &str) -> Option<Result<Draft, String>> {
    let starts_as_rank = text.starts_with(|c: char| c.is_ascii_digit() || c == 'Q');
    (starts_as_rank && is_fen(text)).then(|| position(text))
}

pub fn position(text: &str) -> Result<Draft, String> {
    let n = ranks(text).count() as i64;
    let mut draft = Draft::new(n)?;
    for (row, rank) in (0..).zip(ranks(text)) {
        let mut queens = Vec::new();
        let mut width = 0i64;
        for (index, gap) in rank.split(['Q', 'q', '♛', '♕']).enumerate() {
            if index > 0 {
                queens.push(width);
                width = width.saturating_add(1);
            }
            if let Some(piece) = gap.matches(|c: char| !c.is_ascii_digit()).next() {
                return Err(format!("{} is not a queen, the only piece allowed", quoted(piece)));
            }
            let empty = if gap.is_empty() { 0 } else { gap.parse().unwrap_or(i64::MAX) };
            width = width.saturating_add(empty);
        }
        if width != n {
            let (number, rank) = (n - row, quoted(rank));
            return Err(format!(
                "rank {number}, {rank}, has {width} squares, but there are {n} ranks"
            ));
        }
        for column in queens {
            draft.push(Mark::Queen, Square::new(row as u32, column as u32))?;
        }
    }
    Ok(draft)
}
