//! Says what a file may be, when it is in no format that is read.

use std::collections::HashSet;

use super::Line;
use crate::notation::ParseError;
use crate::notation::chess::words;
use crate::notation::error::quoted;

pub(super) fn format(first: Line) -> ParseError {
    let cause = format!(
        "{} starts no known format: expected a size, a grid, FEN, columns, chess squares, JSON, \
         or CSPLib, MiniZinc or ASP data. For a grid in other symbols, see --symbols",
        quoted(first.text)
    );
    ParseError::at(first.number, cause)
}

/// The refusal of a file that ends in a square of letters or numbers which is no board of ours.
pub(super) fn other_drawing<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
) -> Option<ParseError> {
    let n = cells(lines.clone().last()?.text).len();
    let rows = lines.clone().skip(lines.count().checked_sub(n)?);
    let mut symbols = HashSet::new();
    let mut has_repeats = true;
    for row in rows.clone() {
        let cells = Some(cells(row.text)).filter(|cells| cells.len() == n)?;
        has_repeats &= HashSet::<&&str>::from_iter(&cells).len() < n;
        symbols.extend(cells);
    }
    let is_numeric = symbols.iter().all(|symbol| symbol.parse::<i64>().is_ok());
    let cause = match symbols.len() {
        _ if n < 3 => return None,
        // Rows without repeats are the columns of several boards.
        regions if regions == n && n > 3 && (has_repeats || !is_numeric) => format!(
            "this looks like {n} coloured regions, as in the game Queens or Star Battle. That is \
             another puzzle, with other rules, and nqueens does not solve it"
        ),
        ..=3 if !is_numeric => {
            "this looks like a grid in other symbols; name them with --symbols, \
                                as in --symbols open=o,queen=K"
                .to_owned()
        }
        _ => return None,
    };
    Some(ParseError::at(rows.clone().next()?.number, cause))
}

/// The words of `row`, or its characters if it is one word and no number.
fn cells(row: &str) -> Vec<&str> {
    match words(row).nth(1).is_none() && !row.starts_with(|c: char| c.is_ascii_digit()) {
        true => row.split_inclusive(|_| true).collect(),
        false => words(row).collect(),
    }
}
