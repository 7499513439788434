//! A size and then chess squares, which are queens unless a `blocked:` label stands before them.

use super::Line;
use super::stated_size::stated_size;
use crate::notation::draft::Mark;
use crate::notation::error::OnLine;
use crate::notation::{ChessSquare, Draft, ParseError};

fn labelled(text: &str) -> Option<(Mark, &str)> {
    let (label, names) = text.split_once([':', '='])?;
    match label.trim().to_lowercase().as_str() {
        "queens" | "queen" => Some((Mark::Queen, names)),
        "blocked" | "block" => Some((Mark::Blocked, names)),
        _ => None,
    }
}

pub fn is_labelled_list(text: &str) -> bool {
    labelled(text).is_some_and(|(_, names)| starts_with_square(names))
}

fn starts_with_square(text: &str) -> bool {
    ChessSquare::list(text).next().is_some_and(|name| name.is_ok())
}

pub fn is_list(text: &str) -> bool {
    labelled(text).is_some() || starts_with_square(text)
}

pub(super) fn read<'a>(mut lines: impl Iterator<Item = Line<'a>>) -> Result<Draft, ParseError> {
    let first = lines.next().unwrap_or(Line { number: 1, text: "" });
    let mut draft = match stated_size(first.text) {
        Some([n, columns]) if n == columns => Draft::new(n),
        _ => Err("chess squares need the board's size on the first line, such as 8".to_owned()),
    }
    .on_line(first.number)?;
    let mut mark = Mark::Queen;
    for line in lines {
        let text = line.text.split('#').next().unwrap_or_default();
        let names;
        (mark, names) = labelled(text).unwrap_or((mark, text));
        draft.mark_named(mark, names).on_line(line.number)?;
    }
    Ok(draft)
}
