//! Tells prose, such as a title or a solver's statistics, from words that may state a constraint.
//!
//! Each test gives the smallest board on which the words would matter, or None for prose.

use super::part::Purpose;
use crate::notation::chess::ChessSquare;
use crate::notation::fen::QUEENS;
use crate::notation::number::{as_size, is_missing, truth};
use crate::notation::tokens::{Bracket, Item, Kind, Span};
use crate::notation::vocabulary::{Field, Sense, sense};

/// How much the words around a shape may change what it means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wording {
    #[default]
    None,
    /// They only introduce a board: `Solution 3:`.
    Heading,
    /// They only place queens: `The queen is on`.
    Placing,
    Other,
}

fn senses<'a>(item: &Item<'a>) -> impl Iterator<Item = Sense> + use<'a> {
    let text = if item.kind() == Kind::Word { item.text() } else { "" };
    text.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty()).map(sense)
}

pub fn wording(item: &Item) -> Wording {
    let of = |sense| match sense {
        Sense::Heading | Sense::Title => Wording::Heading,
        Sense::Queen | Sense::Preposition | Sense::Filler => Wording::Placing,
        _ => Wording::Other,
    };
    senses(item).map(of).max().unwrap_or_default()
}

/// For words that turn any shape beside them into something else, or need none: `blocked: the rest`,
/// `unique = true`, `sum=4`, `No queen in a corner`.
pub fn rule(span: &Span) -> Option<u32> {
    let (mut has_ban, mut has_region, mut has_shape) = (false, false, false);
    // Each is a step towards "no queen on a diagonal" or "a queen in the corner".
    let (mut queen, mut is_placing, mut least_n) = (false, false, None);
    let mut rest = span.clone();
    while let Some(item) = rest.next() {
        let mut value = rest.clone();
        let is_label = value.accept(Kind::Colon).is_some();
        let word = value.first().map_or("", |it| it.content().text());
        let is_count = value.is_count();
        let has_value = is_label && !word.is_empty() && !is_count && !is_missing(word);
        let is_first = span.up_to(&rest).exactly::<1>().is_some();
        has_shape |= item.kind() == Kind::Group(Bracket::Square) && !item.content().is_empty();
        for sense in senses(&item) {
            match sense {
                Sense::Ban if has_value && is_first => return Some(0),
                Sense::Ban => has_ban = true,
                Sense::Unique if !word.is_empty() && !is_count && truth("", word).is_ok() => {
                    return Some(0);
                }
                Sense::Unique if rest.clone().take(2).any(|it| it.text() == "only") => {
                    return Some(0);
                }
                Sense::Unique if is_first && rest.is_empty() && item.text() == "unique" => {
                    return Some(0);
                }
                Sense::Family if is_label => {
                    let index = value.first().and_then(|it| it.whole_number());
                    least_n = least_n
                        .or(index.map(|it| (it.unsigned_abs() / 2).min(u32::MAX.into()) as u32));
                }
                Sense::Queen => queen = true,
                Sense::Preposition => is_placing = queen,
                Sense::Region | Sense::Line(_) => has_region = true,
                _ => {}
            }
            if sense == Sense::Region && is_placing {
                return (!is_rule_of_the_game(span)).then_some(0).or(least_n);
            }
        }
        if has_value
            && is_first
            && matches!(Field::named(item.text()), Some(Field::Diagonals | Field::Constraints))
        {
            return Some(0);
        }
    }
    (has_ban && (has_region || has_shape)).then_some(0).or(least_n)
}

/// As in "no two queens in the same row".
fn is_rule_of_the_game(span: &Span) -> bool {
    span.clone()
        .any(|it| ["same", "each", "every", "two", "per"].contains(&&*it.text().to_lowercase()))
}

/// Whether a word of `span` keeps queens off, so that no shape in it is a board.
pub fn has_ban(span: &Span) -> bool {
    span.clone().any(|item| senses(&item).any(|sense| sense == Sense::Ban))
}

pub fn is_about_queens(span: &Span) -> bool {
    span.clone()
        .any(|item| senses(&item).any(|it| matches!(it, Sense::Queen | Sense::Ban | Sense::Not)))
}

/// For a line in which no shape was found, but which has part of one: `b4/d5`, `queen 3 4`, `row 3`, or
/// `then . Q . .`.
pub fn fragment(span: &Span, purpose: Purpose) -> Option<u32> {
    let has = |wanted: fn(Sense) -> bool| span.clone().any(|it| senses(&it).any(wanted));
    let is_about_queens = is_about_queens(span);
    let number = |item: Option<Item>| item?.whole_number().map(as_size);
    let (mut least_n, mut cells, mut has_queen) = (None::<u32>, 0, false);
    let names_line = has(|it| matches!(it, Sense::Line(_))) && has(|it| it == Sense::Preposition);
    if purpose == Purpose::Problem && is_about_queens && names_line && !is_rule_of_the_game(span) {
        return Some(0);
    }
    let mut note = |n: Option<u32>| least_n = n.into_iter().chain(least_n).min();
    let mut rest = span.clone();
    while let Some(item) = rest.next() {
        let is_cells = item.kind() == Kind::Cells;
        cells = if is_cells { cells + item.text().chars().count() } else { 0 };
        has_queen = is_cells && (has_queen || item.text().contains(QUEENS));
        note((has_queen && cells > 3).then_some(0));
        let next = rest.clone().find(|it| it.kind() != Kind::Colon);
        match item.kind() {
            Kind::Number if is_about_queens => {
                note(number(Some(item)).zip(number(rest.first())).map(|(a, b)| a.max(b)))
            }
            Kind::Word
                if senses(&item).last().is_some_and(|it| matches!(it, Sense::Line(_)))
                    || item.text() == "diagonal" =>
            {
                let letter =
                    next.filter(|it| it.text().len() == 1 && it.kind() == Kind::Word).map(|_| 0);
                note(
                    number(next)
                        .or(letter)
                        .filter(|_| is_about_queens || purpose == Purpose::Problem),
                );
            }
            Kind::Word if sense(item.text()) == Sense::Region && purpose == Purpose::Problem => {
                note(number(rest.first()).filter(|_| !span.is_count()));
            }
            Kind::Word => note(within_word(item.text())),
            _ => {}
        }
    }
    least_n
}

/// For `b4/d5`, `r2c3` and `2-4-1-3`.
fn within_word(word: &str) -> Option<u32> {
    let parts = || word.split(|it: char| !it.is_ascii_alphanumeric());
    if word.bytes().all(|it| it == b'-' || it.is_ascii_digit()) {
        return (parts().count() > 3).then_some(0);
    }
    let square = |part: &str| {
        let numbered = part.strip_prefix(['r', 'R']).and_then(|it| it.split_once(['c', 'C']));
        let numbered = numbered
            .and_then(|(row, column)| Some(row.parse::<u32>().ok()?.max(column.parse().ok()?)));
        numbered.or(ChessSquare::parse(part).filter(|it| !it.is_capital()).map(|it| it.least_n()))
    };
    // One part that is no square makes it a name, such as `a1.txt`.
    parts().filter(|it| !it.is_empty()).map(square).min().flatten()
}
