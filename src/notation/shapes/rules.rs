//! Constraints in words, which name no square for the guard to find: `blocked: the rest`,
//! `unique = true`, `sum=4`, `No queen in a corner`. They are never read, only refused.

use super::part::Purpose;
use super::wording::senses;
use crate::notation::chess::ChessSquare;
use crate::notation::number::{as_size, is_missing, truth};
use crate::notation::tokens::{Bracket, Kind, Span};
use crate::notation::vocabulary::{Field, Sense};

/// The smallest board on which `span` states such a constraint.
pub fn least_n(span: &Span, purpose: Purpose) -> Option<u32> {
    let about_a_line = (purpose == Purpose::Problem).then(|| names_a_line(span)).flatten();
    let about_a_region = names_a_region(span, purpose).then_some(0);
    [name_with_value(span), about_a_region, about_a_line].into_iter().flatten().min()
}

/// The smallest board on which `span` gives one of our names a value, as `unique = true` does.
fn name_with_value(span: &Span) -> Option<u32> {
    let mut rest = span.clone();
    let mut least_n = None;
    while let Some(item) = rest.next() {
        let mut value = rest.clone();
        let is_label = value.accept(Kind::Colon).is_some();
        let word = value.first().map_or("", |it| it.content().text());
        let is_word = !word.is_empty() && !value.is_count();
        let is_first = span.up_to(&rest).exactly::<1>().is_some();
        let has = |wanted| senses(&item).any(|sense| sense == wanted);
        let is_constraint = is_label && is_word && is_first && !is_missing(word) && {
            has(Sense::Ban)
                || matches!(Field::named(item.text()), Some(Field::Diagonals | Field::Constraints))
        };
        let is_unique = has(Sense::Unique)
            && (is_word && truth("", word).is_ok()
                || rest.clone().take(2).any(|it| it.text() == "only")
                || is_first && rest.is_empty() && item.text() == "unique");
        if is_constraint || is_unique {
            return Some(0);
        }
        if is_label && has(Sense::Family) {
            let index = value.first().and_then(|it| it.whole_number());
            least_n = least_n.or(index.map(|index| as_size(index.saturating_abs() / 2)));
        }
    }
    least_n
}

/// Whether `span` places or bans queens in a part of the board. `A queen in the corner` and
/// `the diagonals are blocked` do, but `no two queens in the same row` does not.
fn names_a_region(span: &Span, purpose: Purpose) -> bool {
    let mut has_ban = false;
    let mut has_region = false;
    let mut has_queen = false;
    let mut is_placing = false;
    let mut is_placed = false;
    let is_problem = purpose == Purpose::Problem;
    for item in span.clone() {
        has_region |= item.kind() == Kind::Group(Bracket::Square) && !item.content().is_empty();
        // Such a square is a slip if it is just off the board.
        is_placed |= is_problem
            && is_placing
            && ChessSquare::parse(item.text()).is_some_and(|it| it.least_n() <= 26);
        for sense in senses(&item) {
            has_ban |= sense == Sense::Ban;
            has_queen |= sense == Sense::Queen || is_problem && sense == Sense::Not;
            is_placing |= has_queen && sense == Sense::Preposition;
            has_region |= matches!(sense, Sense::Region | Sense::Line(_));
            is_placed |= is_placing
                && (sense == Sense::Region || is_problem && matches!(sense, Sense::Line(_)));
        }
    }
    let is_rule_of_the_game = || {
        let words = ["same", "each", "every", "two", "per"];
        span.clone().any(|item| words.iter().any(|word| item.text().eq_ignore_ascii_case(word)))
    };
    has_ban && has_region || is_placed && !is_rule_of_the_game()
}

/// The smallest board that has a line that `span` names, as in `row 3`, `column b` and
/// `diagonal 4`.
fn names_a_line(span: &Span) -> Option<u32> {
    let mut rest = span.clone();
    let mut least_n = None;
    while let Some(item) = rest.next() {
        let is_line = senses(&item).last().is_some_and(|it| matches!(it, Sense::Line(_)));
        let next = rest.clone().find(|it| it.kind() != Kind::Colon);
        if let Some(next) = next.filter(|_| is_line || item.text() == "diagonal") {
            let letter = (next.kind() == Kind::Word && next.text().len() == 1).then_some(0);
            least_n = next.whole_number().map(as_size).or(letter).into_iter().chain(least_n).min();
        }
    }
    least_n
}
