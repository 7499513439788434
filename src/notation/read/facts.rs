//! Facts of answer set programming: `num(1). num(2). block(1,2).`, counted from 1.

use super::literal::{Scanner, Value};
use crate::notation::draft::Mark;
use crate::notation::error::{OnLine, quoted};
use crate::notation::number::whole_number;
use crate::notation::{Draft, ParseError};

pub fn starts(text: &str) -> bool {
    let mut scanner = Scanner::new(text, 1);
    scanner.word("a name").is_ok() && scanner.accept("(")
}

pub fn read(text: &str) -> Result<Draft, ParseError> {
    let mut scanner = Scanner::new(text, 1);
    let mut numbers = Vec::new();
    let mut squares = Vec::new();
    while !scanner.is_at_end() {
        let line = scanner.line();
        let name = scanner.word("a fact")?;
        scanner.expect("(")?;
        let arguments = scanner.items(")", Scanner::value)?;
        scanner.expect(".")?;
        match (name, &*arguments) {
            ("num", [number]) => numbers.push((range(number)?, line)),
            ("block" | "queen", [row, column]) => {
                let mark = if name == "queen" { Mark::Queen } else { Mark::Blocked };
                squares.push((mark, [row.number("a row")?, column.number("a column")?], line));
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
    let mut draft = board(numbers)?;
    for (mark, square, line) in squares {
        draft.mark(mark, square, 1).on_line(line)?;
    }
    Ok(draft)
}

/// The ends of `1..8`, or twice the number of `8`.
fn range(value: &Value) -> Result<[i64; 2], ParseError> {
    let text = value.text("num")?;
    let (first, last) = text.split_once("..").unwrap_or((&text, &text));
    let number = |text| whole_number("num", text).on_line(value.line);
    Ok([number(first)?, number(last)?])
}

/// The board whose lines the `num` facts name, each with the line that it stands on.
fn board(mut numbers: Vec<([i64; 2], usize)>) -> Result<Draft, ParseError> {
    numbers.sort_unstable();
    let mut board = Err(ParseError::at(1, "no num facts give the board's size"));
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
