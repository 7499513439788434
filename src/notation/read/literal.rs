//! The words, lists and objects that JSON, Essence, MiniZinc and ASP share.
//!
//! A JSON library would serve one of the four, and would forget which line a value came from.

use crate::notation::ParseError;
use crate::notation::error::{OnLine, quoted};
use crate::notation::number::whole_number;

const MAX_DEPTH: usize = 16;
/// Bounds the memory that a file takes, at three values a square.
const MAX_VALUES: usize = 6_000_000;

#[derive(Debug)]
pub struct Value<'a> {
    pub line: usize,
    pub kind: Kind<'a>,
}

#[derive(Debug)]
pub enum Kind<'a> {
    /// A number, or a bare word such as `true`.
    Word(&'a str),
    /// A string with its quotes and escapes.
    Quoted(&'a str),
    List(Box<[Value<'a>]>),
    Object(Box<[(String, Value<'a>)]>),
}

impl<'a> Value<'a> {
    pub fn error(&self, cause: impl Into<String>) -> ParseError {
        ParseError::at(self.line, cause)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Word("null"))
    }

    /// The text of a word or a string. `name` says what the value is for.
    pub fn text(&self, name: &str) -> Result<String, ParseError> {
        match self.kind {
            Kind::Word(word) => Ok(word.to_owned()),
            Kind::Quoted(text) => serde_json::from_str(text)
                .map_err(|_| self.error(format!("{} is not a valid string", quoted(text)))),
            _ => Err(self.error(format!("{name} must be a single value"))),
        }
    }

    pub fn number(&self, name: &str) -> Result<i64, ParseError> {
        match self.kind {
            Kind::Word(word) => whole_number(name, word),
            _ => whole_number(name, &self.text(name)?),
        }
        .on_line(self.line)
    }

    pub fn list(&self, name: &str) -> Result<&[Value<'a>], ParseError> {
        match &self.kind {
            Kind::List(items) => Ok(items),
            _ => Err(self.error(format!("{name} must be a list, in [ ]"))),
        }
    }

    /// The two numbers of an item of the list `name`.
    pub fn pair(&self, name: &str) -> Result<[i64; 2], ParseError> {
        match &self.kind {
            Kind::List(pair) if pair.len() == 2 => {
                Ok([pair[0].number("a coordinate")?, pair[1].number("a coordinate")?])
            }
            _ => Err(self.error(format!("each item of {name} must be a pair, such as [1, 5]"))),
        }
    }
}

/// A position in a text, which knows its line.
#[derive(Clone)]
pub struct Scanner<'a> {
    rest: &'a str,
    line: usize,
    values: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, line: usize) -> Self {
        let mut scanner = Self { rest: text, line, values: 0 };
        scanner.advance(0);
        scanner
    }

    pub fn line(&self) -> usize {
        self.line
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Takes `length` bytes, and the spaces and `#` comments after them.
    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, mut rest) = self.rest.split_at(length);
        rest = rest.trim_start();
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        // An error at the end belongs to the last line that holds anything.
        if !rest.is_empty() {
            let skipped = &self.rest[..self.rest.len() - rest.len()];
            self.line += skipped.bytes().filter(|&byte| byte == b'\n').count();
        }
        self.rest = rest;
        taken
    }

    pub fn skip_line(&mut self) {
        self.advance(self.rest.find('\n').unwrap_or(self.rest.len()));
    }

    /// Takes `token` if it comes next.
    pub fn accept(&mut self, token: &str) -> bool {
        let is_next = self.rest.starts_with(token);
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Result<(), ParseError> {
        if self.accept(token) { Ok(()) } else { Err(self.unexpected(&quoted(token))) }
    }

    pub fn unexpected(&self, wanted: &str) -> ParseError {
        let found = self.rest.lines().next().map_or("the end of the file".to_owned(), quoted);
        ParseError::at(self.line, format!("expected {wanted}, but found {found}"))
    }

    /// Takes a name or a number.
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, ParseError> {
        let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '-' | '+');
        match self.rest.find(|c| !is_part(c)).unwrap_or(self.rest.len()) {
            0 => Err(self.unexpected(wanted)),
            length => Ok(self.advance(length)),
        }
    }

    pub fn value(&mut self) -> Result<Value<'a>, ParseError> {
        self.nested_value(0)
    }

    fn nested_value(&mut self, depth: usize) -> Result<Value<'a>, ParseError> {
        let line = self.line;
        self.values += 1;
        if depth > MAX_DEPTH {
            return Err(ParseError::at(line, format!("lists may nest at most {MAX_DEPTH} deep")));
        }
        if self.values > MAX_VALUES {
            return Err(ParseError::at(
                line,
                format!("a file may hold at most {MAX_VALUES} values"),
            ));
        }
        let kind = if self.accept("[") {
            Kind::List(self.items("]", |scanner| scanner.nested_value(depth + 1))?)
        } else if self.accept("{") {
            Kind::Object(self.items("}", |scanner| {
                let key = scanner.nested_value(depth + 1)?.text("a key")?;
                scanner.expect(":")?;
                Ok((key, scanner.nested_value(depth + 1)?))
            })?)
        } else if self.rest.starts_with('"') {
            Kind::Quoted(self.advance(super::comments::string_length(self.rest)))
        } else {
            Kind::Word(self.word("a value")?)
        };
        Ok(Value { line, kind })
    }

    /// Reads items between commas up to `closer`. A comma may follow the last.
    pub fn items<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, ParseError>,
    ) -> Result<Box<[T]>, ParseError> {
        let mut items = Vec::new();
        while !self.accept(closer) {
            items.push(item(self)?);
            if !self.accept(",") && !self.rest.starts_with(closer) {
                return Err(self.unexpected(&format!("',' or '{closer}'")));
            }
        }
        Ok(items.into())
    }
}
