//! Named values: the members of a JSON object, the labels of a file, or the cells of a batch's row.

use super::parts::{HalfSquare, MarkedPlace, Parts, unknown_key};
use super::position;
use crate::board::Diagonal;
use crate::notation::conventions::{Conventions, Symbols};
use crate::notation::draft::Draft;
use crate::notation::error::{OnLine, ParseError, printable, quoted};
use crate::notation::guard::Unread;
use crate::notation::located::Located;
use crate::notation::number::{is_missing, truth, whole_number};
use crate::notation::place::{Numbering, Place};
use crate::notation::shapes::{Purpose, list, rules, squares};
use crate::notation::tokens::{Bracket, Item, Kind, Lexer, Span};
use crate::notation::vocabulary::{Field, coordinate, is_option, is_own_name, likely_field, plain};

/// More unknown keys than this are refused, and not kept for the guard.
const MAX_UNKNOWN_KEYS: usize = 1000;

/// One cell of a batch's row, with the name of its column and the field that this is read as.
pub struct NamedValue<'a> {
    pub name: &'a str,
    pub field: Field,
    pub text: &'a str,
}

/// Why the values of a row state no problem.
pub struct FieldError<'a> {
    /// The name of the value at fault, if that value may be no constraint at all.
    pub name: Option<&'a str>,
    pub cause: String,
}

impl From<ParseError> for FieldError<'_> {
    fn from(error: ParseError) -> Self {
        Self { name: None, cause: error.cause }
    }
}

/// The problem that a row of a batch states. The text of each value is JSON if `is_json`.
pub fn of_fields<'a>(
    values: &[NamedValue<'a>],
    is_json: bool,
    conventions: &Conventions,
) -> Result<Draft, FieldError<'a>> {
    let mut parts = Parts::default();
    for &NamedValue { name, field, text } in values.iter().filter(|it| !it.text.trim().is_empty()) {
        if field == Field::Size
            && let Ok(n) = text.parse()
        {
            parts.set_size(1, n)?;
            continue;
        }
        let value = Lexer::value(text, &conventions.symbols).map_err(|error| FieldError {
            name: None,
            cause: format!("{}: {}", printable(name.trim()), error.cause),
        })?;
        apply(&mut parts, name, field, &value.span(), is_json, conventions).map_err(|error| {
            FieldError { name: (field != Field::Size).then_some(name), cause: error.cause }
        })?;
    }
    Ok(parts.finish(1, conventions)?)
}

/// The squares in the value of a flag.
pub fn places_in(text: &str) -> Result<Vec<Place>, String> {
    let value = Lexer::value(text, &Symbols::default()).map_err(|it| it.cause)?;
    let mut places = Vec::new();
    squares::read_all(&value.span(), &mut |_, place| places.push(place)).map_err(|it| it.cause)?;
    Ok(places)
}

/// The diagonals in the value of a flag.
pub fn diagonals_in(text: &str) -> Result<Vec<Diagonal>, String> {
    let value = Lexer::value(text, &Symbols::default()).map_err(|it| it.cause)?;
    let mut parts = Parts::default();
    exclude(&mut parts, &value.span()).map_err(|it| it.cause)?;
    Ok(parts.diagonals.into_iter().map(|diagonal| diagonal.value).collect())
}

/// Whether `item` is a JSON object, and not a set in the same braces.
pub fn is_object(item: &Item) -> bool {
    item.kind() == Kind::Group(Bracket::Curly)
        && (item.content().is_empty() || item.content().has(Kind::Colon))
}

/// Whether `value` states nothing, as `[]` and `null` do. Bars may draw an empty board.
fn is_empty(value: &Span) -> bool {
    let is_nothing = |item: Item| {
        matches!(item.kind(), Kind::Blank | Kind::Newline)
            || item.content().is_empty()
            || matches!(item.text(), "null" | "None" | "none")
    };
    value.clone().all(is_nothing) && !value.whole_text().contains('|')
}

/// Reads a JSON object. A key that is not known is refused if it is named like a constraint, and is
/// otherwise left to the guard.
pub fn read_object(
    parts: &mut Parts,
    object: Item,
    conventions: &Conventions,
) -> Result<(), ParseError> {
    let mut rest = object.content();
    let mut options = Vec::new();
    while let Some(key) = rest.next() {
        let name = key.content().text();
        let value = rest.accept(Kind::Colon).and_then(|_| rest.next()).map(|it| it.span());
        let value = value
            .ok_or_else(|| ParseError::at(key.line(), format!("{} has no value", quoted(name))))?;
        match Field::named(name) {
            Some(field) => apply(parts, name, field, &value, true, conventions)?,
            None if is_own_name(name) || is_empty(&value) => {}
            None if is_option(name) => options.push(quoted(name)),
            None if likely_field(name).is_some()
                || coordinate(name).is_some()
                || parts.unread.len() >= MAX_UNKNOWN_KEYS =>
            {
                let cause = format!("the key {} is unknown", quoted(name));
                return Err(unknown_key(key.line(), &cause));
            }
            None => {
                let unread = Unread::line(&format!("{name}: {}", value.text()));
                let rule_from_n =
                    value.first().and_then(|it| rules::least_n(&it.content(), Purpose::Problem));
                // All the members of an object are neighbours, so they share one stretch.
                let unread = Unread { rule_from_n, stretch: Some(0), ..unread };
                parts.unread.push(Located::new(key.line(), unread));
            }
        }
    }
    if !options.is_empty() {
        parts.notes.push(format!("only flags can set {}, not the file", options.join(" and ")));
    }
    Ok(())
}

/// Adds to `parts` what `value` states as that `field`. `name` is the user's own spelling, for
/// messages.
pub fn apply(
    parts: &mut Parts,
    name: &str,
    field: Field,
    value: &Span,
    is_json: bool,
    conventions: &Conventions,
) -> Result<(), ParseError> {
    let line = value.line();
    let only = value.exactly().map(|[only]| only);
    let text = only
        .filter(|it| it.kind() == Kind::Group(Bracket::Quote))
        .map_or(value.clone(), |it| it.content());
    let is_list = is_json && only.is_some_and(|it| it.kind() == Kind::Group(Bracket::Square));
    let named = |error: ParseError| ParseError {
        cause: format!("{}: {}", printable(name.trim()), error.cause),
        ..error
    };
    match field {
        Field::Size if !is_missing(text.text()) => {
            parts.set_size(line, whole_number("n", text.text()).on_line(line)?)
        }
        _ if is_empty(value) => Ok(()),
        Field::Size => Ok(()),
        Field::Unique => parts.set_unique(line, truth(name, text.text()).on_line(line)?),
        Field::Coordinate(mark, axis) => {
            let number = whole_number(name, text.text()).on_line(line)?;
            parts.coordinates.push(HalfSquare { line, mark, axis, number });
            Ok(())
        }
        Field::Constraints => match text.exactly().filter(|[object]| is_object(object)) {
            Some([object]) => read_object(parts, object, conventions),
            None => Err(ParseError::at(line, "constraints must be an object, in { }")),
        },
        Field::Squares(mark) => {
            // JSON's `blocks` is that of XCSP3.
            let numbering = if is_list && plain(name) == "blocks" {
                Numbering::Format(0)
            } else {
                Numbering::Unstated
            };
            let mut put = |line, place: Place| {
                parts.places.push(MarkedPlace { line, mark, place: place.or_numbered(numbering) });
            };
            squares::read_all(value, &mut put).map_err(named)
        }
        Field::Diagonals => exclude(parts, value).map_err(named),
        Field::Board => {
            let board = match only.filter(|_| is_list && plain(name) == "columns") {
                Some(columns) => {
                    position::of_list(list::of_api(&columns.content()), conventions).on_line(line)
                }
                None => position::read(value, conventions),
            };
            parts.boards.push(Located::new(line, board.map_err(named)?));
            Ok(())
        }
    }
}

/// Reads `sum=4 difference=-2`, in any brackets, with or without the equals signs.
fn exclude(parts: &mut Parts, value: &Span) -> Result<(), ParseError> {
    let mut rest = value.clone();
    while let Some(item) = rest.next() {
        let line = item.line();
        let family = item.text().to_lowercase();
        let diagonal = match (item.kind(), family.as_str()) {
            (Kind::Group(_), _) => {
                exclude(parts, &item.content())?;
                continue;
            }
            (Kind::Newline | Kind::Blank, _) => continue,
            (_, "sum") => Diagonal::Sum,
            (_, "difference") => Diagonal::Difference,
            _ => {
                let cause = format!(
                    "{} is not a diagonal such as sum=4 or difference=-2",
                    quoted(item.text())
                );
                return Err(ParseError::at(line, cause));
            }
        };
        rest.accept(Kind::Colon);
        let number = whole_number(&family, rest.next().map_or("", |it| it.text())).on_line(line)?;
        parts.diagonals.push(Located::new(line, diagonal(number)));
    }
    Ok(())
}
