//! Walks a statement, and offers each part of it to the readers of the shapes.

mod brackets;

use super::part::{Doubt, Form, List, Part, Purpose, Row, Setting};
use super::wording::{self, Wording};
use super::{list, row, rules, size, squares};
use crate::notation::conventions::{Symbols, is_visible};
use crate::notation::error::quoted;
use crate::notation::fen;
use crate::notation::guard::{Extent, Traces, Unread};
use crate::notation::place::{Numbering, Place};
use crate::notation::tokens::{Bracket, Item, Kind, Span};

/// So many squares are a board, whatever words stand around them.
const SQUARES_OF_A_BOARD: usize = 4;

/// Takes each part, with its line.
type Sink<'a> = dyn FnMut(usize, Part) + 'a;

pub struct Scanner {
    purpose: Purpose,
    symbols: Symbols,
    cells: String,
    /// What the readers have passed over in the present line.
    passed: String,
    /// The smallest board on which its words state a constraint.
    rule_from_n: Option<u32>,
    /// If it is known, rows are also found among words.
    pub size: Option<usize>,
}

/// What stands before a span, or around it.
#[derive(Clone, Copy, Default)]
struct Context {
    wording: Wording,
    /// Whether any word stands after the last colon.
    is_in_sentence: bool,
    bracket: Option<Bracket>,
}

impl Context {
    /// Takes the word or the numbers that start `rest`, which are no shape.
    fn pass<'a>(&mut self, rest: &mut Span<'a>) -> Span<'a> {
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

    pub fn read(&mut self, span: &Span, sink: &mut Sink) -> bool {
        let Some(part) = row::plain(span, &self.symbols)
            .map(Part::Row)
            .or_else(|| list::plain(span).filter(|_| self.symbols.are_usual()).map(Part::List))
        else {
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

    /// None if it is nothing, a mere rule, or a label that could hold no square.
    fn unread(&self, line: &Span, is_found: bool) -> Option<Unread> {
        let rule_from_n = self.rule_from_n;
        if self.purpose == Purpose::Answer || line.is_empty() {
            return None;
        } else if is_found {
            // Most lines of a long file end here. A short label with one number cannot hold a board.
            let is_short = self.passed.len() < if self.purpose == Purpose::Check { 20 } else { 2 }
                && self
                    .passed
                    .split(|it: char| !it.is_numeric())
                    .filter(|it| !it.is_empty())
                    .nth(1)
                    .is_none();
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

    /// Tries the shapes that take all of a line but its label, and then those that may stand anywhere.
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
        let is_sure = self.drawing(&body, is_labelled, sink);
        if is_sure == Some(true) {
            if !label.is_empty() {
                self.scan(&label, context, sink);
            }
            return true;
        }
        // An answer's rows are also looked for among words, which would find this one again.
        if is_sure.is_some() && self.purpose == Purpose::Answer && !body.has(Kind::Word) {
            return false;
        }
        if is_sure.is_none()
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

    /// Reads the row or rows that are all of `span`, and gives whether they are sure, or may be text.
    fn drawing(&mut self, span: &Span, is_labelled: bool, sink: &mut Sink) -> Option<bool> {
        if let Some(rows) = row::several(span, false, &self.symbols) {
            sink(span.line(), Part::End);
            self.rows(&rows, sink);
            sink(span.line(), Part::End);
            return Some(true);
        }
        let row = row::read(span, false, &self.symbols, &mut self.cells)?;
        if self.size.is_some_and(|n| row.width.abs_diff(n * n) < 2) && span.has(Kind::Cells) {
            return None;
        }
        let doubt = row.doubt;
        if is_labelled && (matches!(doubt, Some(Doubt::Numbers | Doubt::Foreign)) || row.width < 3)
        {
            return None;
        }
        sink(span.line(), Part::Row(row));
        Some(matches!(doubt, None | Some(Doubt::Numbers)))
    }

    fn rows(&mut self, rows: &[(usize, &str)], sink: &mut Sink) {
        for &(line, text) in rows {
            self.cells.clear();
            self.cells.extend(text.chars().filter(|&symbol| is_visible(symbol) && symbol != ','));
            let cells = &self.cells[..];
            let width = self.cells.chars().count();
            let row = Row { cells, width, form: Form::Packed, doubt: None };
            sink(line, Part::Row(row));
        }
    }

    /// Reads the shapes that may stand anywhere in a line.
    fn scan(&mut self, span: &Span, mut context: Context, sink: &mut Sink) -> bool {
        let mut rest = span.clone();
        let mut places = Vec::new();
        let mut is_found = false;
        let mut is_first = true;
        let mut is_marked = false;
        while let Some(item) = rest.first() {
            let line = item.line();
            let was_first = std::mem::replace(&mut is_first, item.kind() == Kind::Colon);
            if let Some((index, value)) = list::take_variable(&mut rest, false) {
                sink(line, Part::Variable { index, value });
            } else if let Some(place) = squares::take(&mut rest) {
                // The name of a fact is a word like any other.
                if matches!(place, Place::Pair(_, Numbering::Custom(1))) {
                    context.wording =
                        context.wording.max(wording::wording(&item)).max(Wording::Placing);
                }
                is_marked |= item.gap().contains(['!', '~']);
                places.push(place);
                continue;
            } else if let Some(run) = list::take_run(&mut rest, was_first) {
                let is_alone = context.bracket.is_none() && run.text().len() == span.text().len();
                let is_indented = !item.gap().is_empty();
                let setting =
                    if is_alone { Setting::Alone { is_indented } } else { Setting::Worded };
                if !self.list(line, list::of(&run, setting), context, sink) {
                    continue;
                }
            } else if self.is_position(item, was_first, context) {
                sink(line, Part::Fen(item.text()));
                skip_position(&mut rest);
            } else if let Some(rows) =
                self.size.and_then(|n| row::take_among_words(&mut rest, n, was_first))
            {
                self.rows(&Vec::from_iter(rows.iter().map(|row| (line, &row[..]))), sink);
            } else if item.kind() == Kind::Cells
                && context.bracket == Some(Bracket::Square)
                && item.text().len() > 3
            {
                self.rows(&[(line, item.text())], sink);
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
                    self.list(
                        line,
                        List::broken(0, format!("it is {}", quoted(passed.text()))),
                        context,
                        sink,
                    );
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

    fn is_position(&self, item: Item, is_first: bool, context: Context) -> bool {
        let text = item.text();
        item.kind() == Kind::Word && fen::is_fen(text) && {
            // A date or a fraction is none, though `2/2` alone is an empty board.
            let is_meant = text.contains(fen::QUEENS)
                || (self.purpose == Purpose::Problem
                    && is_first
                    && context.wording <= Wording::Heading
                    && context.bracket.is_none());
            fen::size(text) > 3 || (is_meant && fen::queens(text).is_ok())
        }
    }

    /// In a problem, a list within a sentence is not read.
    fn list(&mut self, line: usize, mut list: List, context: Context, sink: &mut Sink) -> bool {
        if context.wording != Wording::None && self.purpose != Purpose::Answer {
            let is_doubtful = context.is_in_sentence && context.wording > Wording::Heading;
            if self.purpose == Purpose::Problem
                && (is_doubtful || list.least_n() as usize > list.length)
            {
                self.passed += &format!(" {}", list.text());
                return false;
            }
            list.setting = Setting::Worded;
            let letters = self
                .passed
                .bytes()
                .take(64)
                .filter(|it| !it.is_ascii() || it.is_ascii_alphabetic());
            list.label =
                letters.fold(0, |label: u64, letter| label.rotate_left(7) ^ u64::from(letter));
        }
        sink(line, Part::List(list));
        true
    }

    /// Squares are queens only where the words around them say no other.
    fn places(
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

/// All of `span` if it has none.
fn after_last_colon<'a>(span: &Span<'a>) -> Span<'a> {
    let mut rest = span.clone();
    let mut body = span.clone();
    while rest.any(|item| item.kind() == Kind::Colon) {
        body = rest.clone();
    }
    body
}

/// Takes a FEN position, with whose move it is and what else a chess program adds.
fn skip_position(rest: &mut Span) {
    rest.next();
    if rest.next_if(|it| matches!(it.text(), "w" | "b")).is_some() {
        rest.take_before(|it| !it.text().chars().all(|it| "-KQkq".contains(it)));
        let _ = (rest.accept(Kind::Number), rest.accept(Kind::Number));
    }
}
