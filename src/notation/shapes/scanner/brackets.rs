//! The scanner's way into brackets: strings, lists and objects.

use super::context::Context;
use super::{Scanner, Sink};
use crate::notation::conventions::is_visible;
use crate::notation::located::Located;
use crate::notation::number::digit;
use crate::notation::place::Numbering;
use crate::notation::shapes::object::{self, Member};
use crate::notation::shapes::part::{Doubt, Form, List, Part, Purpose, Setting};
use crate::notation::shapes::wording::Wording;
use crate::notation::shapes::{list, row, squares};
use crate::notation::tokens::{Bracket, Item, Kind, Span};

impl Scanner {
    /// Reads a string, a list or an object. It `is_alone` if it is all of its line but a label.
    pub(super) fn group(
        &mut self,
        group: Item,
        is_alone: bool,
        context: Context,
        sink: &mut Sink,
    ) -> bool {
        let Kind::Group(bracket) = group.kind() else { return false };
        let content = group.content();
        let line = group.line();
        let is_found = match bracket {
            Bracket::Quote if !content.has(Kind::Newline) => {
                return self.line(&content, Context { bracket: None, ..context }, sink);
            }
            Bracket::Quote => self.lines(&content, Context { bracket: None, ..context }, sink),
            Bracket::Curly if content.has(Kind::Colon) => self.object(content.clone(), sink),
            _ if group.is_resumed() && content.is_empty() => true,
            _ => {
                let is_listed = context.bracket == Some(Bracket::Square);
                let is_board = bracket == Bracket::Square
                    && context.wording <= Wording::Heading
                    && (is_alone || is_listed);
                // `[]` and `[0]` are the boards of n = 0 and n = 1.
                if is_board
                    && (content.is_empty()
                        || content.exactly::<1>().is_some() && content.is_count())
                {
                    let setting = if is_listed { Setting::Bracketed } else { Setting::Worded };
                    let list =
                        List { numbering: Numbering::Unstated, ..list::of(&content, setting) };
                    sink(line, Part::List(list));
                    return true;
                }
                let mut rest = content.clone();
                let mut parts = 0;
                let mut is_found = false;
                while let Some(part) = take_part(&mut rest) {
                    is_found |= self.items(&part, bracket, context, sink);
                    parts += 1;
                }
                if parts == 1 && !holds_parts(&content) {
                    return is_found;
                }
                is_found
            }
        };
        if is_found && !group.is_suspended() {
            sink(content.line(), Part::End);
        }
        is_found
    }

    /// Reads what a list holds.
    fn items(
        &mut self,
        content: &Span,
        bracket: Bracket,
        context: Context,
        sink: &mut Sink,
    ) -> bool {
        let line = content.line();
        let tiny =
            content.exactly().filter(|_| self.purpose == Purpose::Problem).and_then(tiny_matrix);
        if let Some(rows) = tiny.or_else(|| row::several(content, true, &self.symbols)) {
            self.rows(&rows, sink);
            return true;
        }
        let row = row::read(content, true, &self.symbols, &mut self.cells);
        if let Some(mut row) = row.filter(|it| {
            it.doubt != Some(Doubt::Numbers)
                && (bracket == Bracket::Square || (it.width > 2 && it.form != Form::Packed))
        }) {
            if row.doubt != Some(Doubt::Foreign) && row.width > 1 && row.form != Form::Packed {
                row.doubt = None;
            }
            let is_sure = row.doubt.is_none();
            sink(line, Part::Row(row));
            if is_sure {
                return true;
            }
        }
        if let Some(places) = squares::joined_pairs(content) {
            return self.places(content, places, context, sink);
        }
        if list::fills(content, bracket) {
            return self.list(line, list::of(content, Setting::Bracketed), context, sink);
        }
        self.line(content, Context { bracket: Some(bracket), ..context }, sink)
    }

    /// Reads the `members` of an object.
    fn object(&mut self, members: Span, sink: &mut Sink) -> bool {
        // The API may give a board both ways.
        let has_columns = members.clone().any(|it| it.text() == "columns");
        let mut rest = members;
        let mut is_found = false;
        while let Some(first) = rest.first() {
            if let Some(variable) = list::take_variable(&mut rest, true) {
                sink(first.line(), Part::Variable(variable));
                is_found = true;
                continue;
            }
            rest.next();
            let value = rest.accept(Kind::Colon).and_then(|_| rest.next());
            let (key, value) = value.map_or(("", first), |value| (first.content().text(), value));
            match object::member(key, value) {
                _ if has_columns && key == "rows" => {}
                Member::Skipped => {}
                Member::Part(part) => {
                    sink(value.line(), part);
                    is_found = true;
                }
                Member::Text(wording) => {
                    self.passed += &format!(" {key}");
                    is_found |=
                        self.line(&value.span(), Context { wording, ..Context::default() }, sink)
                }
            }
        }
        is_found
    }
}

/// The rows of `[[0, 1], [0, 0]]`, which are no pairs in a problem.
fn tiny_matrix<'a>(rows: [Item<'a>; 2]) -> Option<Vec<Located<&'a str>>> {
    let is_row = |row: &Item| {
        let pair =
            squares::pair(&row.content()).filter(|_| row.kind() == Kind::Group(Bracket::Square));
        pair.is_some_and(|it| it.iter().all(|it| (0..=1).contains(it)))
            && !row.content().text().contains('.')
    };
    let located = |row: Item<'a>| Located::new(row.line(), row.content().text());
    rows.iter().all(is_row).then(|| Vec::from(rows.map(located)))
}

/// Takes all of a list, or one of the rows that MATLAB and MiniZinc part with semicolons and bars.
fn take_part<'a>(rest: &mut Span<'a>) -> Option<Span<'a>> {
    let first = rest.next()?;
    // In `[0; 1; 0]` they part the cells of one row.
    let may_end = !first.is_group() && rest.next().is_some_and(|it| !it.gap().contains([';', '|']));
    rest.take_before(|it| may_end && it.gap().contains([';', '|']));
    Some(first.span().up_to(rest))
}

/// Whether a list is more than one row, so that its end is that of a board.
fn holds_parts(content: &Span) -> bool {
    let is_long =
        |text: &str| digit(text).is_none() && text.chars().filter(|&it| is_visible(it)).count() > 1;
    content.has_group() || content.clone().filter(|it| is_long(it.text())).nth(1).is_some()
}
