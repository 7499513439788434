//! What the key of a JSON member says about its value, in a file of boards.

use super::list;
use super::part::Part;
use super::wording::Wording;
use crate::notation::guard::Unread;
use crate::notation::number::is_missing;
use crate::notation::tokens::{Bracket, Item, Kind};
use crate::notation::vocabulary::{Field, Sense, is_own_name, sense};

/// What is to be done with a member of an object.
pub enum Member {
    /// It states no board and no constraint.
    Skipped,
    /// Its key alone says what it is.
    Part(Part<'static>),
    /// It is to be read like a line, after a label of this kind.
    Text(Wording),
}

/// Decides about the member that has this `key` and `value`.
pub fn member(key: &str, value: Item) -> Member {
    let content = value.content();
    let is_columns =
        key == "columns" && value.kind() == Kind::Group(Bracket::Square) && !content.has_group();
    let is_empty = content.is_empty() || value.kind() == Kind::Blank || is_missing(value.text());
    let constraint =
        || Member::Part(Part::Unread(Unread { rule_from_n: Some(0), ..Unread::line(key) }.into()));
    match (Field::named(key), value.whole_number()) {
        _ if is_columns => Member::Part(Part::List(list::of_api(&content))),
        (Some(Field::Size), Some(n)) => Member::Part(Part::Size([n, n])),
        (_, Some(_)) => Member::Skipped,
        _ if is_own_name(key) && sense(key) != Sense::Heading
            || (is_empty && !matches!(key, "board" | "solution")) =>
        {
            Member::Skipped
        }
        (Some(Field::Unique), _) if value.text().eq_ignore_ascii_case("false") => Member::Skipped,
        (Some(Field::Unique | Field::Diagonals | Field::Constraints), _) => constraint(),
        _ if key.split('_').any(|word| sense(word) == Sense::Ban) => constraint(),
        _ => Member::Text(match sense(key) {
            Sense::Heading => Wording::Heading,
            Sense::Queen => Wording::Placing,
            _ => Wording::Other,
        }),
    }
}
