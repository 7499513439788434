//! Squares, in any order: `b4`, `(2, 3)`, `queen(2,3)`, `{"row": 2, "col": 3}` or
//! `row 2, column 3`.

use crate::notation::chess::ChessSquare;
use crate::notation::error::{ParseError, quoted};
use crate::notation::place::{Numbering, Place};
use crate::notation::tokens::{Bracket, Item, Kind, Span};
use crate::notation::vocabulary::{Axis, Sense, sense};

/// Takes the square that starts `rest`.
pub fn take(rest: &mut Span) -> Option<Place> {
    let mut ahead = rest.clone();
    let item = ahead.first()?;
    let place = match item.kind() {
        Kind::Group(_) => in_brackets(ahead.next()?)?,
        Kind::Word | Kind::Cells => match take_coordinates(&mut ahead, Numbering::Unstated) {
            Some(place) => place,
            None => {
                ahead.next();
                match ahead.first() {
                    Some(next) if next.kind() == Kind::Colon => return None,
                    Some(next)
                        if next.kind() == Kind::Group(Bracket::Round) && next.gap().is_empty() =>
                    {
                        in_brackets(ahead.next()?)?.or_numbered(Numbering::Custom(1))
                    }
                    _ => Place::Named(ChessSquare::parse(item.text())?),
                }
            }
        },
        _ => return None,
    };
    *rest = ahead;
    Some(place)
}

/// The square that a bracket holds: two numbers, or a named row and column.
fn in_brackets(group: Item) -> Option<Place> {
    let mut content = group.content();
    if let Some(pair) = pair(&content) {
        let is_tuple = group.kind() == Kind::Group(Bracket::Round);
        let numbering = if is_tuple { Numbering::Tuple } else { Numbering::Unstated };
        return Some(Place::Pair(pair, numbering));
    }
    // The API's own spelling fixes the base.
    let numbering = match group.kind() {
        Kind::Group(Bracket::Curly) if content.clone().take(4).any(|it| it.text() == "column") => {
            Numbering::Format(0)
        }
        Kind::Group(Bracket::Curly) => Numbering::Custom(0),
        _ => Numbering::Unstated,
    };
    take_coordinates(&mut content, numbering).filter(|_| content.is_empty())
}

/// The two whole numbers that are all of `span`.
pub fn pair(span: &Span) -> Option<[i64; 2]> {
    // Lisp puts a dot between them.
    let dotted = span
        .exactly()
        .filter(|[_, dot, _]| dot.text() == ".")
        .map(|[row, _, column]| [row, column]);
    let [row, column] = span.exactly().or(dotted)?;
    Some([row.whole_number()?, column.whole_number()?])
}

/// Takes a row and a column that are both named, in either order.
fn take_coordinates(rest: &mut Span, numbering: Numbering) -> Option<Place> {
    let mut ahead = rest.clone();
    let mut take = || {
        let Sense::Line(axis) = sense(ahead.next()?.text()) else { return None };
        ahead.accept(Kind::Colon);
        let number = ahead.next()?.whole_number()?;
        ahead.next_if(|it| it.kind() == Kind::Colon || it.text() == "and");
        Some((axis, number))
    };
    let (first_axis, first) = take()?;
    let (second_axis, second) = take()?;
    let pair = match (first_axis, second_axis) {
        (Axis::Row, Axis::Column) => [first, second],
        (Axis::Column, Axis::Row) => [second, first],
        _ => return None,
    };
    *rest = ahead;
    Some(Place::Pair(pair, numbering))
}

/// The pairs that are all of `span`, such as `4,1 3,3` or `4 1; 3 3`. They must be clearly apart,
/// since `1 3 0 2` is more likely the columns of a board.
pub fn bare_pairs(span: &Span) -> Option<Vec<Place>> {
    // The gap between two pairs must be wider than the gap within one.
    let width = |gap: &str| if gap.contains([';', '|', '\n']) { 2 } else { u8::from(gap != ",") };
    let mut rest = span.clone();
    let mut places = Vec::new();
    while let Some(row) = rest.next() {
        let column = rest.next()?;
        if rest.first().is_some_and(|next| width(next.gap()) <= width(column.gap())) {
            return None;
        }
        let pair = [row.whole_number()?, column.whole_number()?];
        places.push(Place::Pair(pair, Numbering::Unstated));
    }
    Some(places)
}

/// The pairs that are all of a list such as Prolog's `[1-2, 2-4, 3-1, 4-3]`.
pub fn joined_pairs(span: &Span) -> Option<Vec<Place>> {
    let place = |item: Item| {
        let (row, column) = item.text().split_once(['-', '/'])?;
        Some(Place::Pair([row.parse().ok()?, column.parse().ok()?], Numbering::Unstated))
    };
    span.clone().map(place).collect::<Option<Vec<_>>>().filter(|places| places.len() > 2)
}

/// Reads a value that must be nothing but squares, and gives each to `put` with its line.
pub fn read_all(span: &Span, put: &mut dyn FnMut(usize, Place)) -> Result<(), ParseError> {
    let mut rest = span.clone();
    while let Some(item) = rest.first() {
        let refuse = |cause: String| Err(ParseError::at(item.line(), cause));
        let is_fact = !item.is_group()
            && rest.clone().nth(1).is_some_and(|it| it.is_group() && it.gap().is_empty());
        if !is_fact && let Some(place) = take(&mut rest) {
            put(item.line(), place);
            continue;
        }
        match item.kind() {
            Kind::Number => {
                let numbers = rest.take_before(|it| it.kind() != Kind::Number);
                let Some(places) = bare_pairs(&numbers) else {
                    return refuse(no_square(numbers.text()));
                };
                numbers.step_by(2).zip(places).for_each(|(row, place)| put(row.line(), place));
                continue;
            }
            Kind::Group(_) if item.content().has(Kind::Colon) => {
                return refuse(r#"a square must be like {"row": 4, "column": 1}"#.to_owned());
            }
            Kind::Group(_) => read_all(&item.content(), put)?,
            Kind::Blank | Kind::Newline => {}
            _ if matches!(item.text(), "and" | ".") => {}
            _ => return refuse(no_square(item.text())),
        }
        rest.next();
    }
    Ok(())
}

fn no_square(text: &str) -> String {
    format!("{} is not a chess square such as b4, or a pair such as 4,1", quoted(text))
}
