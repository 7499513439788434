//! Walks a statement, and offers each part of it to the readers of the shapes.
//!
//! This file takes a line at a time, and tries the shapes that fill one. `anywhere` finds those
//! that stand among words, and `brackets` goes into strings, lists and objects.

mod anywhere;
mod brackets;
mod context;

use self::context::Context;
use super::part::{Doubt, Form, Part, Purpose, Row};
use super::wording::{self, Wording};
use super::{list, row, rules, size, squares};
use crate::notation::conventions::{Symbols, is_visible};
use crate::notation::guard::{Extent, Traces, Unread};
use crate::notation::located::Located;
use crate::notation::tokens::{Item, Kind, Span};

/// So many squares are a board, whatever words stand around them.
const SQUARES_OF_A_BOARD: usize = 4;

/// Takes each part, with its line.
type Sink<'a> = dyn FnMut(usize, Part) + 'a;

/// Finds the parts of one statement after another.
pub struct Scanner {
    purpose: Purpose,
    symbols: Symbols,
    /// The buffer that each row's symbols are read into.
    cells: String,
    /// What the readers have passed over in the present line.
    passed: String,
    /// The smallest board on which the words of the present line state a constraint.
    rule_from_n: Option<u32>,
    /// The size of the board. If it is known, rows are also found among words.
    pub size: Option<usize>,
}

/// Each method that reads returns whether it found a shape.
impl Scanner {
    pub fn new(purpose: Purpose, symbols: &Symbols) -> Self {
        Self {
            purpose,
            symbols: symbols.clone(),
            cells: String::new(),
            passed: String::new(),
            rule_from_n: None,
            size: None,
        }
    }

    /// Gives each part of the statement `span` to `sink`.
    pub fn read(&mut self, span: &Span, sink: &mut Sink) -> bool {
        // Nearly all lines of a long file are as `solve` writes them, and need no search.
        let part = if let Some(row) = row::plain(span, &self.symbols) {
            Part::Row(row)
        } else if let Some(list) = list::plain(span).filter(|_| self.symbols.are_usual()) {
            Part::List(list)
        } else {
            return self.whole_lines(span, sink);
        };
        sink(span.line(), part);
        true
    }

    /// Reads each line of a statement, and hands on what no reader has taken of it.
    fn whole_lines(&mut self, span: &Span, sink: &mut Sink) -> bool {
        let mut rest = span.clone();
        let mut has_shape = false;
        loop {
            let line = rest.take_before(|it| it.kind() == Kind::Newline);
            self.passed.clear();
            self.rule_from_n = None;
            // What follows a lone number may be more numbers, with the comment's mark between them.
            let is_cut_short = self.purpose == Purpose::Check
                && line.is_count()
                && !line.comment().is_empty()
                && line.exactly::<1>().is_some();
            let is_found = !is_cut_short && self.line(&line, Context::default(), sink);
            if let Some(unread) = self.unread(&line, is_found) {
                sink(line.line(), Part::Unread(unread.into()));
            }
            has_shape |= is_found;
            if rest.next().is_none() {
                return has_shape;
            }
        }
    }

    /// What the guard must see of `line`. That is nothing if the line is empty or a mere rule, or
    /// if all that is left of it is a label that could hold no square.
    fn unread(&self, line: &Span, is_found: bool) -> Option<Unread> {
        let rule_from_n = self.rule_from_n;
        if self.purpose == Purpose::Answer || line.is_empty() {
            return None;
        }
        if is_found {
            // Most lines of a long file end here. A short label with one number cannot hold a
            // board.
            let short = if self.purpose == Purpose::Check { 20 } else { 2 };
            let mut numbers =
                self.passed.split(|it: char| !it.is_numeric()).filter(|it| !it.is_empty());
            let is_short = self.passed.len() < short && numbers.nth(1).is_none();
            let may_matter =
                rule_from_n.is_some() || !is_short && Traces::of(&self.passed).least_n().is_some();
            return may_matter.then(|| Unread {
                excerpt: Unread::line(line.whole_text()).excerpt,
                extent: Extent::RestOfLine,
                rule_from_n,
                ..Unread::line(&self.passed)
            });
        }
        // A comment's mark may have parted two numbers, but it is no square.
        let comment = line.comment().trim_start_matches(['%', '#', '$', '/']);
        let mut unread = Unread::line(&[line.whole_text(), comment].join(" "));
        unread.rule_from_n = rule_from_n;
        (line.text().contains(char::is_alphanumeric) || unread.least_n().is_some())
            .then_some(unread)
    }

    /// Notes that no reader takes `span`.
    fn pass_over(&mut self, span: &Span) {
        if let Some(first) = span.first().filter(|_| self.purpose != Purpose::Answer) {
            // Without the gap, two numbers that a bracket parts would be one.
            self.passed.push_str(if first.gap().is_empty() { " " } else { first.gap() });
            self.passed.push_str(span.text());
        }
    }

    /// Reads a string of several lines.
    fn lines(&mut self, span: &Span, context: Context, sink: &mut Sink) -> bool {
        let mut rest = span.clone();
        let mut is_found = false;
        loop {
            let line = rest.take_before(|it| it.kind() == Kind::Newline);
            if self.line(&line, context, sink) {
                is_found = true;
            } else if self.purpose == Purpose::Problem && line.has(Kind::Word) {
                let unread = Unread { extent: Extent::InString, ..Unread::line(line.text()) };
                sink(line.line(), Part::Unread(unread.into()));
            }
            if rest.next().is_none() {
                return is_found;
            }
        }
    }

    /// Reads a line, or what a bracket holds.
    fn line(&mut self, span: &Span, context: Context, sink: &mut Sink) -> bool {
        if self.purpose == Purpose::Answer || !span.has(Kind::Word) {
            return self.shapes(span, context, sink);
        }
        // In `Row 1: . Q . .` the words are a label.
        let row = row::read(&after_last_colon(span), false, &self.symbols, &mut self.cells);
        let is_row = row.is_some_and(|row| row.doubt.is_none() && row.width > 2);
        let rule = if is_row { None } else { rules::least_n(span, self.purpose) };
        if rule.is_none() && !wording::has_ban(span) {
            return self.shapes(span, context, sink);
        }
        // Beside such words, a shape is no board.
        self.rule_from_n = rule.into_iter().chain(self.rule_from_n).min();
        self.pass_over(span);
        false
    }

    /// Tries the shapes that take all of a line but its label, and then those that may stand
    /// anywhere.
    fn shapes(&mut self, span: &Span, context: Context, sink: &mut Sink) -> bool {
        if context.bracket.is_some() {
            return self.scan(span, context, sink);
        }
        let body = after_last_colon(span);
        let line = span.line();
        let label = span.up_to(&body);
        let is_bare = label.is_empty() && context.wording == Wording::None;
        let body = list::without_index(&body);
        let is_labelled = !span.up_to(&body).is_empty();
        let drawing = self.drawing(&body, is_labelled, sink);
        if drawing == Drawing::Sure {
            if !label.is_empty() {
                self.scan(&label, context, sink);
            }
            return true;
        }
        // An answer's rows are also looked for among words, which would find this one again.
        if drawing == Drawing::Doubtful && self.purpose == Purpose::Answer && !body.has(Kind::Word)
        {
            return false;
        }
        if drawing == Drawing::None
            && is_bare
            && self.purpose != Purpose::Answer
            && let Some(row) = row::after_label(&body, &self.symbols, &mut self.cells)
        {
            sink(line, Part::Row(row));
            self.pass_over(span);
            return false;
        }
        let number = body.exactly().filter(|[it]| it.kind() == Kind::Number);
        // After `Solution 1:`, a long number may be a board such as `2413`.
        let may_be_board = |number: Item| {
            self.purpose != Purpose::Problem
                && number.text().len() > 3
                && label
                    .first()
                    .is_some_and(|it| ["solution", "board"].contains(&&*it.text().to_lowercase()))
        };
        let part = match (size::read(span), number, squares::pair(&body)) {
            (Some(size), ..) if context.wording == Wording::None => Part::Size(size),
            (_, Some([number]), _) if is_bare || may_be_board(number) => {
                Part::Number(number.text())
            }
            (_, _, Some(pair)) if is_bare => Part::Pair(pair),
            _ => match is_bare.then(|| squares::bare_pairs(&body)).flatten() {
                Some(places) if places.len() >= SQUARES_OF_A_BOARD => Part::Squares(places),
                _ => return self.scan(if label.is_empty() { &body } else { span }, context, sink),
            },
        };
        if matches!(part, Part::Number(_)) {
            self.pass_over(&label);
        }
        sink(line, part);
        true
    }

    /// Reads the row or rows that are all of `span`.
    fn drawing(&mut self, span: &Span, is_labelled: bool, sink: &mut Sink) -> Drawing {
        if let Some(rows) = row::several(span, false, &self.symbols) {
            sink(span.line(), Part::End);
            self.rows(&rows, sink);
            sink(span.line(), Part::End);
            return Drawing::Sure;
        }
        let Some(row) = row::read(span, false, &self.symbols, &mut self.cells) else {
            return Drawing::None;
        };
        // All the squares of a board in one line are cut into rows by `scan`.
        if self.size.is_some_and(|n| row.width.abs_diff(n * n) < 2) && span.has(Kind::Cells) {
            return Drawing::None;
        }
        let doubt = row.doubt;
        if is_labelled && (matches!(doubt, Some(Doubt::Numbers | Doubt::Foreign)) || row.width < 3)
        {
            return Drawing::None;
        }
        sink(span.line(), Part::Row(row));
        if matches!(doubt, None | Some(Doubt::Numbers)) { Drawing::Sure } else { Drawing::Doubtful }
    }

    /// Hands on each of `rows` as a row that is beyond doubt.
    fn rows(&mut self, rows: &[Located<&str>], sink: &mut Sink) {
        for &Located { line, value: text } in rows {
            self.cells.clear();
            self.cells.extend(text.chars().filter(|&symbol| is_visible(symbol) && symbol != ','));
            let cells = &self.cells[..];
            let width = self.cells.chars().count();
            let row = Row { cells, width, form: Form::Packed, doubt: None };
            sink(line, Part::Row(row));
        }
    }
}

/// Whether a line is part of a drawing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Drawing {
    None,
    /// It was handed on as a row, but may be text or a rule.
    Doubtful,
    Sure,
}

/// What follows the last colon of `span`, or all of it if it has none.
fn after_last_colon<'a>(span: &Span<'a>) -> Span<'a> {
    let mut rest = span.clone();
    let mut body = span.clone();
    while rest.any(|item| item.kind() == Kind::Colon) {
        body = rest.clone();
    }
    body
}
