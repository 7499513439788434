//! Facts of answer set programming: `num(1). num(2). block(1,2).`, counted from 1.

use std::collections::HashMap;

use crate::notation::conventions::Base;
use crate::notation::draft::Mark;
use crate::notation::error::{OnLine, quoted};
use crate::notation::literal::{Scanner, Value};
use crate::notation::number::whole_number;
use crate::notation::{Draft, ParseError, comments};

/// The value of each `#const`, and its line.
type Constants<'a> = HashMap<&'a str, (i64, usize)>;

pub fn starts(text: &str) -> bool {
    let mut scanner = Scanner::new(text, 1);
    scanner.word("a name").is_ok() && scanner.accept("(")
}

/// `text` has its directives.
pub fn read(text: &str) -> Result<Draft, ParseError> {
    let mut scanner = Scanner::new(text, 1);
    let mut constants = Constants::new();
    let mut facts = Vec::new();
    while !scanner.is_at_end() {
        let line = scanner.line();
        if let Some(name) = comments::directive(scanner.rest()) {
            read_directive(name, &mut scanner, &mut constants).on_line(line)?;
            continue;
        }
        let name = scanner.word("a fact")?;
        scanner.expect("(")?;
        facts.push((name, scanner.items(")", Scanner::value)?, line));
        scanner.expect(".")?;
    }
    // A constant may be used before the line that defines it.
    let mut numbers = Vec::new();
    let mut squares = Vec::new();
    for (name, arguments, line) in facts {
        match (name, &*arguments) {
            ("num", [lines]) => numbers.push((range(lines, &constants)?, line)),
            ("block" | "queen", [row, column]) => {
                let mark = if name == "queen" { Mark::Queen } else { Mark::Blocked };
                let read =
                    |name, it: &Value| number(name, &it.text(name)?, &constants).on_line(line);
                squares.push((mark, [read("a row", row)?, read("a column", column)?], line));
            }
            _ => {
                let facts = "num(K), block(ROW,COLUMN) and queen(ROW,COLUMN)";
                let cause = format!("this {} is none of {facts}", quoted(name));
                return Err(ParseError::at(line, cause));
            }
        }
    }
    let mut draft = match constants.get("n") {
        Some(&(n, line)) if numbers.is_empty() => Draft::new(n).on_line(line)?,
        _ => board(numbers)?,
    };
    for (mark, square, line) in squares {
        draft.mark(mark, square, Base::Format(1)).on_line(line)?;
    }
    Ok(draft)
}

/// Takes the directive `name` up to its full stop. One that may change the answer is refused.
fn read_directive<'a>(
    name: &str,
    scanner: &mut Scanner<'a>,
    constants: &mut Constants<'a>,
) -> Result<(), String> {
    let (rest, line) = (scanner.rest(), scanner.line());
    match name {
        "const" | "show" | "hide" | "defined" | "base" | "program" => {}
        "include" => return Err("#include is not followed; put that file's facts here".to_owned()),
        _ => return Err(format!("#{name} is not read; only facts, #const and #show are")),
    }
    let is_stop = |at: usize| !rest[..at].ends_with('.') && !rest[at + 1..].starts_with('.');
    let end = rest.match_indices(['.', '\n']).find(|&(at, mark)| mark == "\n" || is_stop(at));
    let Some((end, ".")) = end else { return Err(format!("this #{name} has no full stop")) };
    let body = scanner.advance(end + 1)[1 + name.len()..end].trim();
    match (name, body.split_once('=')) {
        ("const", Some((constant, value))) => {
            let value = number("the constant", value, constants)?;
            match constants.insert(constant.trim(), (value, line)) {
                Some(_) => Err(format!("{} is given twice", quoted(constant.trim()))),
                None => Ok(()),
            }
        }
        ("const", None) => Err("expected a constant such as #const n=8.".to_owned()),
        ("program", _) if body != "base" => Err("only #program base is read".to_owned()),
        _ => Ok(()),
    }
}

fn number(name: &str, text: &str, constants: &Constants) -> Result<i64, String> {
    constants.get(text.trim()).map_or_else(|| whole_number(name, text), |&(value, _)| Ok(value))
}

/// The ends of `1..8`, or twice the number of `8`.
fn range(value: &Value, constants: &Constants) -> Result<[i64; 2], ParseError> {
    let text = value.text("num")?;
    let (first, last) = text.split_once("..").unwrap_or((&text, &text));
    let number = |text| number("num", text, constants).on_line(value.line);
    Ok([number(first)?, number(last)?])
}

/// The board whose lines the `num` facts name, each with the line that it stands on.
fn board(mut numbers: Vec<([i64; 2], usize)>) -> Result<Draft, ParseError> {
    numbers.sort_unstable();
    let mut board = Err(ParseError::at(1, "no num facts or #const n give the board's size"));
    let mut n = 0;
    for ([first, last], line) in numbers {
        if first < 1 {
            return Err(ParseError::at(
                line,
                format!("num is {first}, but ASP facts count from 1"),
            ));
        }
        if first > n + 1 {
            let cause = format!("num({}) is missing; the num facts must run from 1 to n", n + 1);
            return Err(ParseError::at(line, cause));
        }
        n = n.max(last);
        board = Ok(Draft::new(n).on_line(line)?);
    }
    board
}
