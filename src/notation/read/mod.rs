//! Reads a problem file, whose format is recognised by its content.

mod assignments;
mod facts;
mod grid;
mod json;
mod labels;
mod margins;
mod pairs;
mod sizes;
mod solutions;
mod squares;
#[cfg(test)]
mod tests;
mod unknown;

use std::io::Read;

use super::drawing::Style;
use super::pieces::{Piece, Pieces};
use super::{Conventions, Draft, ParseError, comments, encoding, fen};
use margins::Margins;
pub use sizes::read_sizes;

/// Holds a million placed queens in the wordiest format.
const MAX_BYTES: u64 = 64 << 20;
const MAX_PROBLEMS: usize = 10_000;
/// Of drawn or listed boards.
const MAX_ROWS: usize = 1 << 20;

/// A line that is not blank, without the spaces around it.
#[derive(Clone, Copy, Debug)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let numbered = (1..).zip(text.lines()).map(|(number, text)| Line { number, text: text.trim() });
    numbered.filter(|line| !line.text.is_empty())
}

/// The problems in `input`. There is at least one.
pub fn read_problems(
    input: impl Read + Send + 'static,
    conventions: &Conventions,
) -> Result<Vec<Draft>, ParseError> {
    let whole = read_text(input)?;
    let text = comments::remove(&whole, &conventions.symbols)?;
    let text = labels::remove(&text).unwrap_or(text);
    // Only in a grid can a line that starts with # be more than a comment.
    let content = lines(&text).filter(|line| !line.text.starts_with('#'));
    let (first, last) = (content.clone().next(), content.clone().last());
    if let Some(first) = first {
        let start = without_name(first.text).trim_start_matches("np.").trim_start_matches("array");
        if json::starts(&text) {
            return json::read(&text, conventions);
        } else if first.text.starts_with("letting ") && text.contains('[') {
            // Only Essence starts so, and its many lines need not be tried as rows of a drawing.
            return Ok(vec![assignments::read(&text, conventions)?]);
        } else if conventions.pairs.is_some() && pairs::is_list(content.clone(), conventions) {
            return pairs::read(content, conventions);
        } else if start.starts_with('[')
            || start.starts_with("([")
            || pairs::is_pair(start) && start.starts_with('(')
        {
            return read_boards(Pieces::new(text.as_bytes()), conventions)?
                .ok_or_else(|| ParseError::at(first.number, "this list holds no board"));
        }
    }
    if let Some(drafts) = read_drawn(&text, conventions)? {
        return Ok(drafts);
    }
    let (Some(first), Some(last)) = (first, last) else {
        let asp = comments::remove_from_asp(&whole)?;
        return match lines(&asp).any(|line| comments::directive(line.text).is_some()) {
            true => Ok(vec![facts::read(&asp)?]),
            false => Err(ParseError::new("there is no problem here: the input is empty")),
        };
    };
    let is_assigned = assignments::starts(first.text);
    if fen::is_fen(last.text) || content.clone().any(|line| fen::is_position(line.text)) {
        read_positions(content, last)
    } else if is_assigned && content.clone().any(|line| line.text.contains('[')) {
        Ok(vec![assignments::read(&text, conventions)?])
    } else if squares::is_list(last.text)
        || content.clone().any(|it| squares::is_labelled_list(it.text))
    {
        squares::read(content, conventions)
    } else if pairs::is_list(content.clone(), conventions) {
        pairs::read(content, conventions)
    } else if facts::starts(first.text) {
        Ok(vec![facts::read(&comments::remove_from_asp(&whole)?)?])
    } else if let Some(refusal) = unknown::other_drawing(content.clone()) {
        Err(refusal)
    } else if content.clone().any(|line| solutions::is_board(line.text)) {
        read_boards(Pieces::new(text.as_bytes()), conventions)?
            .ok_or_else(|| unknown::format(first))
    } else if is_assigned {
        Ok(vec![assignments::read(&text, conventions)?])
    } else if sizes::starts(first.text) {
        sizes::read(content)
    } else {
        Err(unknown::format(first))
    }
}

/// `text` without a name that programs give to boards, as in `board = [` or `Output: [`.
fn without_name(text: &str) -> &str {
    const NAMES: [&str; 8] =
        ["board", "grid", "matrix", "solution", "result", "output", "answer", "puzzle"];
    let is_known = |name: &str| NAMES.contains(&name.trim().to_lowercase().trim_end_matches('s'));
    match text.split_once(['=', ':']) {
        Some((name, value)) if is_known(name) && value.contains('[') => value.trim_start(),
        _ => text,
    }
}

/// The one position in a cell or a JSON value, where slashes or spaces may part the rows.
pub(super) fn read_board(text: &str, conventions: &Conventions) -> Result<Draft, String> {
    let text = text.trim();
    if fen::is_fen(text) && !text.starts_with('0') && !text.contains("/0") {
        return fen::position(text);
    }
    let words = text.split_whitespace();
    let is_spaced = words.clone().next().is_some_and(|it| it.chars().count() == words.count());
    let rows = text.replace(|c| c == '/' || (is_spaced && c == ' '), "\n");
    let drafts = read_boards(Pieces::new(rows.as_bytes()), conventions).map_err(|it| it.cause)?;
    match <[Draft; 1]>::try_from(drafts.unwrap_or_default()) {
        Ok([draft]) => Ok(draft),
        Err(drafts) => {
            Err(format!("expected one grid or FEN position, but found {}", drafts.len()))
        }
    }
}

/// The grids in `text`, if it is drawn line by line.
fn read_drawn(text: &str, conventions: &Conventions) -> Result<Option<Vec<Draft>>, ParseError> {
    // Any row shows the style. Other formats can have far more lines than a drawing.
    let start = Vec::from_iter(Pieces::of_lines(text.as_bytes()).take(1 << 14).flatten());
    let Some(style) = Style::of(&start, &conventions.symbols)
        .or_else(|| grid::doubtful_style(&start, conventions))
    else {
        return Ok(None);
    };
    grid::read(&collect(Pieces::of_lines(text.as_bytes()))?, &style, conventions).map(Some)
}

/// The boards in `pieces`, drawn or as numbers, if there are any.
fn read_boards(
    pieces: Pieces<&[u8]>,
    conventions: &Conventions,
) -> Result<Option<Vec<Draft>>, ParseError> {
    let pieces = collect(pieces)?;
    let style = Style::of(&pieces, &conventions.symbols);
    match style.or_else(|| grid::doubtful_style(&pieces, conventions)) {
        Some(style) => grid::read(&pieces, &style, conventions).map(Some),
        None => solutions::read(pieces, conventions),
    }
}

fn collect(pieces: Pieces<&[u8]>) -> Result<Vec<Piece>, ParseError> {
    let pieces = pieces.take(MAX_ROWS + 1).collect::<Result<Vec<_>, _>>()?;
    match pieces.get(MAX_ROWS) {
        Some(piece) => {
            Err(ParseError::at(piece.line, format!("a file may hold at most {MAX_ROWS} rows")))
        }
        None => Ok(pieces),
    }
}

/// Reads a line of FEN for each problem. The `last` line is one, if no other is.
fn read_positions<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    last: Line,
) -> Result<Vec<Draft>, ParseError> {
    let mut margins = Margins::default();
    for Line { number, text } in lines {
        if fen::is_position(text) || (number == last.number && margins.is_before_boards()) {
            margins.board(number, fen::position(text))?;
        } else {
            margins.text(number, text)?;
        }
    }
    margins.finish()
}

fn check_room(drafts: &[Draft]) -> Result<(), String> {
    match drafts.len() < MAX_PROBLEMS {
        true => Ok(()),
        false => Err(format!(
            "a file may hold at most {MAX_PROBLEMS} problems; see `nqueens batch` and `nqueens check`"
        )),
    }
}

/// The whole of `input`, with `\n` for every kind of line end.
fn read_text(input: impl Read + Send + 'static) -> Result<String, ParseError> {
    let mut bytes = Vec::new();
    encoding::decode(input)?.bytes.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        let limit = MAX_BYTES >> 20;
        return Err(ParseError::new(format!("a problem file may be at most {limit} MiB")));
    }
    if bytes.contains(&0) {
        return Err(ParseError::new("this is a binary file, not text"));
    }
    // An older encoding can matter only in titles and comments, which are skipped.
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}
