//! What the words around a shape say of it.

use crate::notation::fen::QUEENS;
use crate::notation::tokens::{Item, Kind, Span};
use crate::notation::vocabulary::{Sense, sense};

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

/// The sense of each word in `item`, which may have several, as `blocked_squares` does.
pub fn senses<'a>(item: &Item<'a>) -> impl Iterator<Item = Sense> + use<'a> {
    let text = if item.kind() == Kind::Word { item.text() } else { "" };
    text.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty()).map(sense)
}

/// The wording of `item`, which is the strongest of its words.
pub fn wording(item: &Item) -> Wording {
    let of = |sense| match sense {
        Sense::Heading => Wording::Heading,
        Sense::Queen | Sense::Preposition | Sense::Filler => Wording::Placing,
        _ => Wording::Other,
    };
    senses(item).map(of).max().unwrap_or_default()
}

/// Whether `item` is a mark that could keep a queen off the square beside it, as in `X b4` or
/// `⛔ b4`. A bullet, a full stop and a queen cannot.
pub fn may_forbid(item: &Item) -> bool {
    let is_neutral = |symbol| "-*•.+".contains(symbol) || QUEENS.contains(&symbol);
    matches!(item.kind(), Kind::Word | Kind::Cells | Kind::Decoration)
        && !item.text().chars().all(is_neutral)
}

/// Whether a word of `span` keeps queens off, so that no shape in it is a board.
pub fn has_ban(span: &Span) -> bool {
    span.clone().any(|item| senses(&item).any(|sense| sense == Sense::Ban))
}
