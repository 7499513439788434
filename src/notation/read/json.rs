//! Problems in JSON: XCSP3 data, a request of the API, or a list of a grid's rows.

use super::literal::{Kind, Scanner, Value};
use super::{Line, grid};
use crate::board::Diagonal;
use crate::notation::draft::Mark;
use crate::notation::error::{OnLine, quoted};
use crate::notation::{Draft, ParseError};

/// The keys that state a problem, as `plain_key` spells them.
pub const PROBLEM_KEYS: [&str; 6] =
    ["n", "constraints", "queens", "blocked", "blocks", "excludeddiagonals"];

/// Keys that surely hold no constraint. In a problem file, all others are refused.
const LABEL_KEYS: [&str; 6] = ["id", "name", "title", "description", "comment", "source"];

/// `key` in lower case and without spaces or underscores, so that all its spellings are equal.
pub fn plain_key(key: &str) -> String {
    key.chars().filter(|&c| !c.is_whitespace() && c != '_').flat_map(char::to_lowercase).collect()
}

pub(super) fn read(text: &str) -> Result<Draft, ParseError> {
    let mut scanner = Scanner::new(text, 1);
    let value = scanner.value()?;
    if !scanner.is_at_end() {
        return Err(scanner.unexpected("one problem (`nqueens batch` reads several)"));
    }
    match &value.kind {
        Kind::Object(fields) => problem(fields, value.line),
        _ => rows(&value),
    }
}

/// The problem that the fields of an object state. The object starts on `line`.
pub fn problem(fields: &[(String, Value)], line: usize) -> Result<Draft, ParseError> {
    let mut sizes = fields.iter().filter(|(key, _)| plain_key(key) == "n").map(|(_, n)| n);
    let n = sizes.next().ok_or_else(|| ParseError::at(line, "n is missing"))?;
    if let Some(second) = sizes.next() {
        return Err(second.error("n is given twice"));
    }
    let mut draft = Draft::new(n.number("n")?).on_line(n.line)?;
    for (key, value) in fields {
        match (plain_key(key).as_str(), &value.kind) {
            (key, _) if key == "n" || LABEL_KEYS.contains(&key) || value.is_null() => {}
            ("constraints", Kind::Object(lists)) => {
                lists.iter().try_for_each(|(key, list)| constrain(&mut draft, key, list))?;
            }
            ("constraints", _) => return Err(value.error("constraints must be an object, in { }")),
            ("blocks", _) => {
                for square in value.list(key)? {
                    draft.mark(Mark::Blocked, square.pair(key)?, 0).on_line(square.line)?;
                }
            }
            _ => constrain(&mut draft, key, value)?,
        }
    }
    Ok(draft)
}

fn constrain(draft: &mut Draft, key: &str, list: &Value) -> Result<(), ParseError> {
    let mark = match plain_key(key).as_str() {
        _ if list.is_null() => return Ok(()),
        "queens" => Mark::Queen,
        "blocked" => Mark::Blocked,
        "excludeddiagonals" => {
            let exclude = |item: &Value| draft.exclude(diagonal(item)?).on_line(item.line);
            return list.list(key)?.iter().try_for_each(exclude);
        }
        _ => {
            let known = "constraints are queens, blocked and excluded_diagonals";
            return Err(list.error(format!("the key {} is unknown; {known}", quoted(key))));
        }
    };
    let squares = match list.kind {
        Kind::Quoted(_) => std::slice::from_ref(list),
        _ => list.list(key)?,
    };
    for square in squares {
        match &square.kind {
            Kind::Quoted(_) => draft.mark_named(mark, &square.text(key)?),
            Kind::Object(fields) if fields.len() <= 2 => {
                let line = |name| field(fields, name)?.ok_or_else(|| missing(square, name));
                draft.mark(mark, [line("row")?, line("column")?], 0)
            }
            _ => Err(format!(
                r#"each item of {key} must be like {{"row": 4, "column": 1}}, from 0, or like "b4""#
            )),
        }
        .on_line(square.line)?;
    }
    Ok(())
}

fn missing(square: &Value, name: &str) -> ParseError {
    square.error(format!("a square's {name} is missing"))
}

fn field(fields: &[(String, Value)], name: &str) -> Result<Option<i64>, ParseError> {
    let found = fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.number(name)).transpose()
}

fn diagonal(item: &Value) -> Result<Diagonal, ParseError> {
    if let Kind::Object(fields) = &item.kind
        && fields.len() == 1
    {
        let sum = field(fields, "sum")?.map(Diagonal::Sum);
        if let Some(diagonal) = sum.or(field(fields, "difference")?.map(Diagonal::Difference)) {
            return Ok(diagonal);
        }
    }
    Err(item.error(r#"a diagonal must be like {"sum": 4} or {"difference": -2}"#))
}

/// A grid whose rows are strings, or lists of strings.
fn rows(list: &Value) -> Result<Draft, ParseError> {
    let symbols = |value: &Value| match value.kind {
        Kind::Quoted(_) => value.text("a row"),
        _ => Err(value.error(r#"a JSON list must hold the rows of a grid, such as ".Q..""#)),
    };
    let row = |row: &Value| match &row.kind {
        Kind::List(squares) => squares.iter().map(symbols).collect(),
        _ => symbols(row),
    };
    let rows = list.list("a grid")?;
    if rows.is_empty() {
        return Err(list.error("the list holds no rows"));
    }
    let texts: Vec<String> = rows.iter().map(row).collect::<Result<_, _>>()?;
    grid::read_rows(rows.iter().zip(&texts).map(|(row, text)| Line { number: row.line, text }))
}
