//! A statement is a line, with the lines that it runs into while a bracket is open.

use crate::notation::number::whole_number;

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    /// One or more squares of a drawing, such as `Q` or `..Q.`.
    Cells,
    Word,
    /// A string with nothing in it.
    Blank,
    /// What ends a label: `:`, `=` or an arrow.
    Colon,
    /// A line of a box, or other marks that say nothing.
    Decoration,
    /// `\n` in a string.
    Newline,
    /// The opening bracket of a group.
    Group(Bracket),
    /// The closing bracket of a group.
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
    /// A string of several tokens. A string of one is just that token.
    Quote,
}

/// A token, as a range of its statement's text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// Its line, counted from the statement's first.
    pub line: u32,
    /// How many tokens it spans: one, or for a group all that it holds and both brackets.
    pub length: u32,
}

/// The text of one statement, and its tokens in order.
#[derive(Debug, Default)]
pub struct Statement {
    pub line: usize,
    pub(super) has_comment: bool,
    /// The start of the comment that ends its line.
    pub(super) comment: String,
    /// The text without comments, tags and colour codes.
    pub(super) text: String,
    pub(super) tokens: Vec<Token>,
}

impl Statement {
    pub fn span(&self) -> Span<'_> {
        Span { statement: self, from: 0, to: self.tokens.len() }
    }

    /// Where the gap before the token `at` starts.
    fn end_before(&self, at: usize) -> usize {
        at.checked_sub(1).map_or(0, |before| self.tokens[before].end as usize)
    }

    fn start_of(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(self.text.len(), |token| token.start as usize)
    }

    fn gap_before(&self, at: usize) -> &str {
        &self.text[self.end_before(at)..self.start_of(at)]
    }
}

/// Consecutive items. As an iterator, it is also a reader's place among them.
#[derive(Clone, Debug)]
pub struct Span<'a> {
    statement: &'a Statement,
    from: usize,
    to: usize,
}

impl<'a> Iterator for Span<'a> {
    type Item = Item<'a>;

    fn next(&mut self) -> Option<Item<'a>> {
        let item = self.first()?;
        self.from += item.token().length as usize;
        Some(item)
    }
}

impl<'a> Span<'a> {
    pub fn is_empty(&self) -> bool {
        self.from >= self.to
    }

    pub fn first(&self) -> Option<Item<'a>> {
        (!self.is_empty()).then_some(Item { statement: self.statement, at: self.from })
    }

    /// Takes the next item if it `is_wanted`.
    pub fn next_if(&mut self, is_wanted: impl FnOnce(&Item<'a>) -> bool) -> Option<Item<'a>> {
        self.first().filter(is_wanted).and_then(|_| self.next())
    }

    /// Takes the next item if it is of that `kind`.
    pub fn accept(&mut self, kind: Kind) -> Option<Item<'a>> {
        self.next_if(|item| item.kind() == kind)
    }

    /// Its items, if there are just so many.
    pub fn exactly<const N: usize>(&self) -> Option<[Item<'a>; N]> {
        let mut rest = self.clone();
        let mut items = [self.first()?; N];
        for item in &mut items {
            *item = rest.next()?;
        }
        rest.is_empty().then_some(items)
    }

    /// The part of this span before `rest`, which is a later part of it.
    pub fn up_to(&self, rest: &Self) -> Self {
        Self { to: rest.from, ..*self }
    }

    /// Takes the items up to the first place where `is_end` holds of the rest.
    pub fn take_until(&mut self, mut is_end: impl FnMut(&Self) -> bool) -> Self {
        let start = self.clone();
        while !self.is_empty() && !is_end(self) {
            self.next();
        }
        start.up_to(self)
    }

    /// Takes the items up to the first that `is_end`.
    pub fn take_before(&mut self, mut is_end: impl FnMut(&Item<'a>) -> bool) -> Self {
        self.take_until(|rest| rest.first().as_ref().is_some_and(&mut is_end))
    }

    /// Whether it starts with a number that is not the first of several, as in `52 (binary: 48)`.
    pub fn is_count(&self) -> bool {
        let mut rest = self.clone();
        rest.accept(Kind::Number).is_some() && rest.accept(Kind::Number).is_none()
    }

    pub fn has_group(&self) -> bool {
        self.clone().any(|item| item.is_group())
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.clone().any(|item| item.kind() == kind)
    }

    pub fn line(&self) -> usize {
        self.first().map_or(self.statement.line, |item| item.line())
    }

    /// The text from its first item to its last.
    pub fn text(&self) -> &'a str {
        let start = self.statement.start_of(self.from);
        let end = self.statement.end_before(self.to);
        self.statement.text.get(start..end).unwrap_or_default()
    }

    /// The text of its items, with the gaps on both sides.
    pub fn whole_text(&self) -> &'a str {
        &self.statement.text[self.statement.end_before(self.from)..self.statement.start_of(self.to)]
    }

    /// The start of the comment that ends its statement's line.
    pub fn comment(&self) -> &'a str {
        &self.statement.comment
    }

    /// The spaces, commas and bars after its last item.
    pub fn last_gap(&self) -> &'a str {
        self.statement.gap_before(self.to)
    }
}

/// A token, or a whole group.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    statement: &'a Statement,
    at: usize,
}

impl<'a> Item<'a> {
    fn token(&self) -> &'a Token {
        &self.statement.tokens[self.at]
    }

    pub fn kind(&self) -> Kind {
        self.token().kind
    }

    pub fn is_group(&self) -> bool {
        matches!(self.kind(), Kind::Group(_))
    }

    pub fn line(&self) -> usize {
        self.statement.line + self.token().line as usize
    }

    /// The token's text, which for a group is its opening bracket.
    #[inline]
    pub fn text(&self) -> &'a str {
        &self.statement.text[self.token().start as usize..self.token().end as usize]
    }

    /// The spaces, commas and bars before it.
    pub fn gap(&self) -> &'a str {
        self.statement.gap_before(self.at)
    }

    pub fn span(&self) -> Span<'a> {
        let to = self.at + self.token().length as usize;
        Span { statement: self.statement, from: self.at, to }
    }

    /// What a group holds, or else the token itself.
    pub fn content(&self) -> Span<'a> {
        let span = self.span();
        let brackets = usize::from(self.is_group());
        Span { from: span.from + brackets, to: span.to - brackets, ..span }
    }

    /// Whether this is a long list whose start was in the statement before.
    pub fn is_resumed(&self) -> bool {
        self.text().is_empty()
    }

    /// Whether this is a long list that goes on in the next statement.
    pub fn is_suspended(&self) -> bool {
        let closer = self.statement.tokens[self.span().to - 1];
        closer.start == closer.end
    }

    pub fn whole_number(&self) -> Option<i64> {
        if self.kind() == Kind::Number { whole_number("", self.text()).ok() } else { None }
    }
}
