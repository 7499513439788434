//! Facts of answer set programming: `num(1). num(2). block(1,2).`, counted from 1.

use std::collections::HashMap;

use super::parts::{MarkedPlace, Parts};
use crate::notation::conventions::Mark;
use crate::notation::error::{OnLine, ParseError, quoted};
use crate::notation::located::Located;
use crate::notation::number::whole_number;
use crate::notation::place::{Numbering, Place};
use crate::notation::tokens::{Bracket, Item, Kind, Span};
use crate::notation::vocabulary::directive;

/// The facts of a file. Arguments stay text, since a constant may be used before the line that
/// defines it.
#[derive(Default)]
pub struct Program {
    /// The value of each `#const`.
    constants: HashMap<String, Located<i64>>,
    /// The argument of each `num` fact: a row's number, or a range of them.
    nums: Vec<Located<Box<str>>>,
    squares: Vec<SquareFact>,
}

/// A fact such as `queen(1,2)`.
struct SquareFact {
    line: usize,
    mark: Mark,
    row: Box<str>,
    column: Box<str>,
}

/// A fact as it is written.
struct Fact<'a> {
    name: &'a str,
    arguments: Span<'a>,
}

/// The rows that one `num` fact names.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NumRange {
    first: i64,
    last: i64,
    line: usize,
}

/// Whether `span` starts with a directive, a rule or a fact.
pub fn starts(span: &Span) -> bool {
    let mut rest = span.clone();
    directive(span.text()).is_some() || span.text().starts_with(":-") || {
        take_fact(&mut rest).is_some() && (rest.text().starts_with(":-") || take_stop(&mut rest))
    }
}

/// Takes a name and its arguments, without the full stop.
fn take_fact<'a>(rest: &mut Span<'a>) -> Option<Fact<'a>> {
    let name = rest.next_if(|it| it.text().starts_with(|it: char| it.is_ascii_lowercase()))?;
    let arguments = rest.accept(Kind::Group(Bracket::Round))?.content();
    Some(Fact { name: name.text(), arguments })
}

/// Whether a full stop comes next. It is a token if it stands apart, which is then taken, and else
/// it is in a gap.
fn take_stop(rest: &mut Span) -> bool {
    rest.first().map_or(rest.last_gap(), |next| next.gap()).contains('.')
        || rest.next_if(|it| it.text() == ".").is_some()
}

impl Program {
    /// Reads the facts and directives of one statement.
    pub fn read(&mut self, span: &Span) -> Result<(), ParseError> {
        let mut rest = span.clone();
        while let Some(first) = rest.first() {
            let line = first.line();
            if let Some(name) = directive(first.text()) {
                rest.next();
                self.read_directive(name, line, &mut rest).on_line(line)?;
                continue;
            }
            let text = rest.text();
            let fact = take_fact(&mut rest).filter(|_| take_stop(&mut rest));
            let Fact { name, arguments } = fact.ok_or_else(|| {
                ParseError::at(line, format!("{} is not a fact; rules are not read", quoted(text)))
            })?;
            let square = |mark, row: Item, column: Item| SquareFact {
                line,
                mark,
                row: row.text().into(),
                column: column.text().into(),
            };
            match (name, arguments.exactly()) {
                ("num", _) => self.nums.push(Located::new(line, arguments.text().into())),
                ("queen", Some([row, column])) => {
                    self.squares.push(square(Mark::Queen, row, column))
                }
                ("block", Some([row, column])) => {
                    self.squares.push(square(Mark::Blocked, row, column))
                }
                _ => {
                    let facts = "num(K), block(ROW,COLUMN) and queen(ROW,COLUMN)";
                    let cause = format!("this {} is none of {facts}", quoted(name));
                    return Err(ParseError::at(line, cause));
                }
            }
        }
        Ok(())
    }

    /// Takes the directive `name` up to its full stop. One that may change the answer is refused.
    fn read_directive(&mut self, name: &str, line: usize, rest: &mut Span) -> Result<(), String> {
        match name {
            "const" | "show" | "hide" | "defined" | "base" | "program" => {}
            "include" => {
                return Err("#include is not followed; put that file's facts here".to_owned());
            }
            _ => return Err(format!("#{name} is not read; only facts, #const and #show are")),
        }
        let mut body = Vec::new();
        while !take_stop(rest) {
            body.push(rest.next().ok_or_else(|| format!("this #{name} has no full stop"))?.text());
            if body.last().is_some_and(|it| it.len() > 1 && it.ends_with('.')) {
                break;
            }
        }
        match (name, &body[..]) {
            ("const", [constant, "=", value]) => {
                let value = self.number("the constant", value)?;
                match self.constants.insert((*constant).to_owned(), Located::new(line, value)) {
                    Some(_) => Err(format!("{} is given twice", quoted(constant))),
                    None => Ok(()),
                }
            }
            ("const", _) => Err("expected a constant such as #const n=8.".to_owned()),
            ("program", body) if body != ["base"] => Err("only #program base is read".to_owned()),
            _ => Ok(()),
        }
    }

    /// The value of `text`, which is a number or a constant. `name` says what it is for.
    fn number(&self, name: &str, text: &str) -> Result<i64, String> {
        match self.constants.get(text.trim()) {
            Some(constant) => Ok(constant.value),
            None => whole_number(name, text),
        }
    }

    /// What the facts state, now that all constants are known.
    pub fn finish(self) -> Result<Parts, ParseError> {
        let mut parts = Parts { size: self.size()?, ..Parts::default() };
        for fact in &self.squares {
            let line = fact.line;
            let row = self.number("a row", &fact.row).on_line(line)?;
            let column = self.number("a column", &fact.column).on_line(line)?;
            let place = Place::Pair([row, column], Numbering::Format(1));
            parts.places.push(MarkedPlace { line, mark: fact.mark, place });
        }
        Ok(parts)
    }

    /// The last of the rows that the `num` facts name, or else the constant `n`.
    fn size(&self) -> Result<Option<Located<i64>>, ParseError> {
        let mut ranges = Vec::with_capacity(self.nums.len());
        for &Located { line, value: ref text } in &self.nums {
            let (first, last) = text.split_once("..").unwrap_or((text, text));
            let first = self.number("num", first).on_line(line)?;
            let last = self.number("num", last).on_line(line)?;
            ranges.push(NumRange { first, last, line });
        }
        ranges.sort_unstable();
        let mut size: Option<Located<i64>> = None;
        for NumRange { first, last, line } in ranges {
            let n = size.map_or(0, |size| size.value);
            if first < 1 {
                let cause = format!("num is {first}, but ASP facts count from 1");
                return Err(ParseError::at(line, cause));
            }
            if first - 1 > n {
                let cause =
                    format!("num({}) is missing; the num facts must run from 1 to n", n + 1);
                return Err(ParseError::at(line, cause));
            }
            size = Some(Located::new(line, n.max(last)));
        }
        Ok(size.or(self.constants.get("n").copied()))
    }
}
