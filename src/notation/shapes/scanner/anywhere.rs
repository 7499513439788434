//! The scanner's search for the shapes that may stand anywhere in a line: variables, squares, lists
//! and FEN.

use super::context::Context;
use super::{SQUARES_OF_A_BOARD, Scanner, Sink};
use crate::notation::error::quoted;
use crate::notation::fen;
use crate::notation::located::Located;
use crate::notation::place::{Numbering, Place};
use crate::notation::shapes::part::{List, Part, Purpose, Setting};
use crate::notation::shapes::wording::{self, Wording};
use crate::notation::shapes::{list, row, squares};
use crate::notation::tokens::{Bracket, Item, Kind, Span};

impl Scanner {
    /// Reads the shapes that may stand anywhere in a line.
    pub(super) fn scan(&mut self, span: &Span, mut context: Context, sink: &mut Sink) -> bool {
        let mut rest = span.clone();
        let mut places = Vec::new();
        let mut is_found = false;
        // Whether the next item starts the span, or follows a label.
        let mut is_first = true;
        // Whether a mark such as `!` or `X` may keep queens off the squares.
        let mut is_marked = false;
        while let Some(item) = rest.first() {
            let line = item.line();
            let was_first = std::mem::replace(&mut is_first, item.kind() == Kind::Colon);
            if let Some(variable) = list::take_variable(&mut rest, false) {
                sink(line, Part::Variable(variable));
            } else if let Some(place) = squares::take(&mut rest) {
                // The name of a fact is a word like any other.
                if matches!(place, Place::Pair(_, Numbering::Custom(1))) {
                    context.wording =
                        context.wording.max(wording::wording(&item)).max(Wording::Placing);
                }
                is_marked |= item.gap().contains(['!', '~']);
                places.push(place);
                continue;
            } else if let Some(numbers) = list::take_numbers(&mut rest, was_first) {
                let is_alone =
                    context.bracket.is_none() && numbers.text().len() == span.text().len();
                let is_indented = !item.gap().is_empty();
                let setting =
                    if is_alone { Setting::Alone { is_indented } } else { Setting::Worded };
                if !self.list(line, list::of(&numbers, setting), context, sink) {
                    continue;
                }
            } else if self.is_position(item, was_first, context) {
                sink(line, Part::Fen(item.text()));
                skip_position(&mut rest);
            } else if let Some(rows) =
                self.size.and_then(|n| row::take_among_words(&mut rest, n, was_first))
            {
                let rows = Vec::from_iter(rows.iter().map(|row| Located::new(line, row.as_str())));
                self.rows(&rows, sink);
            } else if item.kind() == Kind::Cells
                && context.bracket == Some(Bracket::Square)
                && item.text().len() > 3
            {
                self.rows(&[Located::new(line, item.text())], sink);
                rest.next();
            } else if item.is_group() {
                rest.next();
                let is_alone = was_first && rest.clone().all(|it| it.text() == ".");
                is_found |= self.group(item, is_alone, context, sink);
                continue;
            } else {
                if self.purpose == Purpose::Answer
                    && !places.is_empty()
                    && wording::wording(&item) == Wording::Other
                {
                    sink(span.line(), Part::Squares(std::mem::take(&mut places)));
                }
                let passed = context.pass(&mut rest);
                self.pass_over(&passed);
                is_marked |= self.purpose == Purpose::Problem && wording::may_forbid(&item);
                // In a list of boards, a value that is no list is a broken one.
                let is_among_lists =
                    span.first().into_iter().chain(rest.first()).any(|it| it.is_group());
                if list::is_entry(&item)
                    && context.bracket == Some(Bracket::Square)
                    && is_among_lists
                {
                    let broken = List::broken(0, format!("it is {}", quoted(passed.text())));
                    self.list(line, broken, context, sink);
                }
                continue;
            }
            is_found = true;
        }
        if is_marked && self.purpose == Purpose::Problem && context.wording == Wording::None {
            context.wording = Wording::Other;
        }
        is_found | self.places(span, places, context, sink)
    }

    /// Whether `item` is a position in FEN.
    fn is_position(&self, item: Item, is_first: bool, context: Context) -> bool {
        let text = item.text();
        if item.kind() != Kind::Word || !fen::is_fen(text) {
            return false;
        }
        // A date or a fraction is none, though `2/2` alone is an empty board.
        let is_meant = text.contains(fen::QUEENS)
            || (self.purpose == Purpose::Problem
                && is_first
                && context.wording <= Wording::Heading
                && context.bracket.is_none());
        fen::size(text) > 3 || (is_meant && fen::queens(text).is_ok())
    }

    /// Hands on a list. In a problem, a list within a sentence is left to the guard instead.
    pub(super) fn list(
        &mut self,
        line: usize,
        mut list: List,
        context: Context,
        sink: &mut Sink,
    ) -> bool {
        if context.wording != Wording::None && self.purpose != Purpose::Answer {
            let is_doubtful = context.is_in_sentence && context.wording > Wording::Heading;
            if self.purpose == Purpose::Problem
                && (is_doubtful || list.least_n() as usize > list.length)
            {
                self.passed += &format!(" {}", list.text());
                return false;
            }
            list.setting = Setting::Worded;
            list.label = hash_of_letters(&self.passed);
        }
        sink(line, Part::List(list));
        true
    }

    /// Hands on squares as queens, unless the words around them may say otherwise.
    pub(super) fn places(
        &mut self,
        span: &Span,
        places: Vec<Place>,
        context: Context,
        sink: &mut Sink,
    ) -> bool {
        if places.is_empty() {
            return false;
        }
        let is_board = places.len() >= SQUARES_OF_A_BOARD;
        let are_queens = match (self.purpose, context.wording) {
            (_, Wording::None) | (Purpose::Answer, _) => true,
            (Purpose::Problem, wording) => is_board && wording == Wording::Heading,
            (Purpose::Check, wording) => is_board || wording == Wording::Placing,
        };
        if are_queens {
            sink(span.line(), Part::Squares(places));
        } else {
            places.iter().for_each(|place| self.passed += &format!(" {place}"));
        }
        are_queens
    }
}

/// A hash of the letters that start `label`, which leaves out its numbers.
fn hash_of_letters(label: &str) -> u64 {
    let letters = label.bytes().take(64).filter(|it| !it.is_ascii() || it.is_ascii_alphabetic());
    letters.fold(0, |hash: u64, letter| hash.rotate_left(7) ^ u64::from(letter))
}

/// Takes a FEN position, with whose move it is and what else a chess program adds.
fn skip_position(rest: &mut Span) {
    rest.next();
    if rest.next_if(|it| matches!(it.text(), "w" | "b")).is_some() {
        rest.take_before(|it| !it.text().chars().all(|it| "-KQkq".contains(it)));
        // The two counts of moves come last.
        rest.accept(Kind::Number);
        rest.accept(Kind::Number);
    }
}
