//! Puts the pieces of a text together into boards.

use std::collections::VecDeque;

use super::layout::{Format, Layout, without_comment};
use super::numbers::{board_in, columns_in, digits_in, of_columns, of_pair};
use super::{Board, Entry};
use crate::board::Square;
use crate::notation::conventions::{Base, Content};
use crate::notation::draft::Mark;
use crate::notation::drawing::{Part, Style};
use crate::notation::pieces::{Origin, Piece};
use crate::notation::{Conventions, ParseError, fen};

pub struct Reader<P> {
    pieces: P,
    format: Format,
    conventions: Conventions,
    builder: Builder,
}

impl<P> Reader<P> {
    pub fn new(pieces: P, layout: Layout, conventions: &Conventions) -> Self {
        let Layout { format, n, breaks_end_boards } = layout;
        let is_drawn = matches!(format, Format::Grid(_));
        let builder =
            Builder { n: n.unwrap_or(0), is_drawn, breaks_end_boards, ..Builder::default() };
        Self { pieces, format, conventions: conventions.clone(), builder }
    }

    fn take(&mut self, piece: Piece) {
        let builder = &mut self.builder;
        if piece.follows_break && builder.breaks_end_boards {
            builder.close();
        }
        let is_taken = match &self.format {
            _ if piece.text.is_empty() && piece.origin != Origin::Columns => true,
            Format::Grid(style) => builder.add_row(&piece, style),
            &Format::Pairs { base, is_by_row } => builder.add_pair(&piece, base, is_by_row),
            format => {
                let board = whole_board(&piece, format, builder.n);
                board.map(|board| builder.ready.push_back(Entry::Board(board))).is_some()
            }
        };
        if !is_taken {
            if piece.origin == Origin::Line {
                builder.close();
            }
            builder.ready.push_back(Entry::Text(piece));
        }
    }
}

impl<P: Iterator<Item = Result<Piece, ParseError>>> Iterator for Reader<P> {
    type Item = Result<Entry, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.builder.ready.is_empty() {
            match self.pieces.next() {
                Some(Ok(piece)) => self.take(without_comment(piece, &self.conventions)),
                Some(Err(error)) => return Some(Err(error)),
                None => {
                    self.builder.close();
                    break;
                }
            }
        }
        self.builder.ready.pop_front().map(Ok)
    }
}

/// The board that `piece` is, in a format that has one a piece and a size of `n`.
fn whole_board(piece: &Piece, format: &Format, n: u32) -> Option<Board> {
    let (line, text) = (Some(piece.line), piece.text.as_str());
    let (columns, base) = match *format {
        Format::Fen if fen::is_fen(text) && (text.contains('Q') || fen::is_position(text)) => {
            let queens = fen::position(text).map(|draft| draft.constraints().queens.clone());
            return Some(Board { line, n: fen::ranks(text).count() as u32, queens });
        }
        Format::Api if piece.origin == Origin::Columns => {
            let unread = || {
                if text.is_empty() {
                    Ok(Vec::new())
                } else {
                    Err("its columns are not numbers".to_owned())
                }
            };
            (columns_in(text).unwrap_or_else(unread), Base::Format(0))
        }
        Format::Table(ref table) => (table.columns_in(text)?, Base::Format(0)),
        Format::Digits(base) => (Ok(digits_in(text).filter(|it| it.len() + 2 > n as usize)?), base),
        Format::Columns(base) => (board_in(text, n)?, base),
        _ => return None,
    };
    Some(match columns {
        Ok(columns) => of_columns(line, &columns, base),
        Err(cause) => Board { line, n, queens: Err(cause) },
    })
}

/// Gathers the boards that take a piece for each row or queen.
#[derive(Default)]
struct Builder {
    n: u32,
    is_drawn: bool,
    breaks_end_boards: bool,
    ready: VecDeque<Entry>,
    /// The board so far, which has this many `parts`.
    board: Option<Board>,
    parts: u32,
    squares: String,
}

impl Builder {
    /// Returns whether `piece` is part of a drawing.
    fn add_row(&mut self, piece: &Piece, style: &Style) -> bool {
        let part = style.read(&piece.text, &mut self.squares);
        let (n, row, width) = (self.n, self.parts, self.squares.chars().count() as u32);
        match part {
            Part::Border if self.breaks_end_boards => self.close(),
            Part::Border => {}
            Part::Text => return false,
            Part::RowIfItFits if width != n => return false,
            Part::Row | Part::RowIfItFits => {
                let squares = std::mem::take(&mut self.squares);
                self.add(piece.line, |queens| {
                    for (column, symbol) in (0..).zip(squares.chars()) {
                        match style.meaning(symbol) {
                            // More than n queens clash already, so the rest need no memory.
                            Some(Content::Marked(Mark::Queen)) if queens.len() <= n as usize => {
                                queens.push(Square::new(row, column));
                            }
                            Some(_) => {}
                            None => return Err(style.refusal(&squares).unwrap_or_default()),
                        }
                    }
                    match width == n {
                        true => Ok(()),
                        false => Err(format!("row {} has {width} squares, but n is {n}", row + 1)),
                    }
                });
                self.squares = squares;
            }
        }
        true
    }

    /// Returns whether `piece` is a pair, or is meant as one.
    fn add_pair(&mut self, piece: &Piece, base: Base, is_by_row: bool) -> bool {
        let pair = match columns_in(&piece.text) {
            Some(Ok(numbers)) if numbers.len() > 1 => <[i64; 2]>::try_from(numbers)
                .map_err(|numbers| format!("a pair has {} numbers", numbers.len())),
            _ => return false,
        };
        if is_by_row && pair.as_ref().is_ok_and(|[row, _]| *row == base.first()) {
            self.close();
        }
        let n = self.n;
        self.add(piece.line, |queens| of_pair(pair?, n, base).map(|queen| queens.push(queen)));
        true
    }

    fn add(&mut self, line: usize, place: impl FnOnce(&mut Vec<Square>) -> Result<(), String>) {
        let n = self.n;
        let empty = || Board { line: Some(line), n, queens: Ok(Vec::with_capacity(n as usize)) };
        let board = self.board.get_or_insert_with(empty);
        if let Ok(Err(cause)) = board.queens.as_mut().map(place) {
            board.queens = Err(cause);
        }
        self.parts += 1;
        if self.parts >= n {
            self.close();
        }
    }

    fn close(&mut self) {
        let Some(mut board) = self.board.take() else { return };
        let (parts, n) = (std::mem::take(&mut self.parts), self.n);
        if self.is_drawn && parts != n && board.queens.is_ok() {
            board.queens = Err(size_fault(parts, n));
        }
        self.ready.push_back(Entry::Board(board));
    }
}

pub fn size_fault(rows: u32, n: u32) -> String {
    format!("it has {rows} row{}, but n is {n}", if rows == 1 { "" } else { "s" })
}
