//! Lines that name their values: labels (`blocked: a1`), CSPLib's parameters (`letting n = 8`) and
//! MiniZinc data (`n = 8;`).

use super::fields;
use super::parts::{MarkedPlace, Parts};
use crate::notation::conventions::{Conventions, Mark};
use crate::notation::error::{OnLine, ParseError, quoted};
use crate::notation::located::Located;
use crate::notation::number::whole_number;
use crate::notation::place::{Numbering, Place};
use crate::notation::shapes::squares;
use crate::notation::tokens::{Kind, Span};
use crate::notation::vocabulary::{Field, plain};

/// The names of CSPLib's parameters and MiniZinc's data, as a message lists them.
const NAMES: &str = "n, blocks, init, blocked, queens, numdiags, diags";

/// A name and its value.
pub struct Assignment<'a> {
    name: &'a str,
    pub line: usize,
    /// Whether it starts with `letting`, as in CSPLib's language Essence.
    is_essence: bool,
    /// Whether it is written as in a program, and so cannot be a title.
    is_code: bool,
    pub value: Span<'a>,
}

/// The start of an assignment.
struct Name<'a> {
    text: &'a str,
    is_essence: bool,
}

/// Takes `[letting] NAME =`, where the name may be two words.
fn take_name<'a>(rest: &mut Span<'a>) -> Option<Name<'a>> {
    let mut ahead = rest.clone();
    let is_essence = ahead.next_if(|it| it.text().eq_ignore_ascii_case("letting")).is_some();
    let start = ahead.clone();
    ahead.next_if(|it| matches!(it.kind(), Kind::Word | Kind::Cells))?;
    let mut longer = ahead.clone();
    if longer.accept(Kind::Word).is_some() && Field::named(start.up_to(&longer).text()).is_some() {
        ahead = longer;
    }
    let text = start.up_to(&ahead).text();
    ahead.next_if(|it| it.kind() == Kind::Colon || (is_essence && it.text() == "be"))?;
    *rest = ahead;
    Some(Name { text, is_essence })
}

fn is_known(name: &str) -> bool {
    Field::named(name).is_some() || NAMES.split(", ").any(|known| name.eq_ignore_ascii_case(known))
}

/// The assignments that are all of `span`.
pub fn split<'a>(span: &Span<'a>) -> Option<Vec<Assignment<'a>>> {
    let mut rest = span.clone();
    let mut all = Vec::new();
    rest.next_if(|bullet| matches!(bullet.text(), "-" | "*"));
    while let Some(first) = rest.first() {
        let Name { text: name, is_essence } = take_name(&mut rest)?;
        rest.next_if(|emphasis| emphasis.text() == "**");
        let is_next = |rest: &Span| {
            let is_apart = rest.first().is_some_and(|it| it.gap().contains(';'));
            take_name(&mut rest.clone()).is_some_and(|next| {
                next.is_essence
                    || is_known(next.text)
                    || (is_apart && !["sum", "difference"].contains(&next.text))
            })
        };
        let value = rest.take_until(is_next);
        let is_code = is_essence || value.last_gap().contains(';');
        all.push(Assignment { name, line: first.line(), is_essence, is_code, value });
    }
    (!all.is_empty()).then_some(all)
}

impl Assignment<'_> {
    pub fn field(&self) -> Option<Field> {
        Field::named(self.name)
    }

    /// Whether it states part of a problem. `Queens: 8` and `Constraints: 84` are statistics, and
    /// `Board:` starts a drawing.
    pub fn is_constraint(&self) -> bool {
        let is_count = self.value.is_count();
        let is_statistic = is_count && self.name.starts_with(char::is_uppercase);
        let has_digits = self.value.text().contains(|it: char| it.is_ascii_digit());
        match self.field() {
            Some(Field::Board) => false,
            _ if self.is_code => true,
            Some(Field::Size) => {
                self.value.first().is_some_and(|it| it.kind() == Kind::Number)
                    && self.value.clone().nth(1).is_none()
            }
            Some(Field::Unique) => !is_statistic || matches!(self.value.text(), "0" | "1"),
            Some(Field::Squares(Mark::Queen)) => self.value.is_empty() || (has_digits && !is_count),
            Some(Field::Coordinate(..)) => true,
            Some(_) => !is_statistic,
            None => is_known(self.name),
        }
    }

    /// The refusal of its name.
    pub fn unknown(&self) -> ParseError {
        ParseError::at(self.line, format!("{} is none of {NAMES}", quoted(self.name)))
    }

    /// Adds what it states to `parts`.
    pub fn apply(&self, parts: &mut Parts, conventions: &Conventions) -> Result<(), ParseError> {
        let name = plain(self.name);
        let line = self.line;
        // The mark of the squares that it lists. It is None for CSPLib's diagonals.
        let mark = match (name.as_str(), self.field()) {
            ("numdiags", _) => {
                let count = whole_number("numdiags", self.value.text()).on_line(line)?;
                parts.diagonal_count = Some(Located::new(line, count));
                return Ok(());
            }
            ("diags", _) => None,
            ("init", _) => Some(Mark::Queen),
            (_, Some(Field::Squares(mark))) if self.value.has_group() => Some(mark),
            (_, Some(field)) => {
                return fields::apply(parts, self.name, field, &self.value, false, conventions);
            }
            (_, None) => return Err(self.unknown()),
        };
        let text = self.value.text();
        let is_minizinc = text.starts_with("[|") || text.starts_with("array2d");
        let numbering = match name.as_str() {
            "blocks" if self.is_essence => Numbering::Format(1),
            "init" if self.is_essence => Numbering::Format(0),
            // CSPLib counts `init` from 0, against MiniZinc's custom.
            _ if is_minizinc && name != "init" => Numbering::Custom(1),
            _ => Numbering::Unstated,
        };
        if numbering == Numbering::Custom(1) && mark.is_some() && conventions.base.is_none() {
            let note = "rows and columns count from 1, as is usual in MiniZinc; see --base";
            parts.notes.push(note.into());
        }
        let mut has_names = false;
        self.read_places(&mut |line, place| match (mark, place) {
            (Some(mark), _) => {
                parts.places.push(MarkedPlace { line, mark, place: place.or_numbered(numbering) })
            }
            (None, Place::Pair(pair, _)) => parts.numbered_diagonals.push(Located::new(line, pair)),
            (None, Place::Named(_)) => has_names = true,
        })?;
        if has_names {
            Err(ParseError::at(line, "each item of diags must be a pair, such as [1, 0]"))
        } else {
            Ok(())
        }
    }

    /// Gives `put` each square of its value, which is a list of squares or MiniZinc's `array2d`.
    fn read_places(&self, put: &mut dyn FnMut(usize, Place)) -> Result<(), ParseError> {
        let Some([_, arguments]) =
            self.value.exactly().filter(|[name, _]| name.text() == "array2d")
        else {
            return squares::read_all(&self.value, put);
        };
        let refusal =
            || ParseError::at(self.line, "expected array2d(1..K, 1..2, [...]), with K pairs");
        let [_, width, list] = arguments.content().exactly().ok_or_else(refusal)?;
        if !matches!(width.text(), "1..2" | "0..1") {
            return Err(refusal());
        }
        let mut numbers = list.content();
        while let Some(row) = numbers.next() {
            let pair = row.whole_number().zip(numbers.next().and_then(|it| it.whole_number()));
            put(row.line(), Place::Pair(pair.ok_or_else(refusal)?.into(), Numbering::Unstated));
        }
        Ok(())
    }
}
