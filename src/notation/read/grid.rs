//! A board drawn row by row: `.` or `_` is open, `Q` a queen, and `*` or `#` blocked.

use super::stated_size::stated_size;
use super::{Line, heading, lines};
use crate::notation::draft::Mark;
use crate::notation::error::{OnLine, quoted};
use crate::notation::{Draft, ParseError};

fn meaning(symbol: char) -> Result<Option<Mark>, ()> {
    match symbol {
        '.' | '_' | '·' => Ok(None),
        'Q' | 'q' | '♛' | '♕' => Ok(Some(Mark::Queen)),
        '*' | '#' => Ok(Some(Mark::Blocked)),
        _ => Err(()),
    }
}

/// Whether people draw a square with `symbol`. That includes `X`, which is then refused.
pub fn is_square(symbol: char) -> bool {
    meaning(symbol).is_ok() || matches!(symbol, 'X' | 'x')
}

/// The symbols of a row, less spaces and the selectors that keyboards put after `♛`.
fn symbols(row: &str) -> impl Iterator<Item = char> + '_ {
    row.chars().filter(|&c| !c.is_whitespace() && !matches!(c, '\u{fe0e}' | '\u{fe0f}'))
}

/// Whether `text` is mostly squares. A row with a slip in it still is, and so gets its own error.
pub fn looks_like_row(text: &str) -> bool {
    symbols(text).map(|symbol| if is_square(symbol) { 1 } else { -1 }).sum::<i64>() > 0
}

/// A line of `#` or `*` alone may be a row, or may frame a comment.
fn is_rule(text: &str) -> bool {
    ['#', '*'].iter().any(|&rule| symbols(text).all(|symbol| symbol == rule))
}

pub fn is_grid(text: &str) -> bool {
    let draws_row = |line: Line| looks_like_row(line.text) && !is_rule(line.text);
    let ends_in_row = lines(text).last().is_some_and(|line| is_rule(line.text));
    let is_bare = |line: Line| is_rule(line.text) || stated_size(line.text).is_some();
    lines(text).any(draws_row) || (ends_in_row && lines(text).all(is_bare))
}

pub fn read(text: &str) -> Result<Draft, ParseError> {
    let drawn = lines(text).find(|line| looks_like_row(line.text) && !is_rule(line.text));
    let width = drawn.map(|line| symbols(line.text).count());
    let is_frame = |line: &Line| {
        is_rule(line.text) && width.is_some_and(|width| symbols(line.text).count() != width)
    };
    let content = lines(text).filter(|line| !is_frame(line));
    let draft = read_rows(content.clone().skip_while(|line| !looks_like_row(line.text)));
    // A rule that was taken for a frame may have been a ragged row, which is the better message.
    let draft =
        draft.or_else(|_| read_rows(lines(text).skip_while(|l| !looks_like_row(l.text))))?;
    heading::check(content.take_while(|line| !looks_like_row(line.text)), draft.n())?;
    Ok(draft)
}

pub(super) fn read_rows<'a>(
    rows: impl Iterator<Item = Line<'a>> + Clone,
) -> Result<Draft, ParseError> {
    let height = rows.clone().count();
    let width_of = |row: Line| symbols(row.text).count();
    // Any row as wide as the board is high shows that the others are the ragged ones.
    let width = match rows.clone().any(|row| width_of(row) == height) {
        true => height,
        false => rows.clone().next().map_or(0, width_of),
    };
    for row in rows.clone() {
        if let Some((at, symbol)) = (1..).zip(symbols(row.text)).find(|s| meaning(s.1).is_err()) {
            return Err(ParseError::at(row.number, refusal(symbol, at)));
        }
        if width_of(row) != width {
            let cause = format!("this row has {} squares, but others have {width}", width_of(row));
            return Err(ParseError::at(row.number, cause));
        }
    }
    let last_line = rows.clone().last().map_or(1, |row| row.number);
    if width != height {
        let cause = format!("the grid has {height} rows of {width} squares, but a board is square");
        return Err(ParseError::at(last_line, cause));
    }
    let mut draft = Draft::new(height as i64).on_line(last_line)?;
    for (row, line) in (0..).zip(rows) {
        for (column, symbol) in (0..).zip(symbols(line.text)) {
            if let Ok(Some(mark)) = meaning(symbol) {
                draft.mark(mark, [row, column], 0).on_line(line.number)?;
            }
        }
    }
    Ok(draft)
}

fn refusal(symbol: char, column: usize) -> String {
    let place = format!("{} in column {column}", quoted(&symbol.to_string()));
    match symbol {
        'X' | 'x' => format!("{place} could be a queen or a blocked square; write Q or *"),
        _ => format!("{place} is not a square; write . for open, Q for a queen or * for blocked"),
    }
}
