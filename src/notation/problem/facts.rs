//! Facts of answer set programming: `num(1). num(2). block(1,2).`, counted from 1.

use std::collections::HashMap;

use super::parts::Parts;
use crate::notation::conventions::Mark;
use crate::notation::error::{OnLine, ParseError, quoted};
use crate::notation::number::whole_number;
use crate::notation::place::{Numbering, Place};
use crate::notation::tokens::{Bracket, Item, Kind, Span};
use crate::notation::vocabulary::directive;

/// Arguments stay text, since a constant may be used before the line that defines it.
#[derive(Default)]
pub struct Program {
    /// The value of each `#const`, and its line.
    constants: HashMap<String, (i64, usize)>,
    lines: Vec<(usize, Box<str>)>,
    squares: Vec<(usize, Mark, [Box<str>; 2])>,
}

/// Whether `span` starts with a directive, a rule or a fact.
pub fn starts(span: &Span) -> bool {
    let mut rest = span.clone();
    directive(span.text()).is_some() || span.text().starts_with(":-") || {
        take_fact(&mut rest).is_some() && (rest.text().starts_with(":-") || take_stop(&mut rest))
    }
}

fn take_fact<'a>(rest: &mut Span<'a>) -> Option<(&'a str, Span<'a>)> {
    let name = rest.next_if(|it| it.text().starts_with(|it: char| it.is_ascii_lowercase()))?;
    Some((name.text(), rest.accept(Kind::Group(Bracket::Round))?.content()))
}

/// A full stop is a token if it stands apart, and else it is in a gap.
fn take_stop(rest: &mut Span) -> bool {
    rest.first().map_or(rest.last_gap(), |next| next.gap()).contains('.')
        || rest.next_if(|it| it.text() == ".").is_some()
}

impl Program {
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
            let (name, arguments) = fact.ok_or_else(|| {
                ParseError::at(line, format!("{} is not a fact; rules are not read", quoted(text)))
            })?;
            let argument = |item: Item| item.text().into();
            match (name, arguments.exactly()) {
                ("num", _) => self.lines.push((line, arguments.text().into())),
                ("queen", Some(square)) => {
                    self.squares.push((line, Mark::Queen, square.map(argument)))
                }
                ("block", Some(square)) => {
                    self.squares.push((line, Mark::Blocked, square.map(argument)))
                }
                _ => {
                    let facts = "num(K), block(ROW,COLUMN) and queen(ROW,COLUMN)";
                    return Err(ParseError::at(
                        line,
                        format!("this {} is none of {facts}", quoted(name)),
                    ));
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
                let earlier = self.constants.insert((*constant).to_owned(), (value, line));
                earlier.map_or(Ok(()), |_| Err(format!("{} is given twice", quoted(constant))))
            }
            ("const", _) => Err("expected a constant such as #const n=8.".to_owned()),
            ("program", body) if body != ["base"] => Err("only #program base is read".to_owned()),
            _ => Ok(()),
        }
    }

    fn number(&self, name: &str, text: &str) -> Result<i64, String> {
        self.constants
            .get(text.trim())
            .map_or_else(|| whole_number(name, text), |&(value, _)| Ok(value))
    }

    pub fn finish(self) -> Result<Parts, ParseError> {
        let mut parts = Parts { size: self.size()?, ..Parts::default() };
        for (line, mark, [row, column]) in &self.squares {
            let pair = [
                self.number("a row", row).on_line(*line)?,
                self.number("a column", column).on_line(*line)?,
            ];
            parts.places.push((*line, *mark, Place::Pair(pair, Numbering::Format(1))));
        }
        Ok(parts)
    }

    /// The last of the lines that the `num` facts name, or else the constant `n`.
    fn size(&self) -> Result<Option<(usize, i64)>, ParseError> {
        let range = |(line, text): &(usize, Box<str>)| {
            let (first, last) = text.split_once("..").unwrap_or((text, text));
            Ok((
                self.number("num", first).on_line(*line)?,
                self.number("num", last).on_line(*line)?,
                *line,
            ))
        };
        let mut ranges = self.lines.iter().map(range).collect::<Result<Vec<_>, ParseError>>()?;
        ranges.sort_unstable();
        let mut size = None;
        for (first, last, line) in ranges {
            let n = size.map_or(0, |(_, n)| n);
            if first < 1 {
                return Err(ParseError::at(
                    line,
                    format!("num is {first}, but ASP facts count from 1"),
                ));
            } else if first - 1 > n {
                let cause =
                    format!("num({}) is missing; the num facts must run from 1 to n", n + 1);
                return Err(ParseError::at(line, cause));
            }
            size = Some((line, n.max(last)));
        }
        Ok(size.or(self.constants.get("n").map(|&(n, line)| (line, n))))
    }
}
