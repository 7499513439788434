//! What is wrong with a text and where, in words that are safe to print.

use std::fmt;

/// Why a text is not a problem.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ParseError {
    /// The line, counted from 1. It is None if the fault is in no one line.
    pub line: Option<usize>,
    pub cause: String,
}

impl ParseError {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }

    pub(super) fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), cause: cause.into() }
    }

    pub(super) fn binary() -> Self {
        Self::new(
            "this is a binary file, or UTF-16 without a byte-order mark; save it as UTF-8 text",
        )
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl From<std::io::Error> for ParseError {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}

/// Gives a bare cause its line.
pub(super) trait OnLine<T> {
    fn on_line(self, line: usize) -> Result<T, ParseError>;
}

impl<T> OnLine<T> for Result<T, String> {
    fn on_line(self, line: usize) -> Result<T, ParseError> {
        self.map_err(|cause| ParseError::at(line, cause))
    }
}

/// `text` with its control characters escaped, so that it cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// The start of `text`, for a message.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text),
    }
}

/// The start of `text` in quotes, for a message.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", excerpt(text))
}
