//! A problem from named values: the members of a JSON object, or the cells of a row of a batch.

use super::chess::words;
use super::conventions::{Base, Conventions};
use super::error::{OnLine, quoted};
use super::literal::{Kind, Scanner, Value};
use super::number::{truth, whole_number};
use super::places::{self, Place};
use super::read::read_board;
use super::vocabulary::{Field, has_other_uses, plain};
use super::{Draft, ParseError};
use crate::board::Diagonal;

/// A value under one of the names of `field`.
pub struct Stated<'a> {
    pub name: &'a str,
    pub field: Field,
    pub value: &'a Value<'a>,
}

/// The problem that `fields` state together. They start on `line`.
pub fn problem(
    fields: &[Stated],
    line: usize,
    conventions: &Conventions,
) -> Result<Draft, ParseError> {
    let named = |field| fields.iter().filter(move |stated| stated.field == field);
    if let Some(second) = named(Field::Size).nth(1) {
        return Err(second.value.error("n is given twice"));
    }
    let mut draft = match (named(Field::Size).next(), named(Field::Board).next()) {
        (Some(Stated { value, .. }), _) => Draft::new(value.number("n")?).on_line(value.line)?,
        (None, Some(stated)) => Draft::new(board(stated, conventions)?.n().into()).on_line(line)?,
        (None, None) => return Err(ParseError::at(line, "n is missing")),
    };
    fields.iter().try_for_each(|stated| apply(&mut draft, stated, conventions))?;
    Ok(draft)
}

/// Whether a batch means something of its own by `stated`, as by `"block": 3` or `"board": "large"`.
pub fn is_users_own(stated: &Stated, conventions: &Conventions) -> bool {
    let Stated { name, field, value } = *stated;
    let Ok(text) = value.text(name) else { return false };
    let is_drawn = text.contains(['/', '[', '\n']) || conventions.symbols.are_most_of(&text);
    let is_constraint = match field {
        Field::Board => is_drawn || words(&text).filter(|it| it.parse::<u32>().is_ok()).count() > 2,
        _ => text.contains(|c: char| c.is_ascii_digit()) && text.trim().parse::<f64>().is_err(),
    };
    !is_constraint && !value.is_empty() && has_other_uses(name)
}

pub fn unknown_key(key: &str, value: &Value) -> ParseError {
    let known = "constraints are queens, blocked, excluded_diagonals and board";
    value.error(format!("the key {} is unknown; {known}", quoted(key)))
}

fn apply(draft: &mut Draft, stated: &Stated, conventions: &Conventions) -> Result<(), ParseError> {
    let Stated { name, field, value } = *stated;
    let after_name = |error: ParseError| {
        let name = super::printable(name.trim());
        ParseError { cause: format!("{name}: {}", error.cause), ..error }
    };
    match field {
        _ if value.is_empty() => {}
        Field::Size => {}
        Field::Unique => draft.unique = truth(name, &value.text(name)?).on_line(value.line)?,
        Field::Constraints => match &value.kind {
            Kind::Text(text) => {
                constrain(draft, &Scanner::new(text, 1).only_value()?, conventions)?
            }
            _ => constrain(draft, value, conventions)?,
        },
        Field::Squares(mark) => {
            // JSON's `blocks` is that of XCSP3.
            let is_xcsp = matches!(value.kind, Kind::List(_)) && plain(name) == "blocks";
            let mut put = |place| match place {
                Place::Pair(pair) if is_xcsp => draft.put(mark, Place::Object(pair), conventions),
                _ => draft.put(mark, place, conventions),
            };
            places::read_value(value, &mut put).map_err(after_name)?;
        }
        Field::Diagonals => exclude(draft, value).map_err(after_name)?,
        Field::Board => {
            let board = board(stated, conventions);
            board.and_then(|board| draft.absorb(board).on_line(value.line)).map_err(after_name)?;
        }
    }
    Ok(())
}

fn constrain(
    draft: &mut Draft,
    object: &Value,
    conventions: &Conventions,
) -> Result<(), ParseError> {
    let Kind::Object(members) = &object.kind else {
        return Err(object.error("constraints must be an object, in { }"));
    };
    members.iter().try_for_each(|(name, value)| match Field::named(name) {
        Some(field @ (Field::Squares(_) | Field::Diagonals | Field::Board)) => {
            apply(draft, &Stated { name, field, value }, conventions)
        }
        _ if value.is_empty() => Ok(()),
        _ => Err(unknown_key(name, value)),
    })
}

fn board(stated: &Stated, conventions: &Conventions) -> Result<Draft, ParseError> {
    let Stated { name, value, .. } = *stated;
    let is_list = matches!(value.kind, Kind::List(_));
    // The API's board is an object with `columns`.
    let columns =
        value.member("columns").or((is_list && plain(name) == "columns").then_some(value));
    if let Some(columns) = columns {
        let columns = columns.list("columns")?.iter().map(|column| column.number("a column"));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        return Draft::of_columns(&columns, Base::Format(0)).on_line(value.line);
    }
    let text = if is_list { value.to_string() } else { value.text(name)? };
    read_board(&text, conventions).on_line(value.line)
}

fn exclude(draft: &mut Draft, list: &Value) -> Result<(), ParseError> {
    let Ok(text) = list.text("") else { return exclude_items(draft, list) };
    if text.trim_start().starts_with('[') {
        let read = Scanner::new(&text, 1).only_value().and_then(|it| exclude_items(draft, &it));
        return read.map_err(|error| list.error(error.cause));
    }
    words(&text).try_for_each(|word| draft.exclude(written_diagonal(word)?)).on_line(list.line)
}

fn exclude_items(draft: &mut Draft, list: &Value) -> Result<(), ParseError> {
    list.list("the diagonals")?.iter().try_for_each(|item| {
        let diagonal = match &item.kind {
            Kind::Object(members) if members.len() == 1 => {
                let (family, value) = &members[0];
                diagonal(family, &value.text(family)?)
            }
            Kind::Quoted(_) => written_diagonal(&item.text("a diagonal")?).map(Some),
            _ => Ok(None),
        };
        let refusal = || r#"a diagonal must be like {"sum": 4} or {"difference": -2}"#.to_owned();
        diagonal.and_then(|it| draft.exclude(it.ok_or_else(refusal)?)).on_line(item.line)
    })
}

fn written_diagonal(word: &str) -> Result<Diagonal, String> {
    let (family, value) = word.split_once('=').unwrap_or_default();
    diagonal(family, value)?
        .ok_or_else(|| format!("{} is not a diagonal such as sum=4 or difference=-2", quoted(word)))
}

fn diagonal(family: &str, value: &str) -> Result<Option<Diagonal>, String> {
    Ok(match family.to_lowercase().as_str() {
        "sum" => Some(Diagonal::Sum(whole_number("sum", value)?)),
        "difference" => Some(Diagonal::Difference(whole_number("difference", value)?)),
        _ => None,
    })
}
