//! The records of a file of boards, with its squares grouped into boards.

use std::io::BufRead;

use crate::notation::conventions::Conventions;
use crate::notation::error::ParseError;
use crate::notation::guard::{Skipped, Unread};
use crate::notation::located::Located;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Assembler, Record, RecordQueue, SquareGroups};
use crate::notation::shapes::Purpose;
use crate::notation::tokens::{Kind, Lexer, Source};

/// Reads statements on demand, and keeps their records until they are taken.
pub struct RecordReader<R> {
    lexer: Lexer<R>,
    assembler: Assembler,
    squares: SquareGroups,
    /// The pairs of lines that say each square twice, as `c6 (row 1, column 3)` does.
    restated: SquareGroups,
    /// The records so far, among which one of squares is a whole board.
    pub ready: RecordQueue,
    pub is_at_end: bool,
    /// Comments and Prolog's queries, to which the reader of boards adds what the guard lets pass.
    pub skipped: Skipped,
}

impl<R: BufRead> RecordReader<R> {
    pub fn new(input: R, conventions: &Conventions) -> Self {
        Self {
            lexer: Lexer::new(input, Source::Boards, &conventions.symbols),
            assembler: Assembler::new(Purpose::Check, conventions),
            squares: SquareGroups::default(),
            restated: SquareGroups::default(),
            ready: RecordQueue::new(),
            is_at_end: false,
            skipped: Skipped::default(),
        }
    }

    /// Reads one statement, which may make any number of records ready.
    pub fn read(&mut self) -> Result<(), ParseError> {
        match self.lexer.next()? {
            Some(statement) => {
                let span = statement.span();
                // Prolog shows the question above its answers.
                let first = span.first();
                let is_query =
                    first.is_some_and(|it| it.kind() == Kind::Decoration && it.text() == "?-");
                if is_query || first.is_none() && !span.comment().is_empty() {
                    let text = if is_query { span.text() } else { span.comment() };
                    self.skipped.add(span.line(), &Unread::line(text).excerpt);
                } else {
                    self.assembler.read(&span);
                }
            }
            None => {
                self.assembler.end();
                self.is_at_end = true;
            }
        }
        while let Some(Located { line, value: record }) = self.assembler.take() {
            match record {
                Record::Squares(places) => self.add_squares(line, &places),
                Record::Pair(pair) => {
                    self.add_squares(line, &[Place::Pair(pair, Numbering::Unstated)])
                }
                Record::End => self.end_squares(),
                Record::Unread(_) => self.ready.push_back(Located::new(line, record)),
                _ => {
                    self.end_squares();
                    self.ready.push_back(Located::new(line, record));
                }
            }
        }
        if self.is_at_end {
            self.end_squares();
        }
        Ok(())
    }

    /// Takes the squares of one line. If just half are chess names, the line is taken to say each
    /// square twice.
    fn add_squares(&mut self, line: usize, places: &[Place]) {
        let mut emit =
            |line, places| self.ready.push_back(Located::new(line, Record::Squares(places)));
        let is_named = |place: &Place| matches!(place, Place::Named(_));
        if 2 * places.iter().filter(|place| is_named(place)).count() != places.len() {
            return self.squares.push(line, places, emit);
        }
        let (named, pairs): (Vec<_>, Vec<_>) = places.iter().copied().partition(is_named);
        self.squares.push(line, &named, &mut emit);
        self.restated.push(line, &pairs, emit);
    }

    fn end_squares(&mut self) {
        for groups in [&mut self.squares, &mut self.restated] {
            groups.end(|line, places| {
                self.ready.push_back(Located::new(line, Record::Squares(places)))
            });
        }
    }
}
