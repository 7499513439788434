//! What the text between two separators is, and what only looks like text: comments, tags and
//! colour codes.

use std::ops::Range;

use super::statement::Kind;
use crate::notation::conventions::{Symbols, is_visible};
use crate::notation::guard::Traces;
use crate::notation::vocabulary::directive;

/// Emphasis and the marks of a sentence, which are no part of the word that they touch.
const TRIMMINGS: [char; 12] = ['*', '_', '.', '!', '?', '-', '~', '“', '”', '‘', '’', '…'];

/// Whether `symbol` ends a chunk, unless the user has named it.
pub fn is_separator(symbol: char) -> bool {
    match symbol {
        ',' | ';' | '|' | ':' | '=' | '(' | ')' | '[' | ']' | '{' | '}' | '<' | '>' => true,
        '"' | '`' | '%' | '$' | '\\' | '\0'..=' ' => true,
        '!'..='~' => false,
        '│' | '┃' | '║' | '→' | '\u{feff}' => true,
        _ => symbol.is_whitespace(),
    }
}

/// The kind and the length of the chunk that starts `rest`, if it is a number or a row as `solve`
/// writes them, or a common word. Files of millions of boards have little else, and nor have
/// answers.
#[inline]
pub fn plain(rest: &str, symbols: &Symbols) -> Option<(Kind, usize)> {
    let length =
        |is_part: fn(u8) -> bool| rest.bytes().position(|it| !is_part(it)).unwrap_or(rest.len());
    let is_letter = |byte: &u8| byte.is_ascii_lowercase() && !b"qx".contains(byte);
    let (kind, length) = match rest.as_bytes()[0] {
        b'0'..=b'9' => (Kind::Number, length(|it| it.is_ascii_digit())),
        b'.' | b'Q' => (Kind::Cells, length(|it| (it == b'.') | (it == b'Q'))),
        _ if rest.as_bytes().first_chunk::<2>()?.iter().all(is_letter) && symbols.are_usual() => {
            (Kind::Word, length(|it| it.is_ascii_lowercase()))
        }
        _ => return None,
    };
    matches!(rest.as_bytes().get(length), None | Some(b' ' | b',')).then_some((kind, length))
}

/// The kind of `chunk`, and the part of it that is the token.
pub fn classify(chunk: &str, symbols: &Symbols) -> (Kind, Range<usize>) {
    let whole = 0..chunk.len();
    if is_number(chunk) {
        return (Kind::Number, whole);
    }
    if is_drawn(chunk, symbols) {
        return (Kind::Cells, whole);
    }
    let start = chunk.len() - chunk.trim_start_matches(TRIMMINGS).len();
    let word = chunk[start..].trim_end_matches(TRIMMINGS);
    let is_stroke = |symbol| matches!(symbol, '+' | '-' | '\'' | '/' | '─'..='╿');
    match word {
        _ if word.chars().all(is_stroke) => (Kind::Decoration, whole),
        _ if is_number(word) => (Kind::Number, start..start + word.len()),
        _ => (Kind::Word, start..start + word.len()),
    }
}

fn is_number(chunk: &str) -> bool {
    let digits = chunk.strip_prefix(['-', '+']).unwrap_or(chunk);
    digits.starts_with(|first: char| first.is_ascii_digit())
        && (digits.bytes().all(|byte| byte.is_ascii_digit()) || digits.parse::<f64>().is_ok())
}

/// Whether `chunk` is squares. A row with a slip in it still is, and so gets its own error.
fn is_drawn(chunk: &str, symbols: &Symbols) -> bool {
    let mut squares = 0;
    let mut slips = 0;
    let mut follows_slip = false;
    let mut is_banner = true;
    for symbol in chunk.chars().filter(|&symbol| is_visible(symbol)) {
        let is_slip = !symbols.is_square(symbol);
        if is_slip && (follows_slip || matches!(symbol, '/' | '+')) {
            return false;
        }
        follows_slip = is_slip;
        slips += usize::from(is_slip);
        // Zeros and the marks around a title are squares only among their like.
        squares += usize::from(!is_slip && symbol != '0');
        is_banner &= is_slip || "*#-_".contains(symbol);
    }
    slips == 0 || (squares > slips && !is_banner)
}

/// Whether the `#` that starts `rest` opens a comment. It may also be a blocked square, a
/// directive, a number such as `#1`, or a spreadsheet's error such as `#N/A`.
pub fn is_hash_comment(rest: &str, symbols: &Symbols) -> bool {
    // A few characters decide, so that a long row of blocked squares takes linear time.
    let after = rest.trim_start_matches('#');
    let window = &after[..after.char_indices().nth(48).map_or(after.len(), |(at, _)| at)];
    let window = window.split(['#', '%', '$']).next().unwrap_or_default();
    let window = window.split("//").next().unwrap_or_default();
    let word = window.split(is_separator).next().unwrap_or_default();
    let is_error = word.starts_with(char::is_uppercase)
        && !word.contains(char::is_lowercase)
        && (word.ends_with(['!', '?']) || matches!(word, "N/A" | "NV" | "N/B" | "N/D"));
    let is_directive = directive(rest).is_some_and(|it| it == "const" || rest.contains('.'));
    let is_number = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_text = |it: char| it.is_alphanumeric() && (it == '0' || !symbols.is_square(it));
    let text = window.chars().filter(|&it| is_text(it)).count();
    let squares = window.chars().filter(|&it| it != '0' && symbols.is_square(it)).count();
    !is_error && !is_directive && !is_number && text > squares.min(2)
}

/// The length of the terminal's colour code that starts `rest`.
pub fn colour_code(rest: &str) -> usize {
    let Some(code) = rest.strip_prefix("\x1b[") else { return 1 };
    let last = code.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';' || it == '?');
    rest.len() - last.len() + usize::from(last.starts_with(|it: char| it.is_ascii_alphabetic()))
}

/// The length of the tag that starts `rest`, such as `</answer>`. One with attributes may hold a
/// constraint, and so is none.
pub fn tag(rest: &str) -> Option<usize> {
    let name = rest[1..].trim_start_matches('/');
    let after = name.trim_start_matches(|it: char| it.is_ascii_alphabetic() || it == '_');
    let name = &name[..name.len() - after.len()];
    let after = after.trim_start_matches([' ', '/']).strip_prefix('>')?;
    let is_name = !name.is_empty() && name != "Q" && !Traces::of(name).has_row();
    is_name.then_some(rest.len() - after.len())
}
