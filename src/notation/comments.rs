//! Removes the comments of every format, and keeps each line at its number.

use super::ParseError;
use super::conventions::Symbols;

/// The directives of clingo and of older grounders.
const DIRECTIVES: [&str; 19] = [
    "base",
    "const",
    "defined",
    "domain",
    "edge",
    "external",
    "false",
    "heuristic",
    "hide",
    "include",
    "maximise",
    "maximize",
    "minimise",
    "minimize",
    "program",
    "project",
    "script",
    "show",
    "theory",
];

/// The name of the ASP directive that `text` starts with, such as `show` for `#show queen/2.`
pub fn directive(text: &str) -> Option<&str> {
    let name = text.strip_prefix('#')?.split(|c: char| !c.is_alphanumeric()).next()?;
    DIRECTIVES.contains(&name).then_some(name)
}

/// Drops `/* */` and `%* *%` blocks, what follows `%`, `$`, `//` or `#` on a line, and the fences
/// of Markdown. Text in quotes stays, and so does a `#` that may be a blocked square.
pub fn remove(text: &str, symbols: &Symbols) -> Result<String, ParseError> {
    remove_all_but(text, symbols, |rest| rest.starts_with(|c| symbols.is_named(c) && c != '#'))
}

/// Like `remove`, but keeps directives.
pub fn remove_from_asp(text: &str) -> Result<String, ParseError> {
    remove_all_but(text, &Symbols::default(), |rest| directive(rest).is_some())
}

fn remove_all_but(
    text: &str,
    symbols: &Symbols,
    is_kept: impl Fn(&str) -> bool,
) -> Result<String, ParseError> {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    let mut line_start = 0;
    let after_last_asp_block = text.rfind("*%").map_or(usize::MAX, |end| text.len() - end);
    while let Some(at) = rest.find(['"', '%', '$', '/', '`', '#', '\n']) {
        kept.push_str(&rest[..at]);
        rest = &rest[at..];
        let to_line_end = || rest.find('\n').unwrap_or(rest.len());
        let block = |closer| rest[2..].find(closer).map(|end| end + 4);
        let (length, is_comment) = match rest.as_bytes() {
            _ if is_kept(rest) => (1, false),
            [b'"', ..] => (string_length(rest), false),
            [b'/', b'*', ..] => {
                let line = || kept.matches('\n').count() + 1;
                let unclosed = || ParseError::at(line(), "this /* comment has no closing */");
                (block("*/").ok_or_else(unclosed)?, true)
            }
            // Outside ASP, %*** is an ordinary comment that nothing closes.
            [b'%', b'*', ..] if rest.len() - 2 >= after_last_asp_block => {
                (block("*%").unwrap_or_else(to_line_end), true)
            }
            [b'%' | b'$', ..] | [b'/', b'/', ..] | [b'`', b'`', b'`', ..] => (to_line_end(), true),
            [b'#', ..] => hash(&kept[line_start..], rest, symbols),
            _ => (1, false),
        };
        let (piece, after) = rest.split_at(length);
        if is_comment {
            kept.push(' ');
            kept.extend(piece.matches('\n'));
        } else {
            kept.push_str(piece);
        }
        if kept.ends_with('\n') {
            line_start = kept.len();
        }
        rest = after;
    }
    Ok(kept + rest)
}

/// The length of the quoted text that starts `rest`. It ends with its line at the latest.
pub fn string_length(rest: &str) -> usize {
    let mut escaped = false;
    for (at, byte) in rest.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => return at,
            b'"' if !escaped => return at + 1,
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    rest.len()
}

/// How far the `#` that starts `rest` reaches, and whether as a comment. A run of them opens a
/// comment if it starts a word and what follows is not more squares.
fn hash(before: &str, rest: &str, symbols: &Symbols) -> (usize, bool) {
    let after = rest.trim_start_matches('#');
    // A few characters decide, so that a long row of blocked squares takes linear time.
    let window = after.char_indices().take(32).take_while(|&(_, c)| !"\n%$/".contains(c)).last();
    let window = &after[..window.map_or(0, |(at, c)| at + c.len_utf8())];
    let word = window.split_whitespace().next().unwrap_or_default();
    let starts_word = before.chars().next_back().is_none_or(|c| !symbols.is_square(c) && c != '\'');
    let is_drawn = |c| symbols.is_square(c) || matches!(c, '|' | '│' | ',' | '\'' | ']');
    let is_prose = !word.chars().all(is_drawn) && !symbols.are_most_of(word);
    if starts_word && is_prose && !symbols.are_most_of(window.trim_end_matches(['#', ' '])) {
        (rest.find('\n').unwrap_or(rest.len()), true)
    } else {
        (rest.len() - after.len(), false)
    }
}
