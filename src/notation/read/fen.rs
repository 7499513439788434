//! Forsyth-Edwards Notation, such as `8/8/8/3Q4/1Q6/8/8/8`, for boards of any size.

use super::{Line, heading};
use crate::notation::draft::Mark;
use crate::notation::error::{OnLine, quoted};
use crate::notation::{Draft, ParseError};

/// The ranks, without the fields that follow them, such as whose move it is.
fn placement(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

fn ranks(text: &str) -> impl Iterator<Item = &str> {
    placement(text).split('/')
}

pub fn is_fen(text: &str) -> bool {
    let is_symbol = |c: char| c.is_alphanumeric() || matches!(c, '/' | '♛' | '♕');
    placement(text).contains('/') && placement(text).chars().all(is_symbol)
}

pub(super) fn read<'a>(
    heading: impl Iterator<Item = Line<'a>> + Clone,
    fen: Line,
) -> Result<Draft, ParseError> {
    let draft = position(fen.text).on_line(fen.number)?;
    let is_position = |line: &Line| {
        is_fen(line.text) && (ranks(line.text).count() > 3 || position(line.text).is_ok())
    };
    if let Some(earlier) = heading.clone().find(is_position) {
        let cause = format!("a file holds one position, and line {} has one too", earlier.number);
        return Err(ParseError::at(fen.number, cause));
    }
    heading::check(heading, draft.n())?;
    Ok(draft)
}

/// The position that `text` describes. None if it is not FEN.
pub fn read_position(text: &str) -> Option<Result<Draft, String>> {
    let starts_as_rank = text.starts_with(|c: char| c.is_ascii_digit() || c == 'Q');
    (starts_as_rank && is_fen(text)).then(|| position(text))
}

fn position(text: &str) -> Result<Draft, String> {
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
        queens.into_iter().try_for_each(|column| draft.mark(Mark::Queen, [row, column], 0))?;
    }
    Ok(draft)
}
