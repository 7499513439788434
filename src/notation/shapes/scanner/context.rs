//! What the scanner knows of the words and brackets around the place that it has reached.

use crate::notation::shapes::list;
use crate::notation::shapes::wording::{self, Wording};
use crate::notation::tokens::{Bracket, Kind, Span};

/// What stands before a span, or around it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub wording: Wording,
    /// Whether any word stands after the last colon.
    pub is_in_sentence: bool,
    /// The list that the span is directly within.
    pub bracket: Option<Bracket>,
}

impl Context {
    /// Takes the word or the numbers that start `rest`, which are no shape.
    pub fn pass<'a>(&mut self, rest: &mut Span<'a>) -> Span<'a> {
        let numbers = rest.take_before(|it| !list::is_entry(it));
        let Some(item) = rest.next_if(|_| numbers.is_empty()) else {
            let ends_label = rest.first().is_some_and(|it| it.kind() == Kind::Colon);
            self.wording =
                self.wording.max(if ends_label { Wording::Heading } else { Wording::Placing });
            return numbers;
        };
        if self.wording != Wording::Other {
            self.wording = self.wording.max(wording::wording(&item));
        }
        self.is_in_sentence =
            item.kind() == Kind::Word || (self.is_in_sentence && item.kind() != Kind::Colon);
        item.span()
    }
}
