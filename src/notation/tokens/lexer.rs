//! Cuts text into statements, in bounded memory.

use std::io::BufRead;

use super::builder::{Builder, Source, TOKENS_AT_A_TIME};
use super::fragments::Fragments;
use super::statement::Statement;
use crate::notation::conventions::Symbols;
use crate::notation::error::ParseError;

/// Feeds the lines of its input to a `Builder`, and yields each statement as it ends.
pub struct Lexer<R> {
    fragments: Fragments<R>,
    fragment: String,
    /// How much of `fragment` has been read. It is None once all of it has.
    place: Option<usize>,
    builder: Builder,
}

impl<'a> Lexer<&'a [u8]> {
    /// All of `text` as one statement.
    pub fn value(text: &'a str, symbols: &Symbols) -> Result<Statement, ParseError> {
        let mut lexer = Self::new(text.as_bytes(), Source::Value, symbols);
        lexer.next()?;
        Ok(lexer.builder.statement)
    }
}

impl<R: BufRead> Lexer<R> {
    pub fn new(input: R, source: Source, symbols: &Symbols) -> Self {
        Self {
            fragments: Fragments::new(input),
            fragment: String::new(),
            place: None,
            builder: Builder::new(source, symbols),
        }
    }

    /// The next statement that is not blank.
    pub fn next(&mut self) -> Result<Option<&Statement>, ParseError> {
        self.builder.begin();
        loop {
            if self.place.is_none() && !self.fragments.read(&mut self.fragment)? {
                return self.builder.finish();
            }
            let builder = &mut self.builder;
            builder.set_line(self.fragments.line);
            let mut rest = &self.fragment[self.place.take().unwrap_or(0)..];
            while !rest.is_empty() {
                let tokens = builder.statement.tokens.len();
                rest = &rest[builder.read(rest)?..];
                if tokens <= TOKENS_AT_A_TIME {
                    continue;
                }
                // A line without spaces or commas is one fragment, however long.
                builder.check_size()?;
                if builder.may_suspend(rest) {
                    self.place = Some(self.fragment.len() - rest.len());
                    self.builder.suspend();
                    return Ok(Some(&self.builder.statement));
                }
            }
            builder.check_size()?;
            if self.fragments.ends_line && builder.end_line() {
                return Ok(Some(&self.builder.statement));
            }
        }
    }
}
