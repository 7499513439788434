//! Lists of squares in a flag, a cell or a JSON value: `b4 d5`, `4,1 3,3` or `[(4, 1), (3, 3)]`.

use super::ParseError;
use super::chess::{ChessSquare, words};
use super::error::{OnLine, quoted};
use super::literal::{Kind, Scanner, Value};
use super::number::whole_number;

/// A square as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Named(ChessSquare),
    /// A row and a column, from a base that the text does not give.
    Pair([i64; 2]),
    /// `{"row": 4, "column": 1}`, from 0 as in the API.
    Object([i64; 2]),
}

/// Takes each place as it is read.
type Sink<'a> = &'a mut dyn FnMut(Place) -> Result<(), String>;

impl Place {
    pub fn list(text: &str) -> Result<Vec<Self>, String> {
        let mut places = Vec::new();
        read_text(text, &mut |place| {
            places.push(place);
            Ok(())
        })?;
        Ok(places)
    }
}

pub fn read_text(text: &str, sink: Sink) -> Result<(), String> {
    if !text.trim_start().starts_with(['[', '(', '{']) {
        return read_unbracketed(text, sink);
    }
    let values = Scanner::new(text, 1).values().map_err(|error| error.cause)?;
    values.iter().try_for_each(|value| read_item(value, sink)).map_err(|error| error.cause)
}

pub fn read_value(value: &Value, sink: Sink) -> Result<(), ParseError> {
    match value.kind {
        Kind::Text(text) => read_text(text, sink).on_line(value.line),
        Kind::Quoted(_) => read_text(&value.text("a square")?, sink).on_line(value.line),
        _ => read_item(value, sink),
    }
}

fn read_item(item: &Value, sink: Sink) -> Result<(), ParseError> {
    let is_number = |value: &Value| value.number("").is_ok();
    match &item.kind {
        Kind::List(items) if items.iter().any(is_number) => {
            sink(Place::Pair(item.pair("a square")?)).on_line(item.line)
        }
        Kind::List(items) => items.iter().try_for_each(|item| read_item(item, sink)),
        Kind::Object(fields) if fields.len() <= 2 => {
            let line = |name| match item.member(name) {
                Some(value) => value.number(name),
                None => Err(item.error(format!("a square's {name} is missing"))),
            };
            sink(Place::Object([line("row")?, line("column")?])).on_line(item.line)
        }
        Kind::Object(_) => Err(item.error(r#"a square must be like {"row": 4, "column": 1}"#)),
        _ => read_unbracketed(&item.text("a square")?, sink).on_line(item.line),
    }
}

/// Numbers must come in clear pairs, since `1 3 0 2` is more likely the columns of a board.
fn read_unbracketed(text: &str, sink: Sink) -> Result<(), String> {
    if !text.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return ChessSquare::list(text).try_for_each(|name| sink(Place::Named(name?)));
    }
    let mut pair = |text: &str| match Vec::from_iter(words(text).take(3))[..] {
        [] => Ok(()),
        [row, column] => {
            sink(Place::Pair([whole_number("a row", row)?, whole_number("a column", column)?]))
        }
        _ => {
            Err(format!("{} is not a chess square such as b4, or a pair such as 4,1", quoted(text)))
        }
    };
    for group in text.split([';', '\n']).map(str::trim) {
        if words(group).count() > 2 && group.split_whitespace().all(|it| words(it).count() == 2) {
            group.split_whitespace().try_for_each(&mut pair)?;
        } else {
            pair(group)?;
        }
    }
    Ok(())
}
