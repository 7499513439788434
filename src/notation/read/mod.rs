//! Reads a problem file, whose format is recognised by its content.

mod assignments;
mod comments;
mod facts;
mod fen;
mod grid;
mod heading;
pub(super) mod json;
pub(super) mod literal;
mod sizes;
mod squares;
mod stated_size;
#[cfg(test)]
mod tests;

use std::io::Read;

use super::error::quoted;
use super::{Draft, ParseError, encoding};
pub use fen::read_position;
pub use sizes::read_sizes;

/// Holds a million placed queens in the wordiest format.
const MAX_BYTES: u64 = 64 << 20;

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

/// The problem in `input`, or one for each size if it lists sizes.
pub fn read_problems(input: impl Read + Send + 'static) -> Result<Vec<Draft>, ParseError> {
    let text = comments::remove(&read_text(input)?)?;
    // Only in a grid can a line that starts with # be more than a comment.
    let content = lines(&text).filter(|line| !line.text.starts_with('#'));
    let starts_as_json =
        content.clone().next().is_some_and(|line| line.text.starts_with(['{', '[']));
    if !starts_as_json && grid::is_grid(&text) {
        return Ok(vec![grid::read(&text)?]);
    }
    let (Some(first), Some(last)) = (content.clone().next(), content.clone().last()) else {
        return Err(ParseError::new("there is no problem here: the input is empty"));
    };
    let draft = if starts_as_json {
        json::read(&text)?
    } else if fen::is_fen(last.text) {
        fen::read(content.take_while(|line| line.number < last.number), last)?
    } else if squares::is_list(last.text) {
        squares::read(content)?
    } else if assignments::starts(first.text) {
        assignments::read(&text)?
    } else if facts::starts(first.text) {
        facts::read(&text)?
    } else if sizes::starts(first.text) {
        return sizes::read(content);
    } else {
        let cause = format!(
            "{} starts no known format: expected a size, a grid, FEN, chess squares, JSON, \
             or CSPLib, MiniZinc or ASP data",
            quoted(first.text)
        );
        return Err(ParseError::at(first.number, cause));
    };
    Ok(vec![draft])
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
