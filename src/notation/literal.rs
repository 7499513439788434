//! The words, lists and objects that JSON, Python, Essence, MiniZinc and ASP share.
//!
//! A JSON library would serve one of the five, and would forget which line a value came from.

use std::fmt;

use super::error::{OnLine, quoted};
use super::number::whole_number;
use super::{ParseError, comments};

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
    /// A cell of a table.
    Text(&'a str),
    List(Box<[Value<'a>]>),
    Object(Box<[(String, Value<'a>)]>),
}

impl<'a> Value<'a> {
    pub fn error(&self, cause: impl Into<String>) -> ParseError {
        ParseError::at(self.line, cause)
    }

    pub fn is_empty(&self) -> bool {
        match self.kind {
            Kind::Word(word) => matches!(word, "null" | "None"),
            Kind::Quoted(text) => text == "\"\"",
            Kind::Text(text) => text.trim().is_empty(),
            Kind::List(_) | Kind::Object(_) => false,
        }
    }

    /// What an object has under `key`, in either case.
    pub fn member(&self, key: &str) -> Option<&Self> {
        let Kind::Object(members) = &self.kind else { return None };
        members.iter().find(|member| member.0.eq_ignore_ascii_case(key)).map(|member| &member.1)
    }

    /// The text of a word or a string. `name` says what the value is for.
    pub fn text(&self, name: &str) -> Result<String, ParseError> {
        match self.kind {
            Kind::Word(text) | Kind::Text(text) => Ok(text.to_owned()),
            Kind::Quoted(text) if text.starts_with('\'') => Ok(text.trim_matches('\'').to_owned()),
            Kind::Quoted(text) => serde_json::from_str(text)
                .map_err(|_| self.error(format!("{} is not a valid string", quoted(text)))),
            _ => Err(self.error(format!("{name} must be a single value"))),
        }
    }

    pub fn number(&self, name: &str) -> Result<i64, ParseError> {
        match self.kind {
            Kind::Word(text) | Kind::Text(text) => whole_number(name, text),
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

    /// The two numbers of a list. `name` says what they are for.
    pub fn pair(&self, name: &str) -> Result<[i64; 2], ParseError> {
        match &self.kind {
            Kind::List(pair) if pair.len() == 2 => {
                Ok([pair[0].number("a coordinate")?, pair[1].number("a coordinate")?])
            }
            _ => Err(self.error(format!("{name} must be a pair, such as [1, 5]"))),
        }
    }
}

/// Lists come out as JSON would have them, and objects as `{}`.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Word(text) | Kind::Quoted(text) | Kind::Text(text) => f.write_str(text),
            Kind::List(items) => {
                f.write_str("[")?;
                items.iter().try_for_each(|item| write!(f, "{item},"))?;
                f.write_str("]")
            }
            Kind::Object(_) => f.write_str("{}"),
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
    pub fn advance(&mut self, length: usize) -> &'a str {
        let (taken, mut rest) = self.rest.split_at(length);
        rest = rest.trim_start();
        while rest.starts_with('#') && comments::directive(rest).is_none() {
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

    pub fn rest(&self) -> &'a str {
        self.rest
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

    /// The one value that is all of the text.
    pub fn only_value(mut self) -> Result<Value<'a>, ParseError> {
        let value = self.value()?;
        if self.is_at_end() { Ok(value) } else { Err(self.unexpected("the end")) }
    }

    /// All the values of the text, which commas or semicolons may part.
    pub fn values(mut self) -> Result<Vec<Value<'a>>, ParseError> {
        let mut values = Vec::new();
        while !self.is_at_end() {
            values.push(self.value()?);
            let _ = self.accept(",") || self.accept(";");
        }
        Ok(values)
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
        let item = |scanner: &mut Self| scanner.nested_value(depth + 1);
        let is_set = self.rest.starts_with("{(")
            || self.rest.starts_with("{'") && {
                self.rest[2..].split_once('\'').is_some_and(|(_, after)| !after.starts_with(':'))
            };
        let kind = if self.accept("[|") {
            Kind::List(self.matrix_rows(item)?)
        } else if self.accept("[") {
            Kind::List(self.items("]", item)?)
        } else if self.accept("(") {
            Kind::List(self.items(")", item)?)
        } else if is_set && self.accept("{") {
            Kind::List(self.items("}", item)?)
        } else if self.accept("{") {
            Kind::Object(self.items("}", |scanner| {
                let key = item(scanner)?.text("a key")?;
                scanner.expect(":")?;
                Ok((key, item(scanner)?))
            })?)
        } else if self.rest.starts_with('"') {
            Kind::Quoted(self.advance(comments::string_length(self.rest)))
        } else if let Some(text) = self.rest.strip_prefix('\'') {
            let length = text.find('\'').ok_or_else(|| self.unexpected("a whole string"))?;
            Kind::Quoted(self.advance(length + 2))
        } else {
            let word = self.word("a value")?;
            // NumPy prints the type around a value, as in np.int64(4).
            if (word.starts_with("np.") || word == "array") && self.accept("(") {
                let value = item(self)?;
                return self.expect(")").map(|()| value);
            }
            Kind::Word(word)
        };
        Ok(Value { line, kind })
    }

    /// The rest of MiniZinc's `[| 1, 5 | 2, 1 |]`.
    fn matrix_rows(
        &mut self,
        item: impl Fn(&mut Self) -> Result<Value<'a>, ParseError>,
    ) -> Result<Box<[Value<'a>]>, ParseError> {
        let mut rows = Vec::new();
        while !self.accept("]") {
            let (line, row) = (self.line, self.items("|", &item)?);
            rows.extend((!row.is_empty()).then_some(Value { line, kind: Kind::List(row) }));
        }
        Ok(rows.into())
    }

    /// Reads items up to `closer`. Each may have a comma after it, which NumPy leaves out.
    pub fn items<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, ParseError>,
    ) -> Result<Box<[T]>, ParseError> {
        let mut items = Vec::new();
        while !self.accept(closer) {
            if closer == "]" && self.accept(";") {
                self.skip_index_domain()?;
                return self.expect(closer).map(|()| items.into());
            }
            items.push(item(self)?);
            self.accept(",");
        }
        Ok(items.into())
    }

    /// Essence may end a list with the numbers of its places, as in `[1, 5; int(1..2)]`.
    fn skip_index_domain(&mut self) -> Result<(), ParseError> {
        self.expect("int")?;
        self.expect("(")?;
        self.items(")", |scanner| scanner.word("a range")).map(drop)
    }
}
