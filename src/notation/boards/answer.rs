//! Finds the board in what a person or a program has written as an answer. In the part that
//! decides, the last whole board counts, and all else is prose. Nothing is refused.

use std::collections::HashSet;

use super::board::{Board, Queens, in_order};
use super::deciding::{Tagged, without_thoughts};
use crate::board::{Problem, Square};
use crate::notation::conventions::{Base, Conventions};
use crate::notation::fen::QUEENS;
use crate::notation::located::Located;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Assembler, Grid, Record};
use crate::notation::shapes::{List, Setting};
use crate::notation::tokens::{Lexer, Plain, Source};

/// The longest answer that is marked.
pub const MAX_ANSWER_BYTES: usize = 1 << 20;

/// The board in the part of `text` that decides. The search gives up once `proceed` says no.
pub fn board_in(text: &str, problem: &Problem, proceed: &dyn Fn() -> bool) -> Option<Board> {
    let text = without_thoughts(text);
    let search = |is_tagged, part| last_board(part, is_tagged, problem, proceed);
    match Tagged::in_text(text) {
        Tagged { closed: None, open: None } => search(false, text),
        Tagged { closed: None, open: Some(open) } => search(true, open),
        Tagged { closed: Some(closed), open } => {
            open.and_then(|it| search(false, it)).or_else(|| search(true, closed))
        }
    }
}

/// The last whole board, or else the last that falls short. If it `is_tagged`, all of `text` is
/// meant as the answer.
fn last_board(
    text: &str,
    is_tagged: bool,
    problem: &Problem,
    proceed: &dyn Fn() -> bool,
) -> Option<Board> {
    let may_have_board = |section: &&str| {
        section.contains(|it: char| it.is_ascii_digit() || it == '_' || QUEENS.contains(&it))
            || ["....", ". ."].iter().any(|open| section.contains(open))
    };
    let mut broken = None;
    for section in Plain::of(text).sections_from_the_end().filter(may_have_board) {
        let found = Found::in_section(section, is_tagged, problem, proceed);
        if found.whole.is_some() {
            return found.whole;
        }
        broken = broken.or(found.broken);
    }
    broken
}

/// Squares that stand together in a line.
struct SquaresInLine {
    line: usize,
    line_length: usize,
    places: Vec<Place>,
}

/// The last board of each kind in a section so far.
struct Found<'a> {
    problem: &'a Problem,
    n: usize,
    is_tagged: bool,
    whole: Option<Board>,
    /// A board that falls short, which counts only if no section has a whole one.
    broken: Option<Board>,
    /// The squares of consecutive lines, which are too few in each but may make one board together.
    short_lines: Vec<SquaresInLine>,
}

impl<'a> Found<'a> {
    fn in_section(
        section: &str,
        is_tagged: bool,
        problem: &'a Problem,
        proceed: &dyn Fn() -> bool,
    ) -> Self {
        let n = problem.n() as usize;
        let mut found =
            Self { problem, n, is_tagged, whole: None, broken: None, short_lines: Vec::new() };
        let mut lexer = Lexer::new(section.as_bytes(), Source::Answer, &Default::default());
        let mut assembler = Assembler::for_answer(n);
        let mut is_at_end = false;
        while !is_at_end {
            let statement = lexer.next().ok().flatten().filter(|_| proceed()).map(|it| it.span());
            match &statement {
                Some(span) => drop(assembler.read(span)),
                None => assembler.end(),
            }
            is_at_end = statement.is_none();
            let text = statement.as_ref().map_or("", |span| span.text().trim());
            let has_braces = text.contains('{');
            while let Some(Located { line, value: record }) = assembler.take() {
                let in_line = |places| SquaresInLine { line, line_length: text.len(), places };
                match record {
                    Record::Squares(places) => found.add_line(in_line(places)),
                    Record::Pair(pair) => {
                        found.add_line(in_line(vec![Place::Pair(pair, Numbering::Unstated)]))
                    }
                    Record::Grid(grid) => found.add_grid(grid),
                    Record::List(list) => found.add_list(list, text, has_braces),
                    Record::Number(digits) if digits.len() == n => {
                        let columns =
                            digits.chars().filter_map(|it| it.to_digit(10).map(i64::from));
                        let list = List::new(columns.collect(), Numbering::Unstated);
                        found.add_list(list, text, has_braces);
                    }
                    _ => {}
                }
            }
        }
        found.end_lines();
        found
    }

    /// Whether `queens` only repeat the puzzle's own queens or its blocked squares, which is no
    /// answer.
    fn is_restated(&self, queens: &[Square]) -> bool {
        let given = self.problem.constraints();
        let is_all_of = |list: &[Square]| {
            queens.len() == list.len() && queens.iter().all(|it| list.binary_search(it).is_ok())
        };
        queens.len() < self.n && is_all_of(&given.queens)
            || !queens.is_empty() && is_all_of(&given.blocked)
    }

    fn is_given(&self, queen: &Square) -> bool {
        self.problem.constraints().queens.binary_search(queen).is_ok()
    }

    /// Keeps a board of `n` as the last of its kind, unless it only restates the puzzle.
    fn add(&mut self, n: usize, queens: Queens, is_whole: bool) {
        if queens.as_ref().is_ok_and(|it| self.is_restated(it)) {
            return;
        }
        let board = Some(Board { line: None, n: n as u32, queens });
        if is_whole {
            self.whole = board;
        } else {
            self.broken = board;
        }
    }

    fn add_grid(&mut self, grid: Grid) {
        let Grid { n, marks, fault, .. } = grid;
        let n = n as usize;
        let queens = Vec::from_iter(marks.into_iter().map(|mark| mark.square));
        let is_square = n == self.n && fault.is_none();
        let given = self.problem.constraints().queens.len();
        let is_most = 2 * queens.len() > self.n && queens.len() > given;
        if is_square || is_most || self.is_tagged && !queens.is_empty() {
            self.end_lines();
            // People draw the empty board, or some of the puzzle, to explain their steps.
            let adds_nothing = queens.len() < given && queens.iter().all(|it| self.is_given(it));
            let queens = fault.map_or(Ok(queens), |fault| Err(fault.error.cause));
            self.add(n, queens, is_square && !adds_nothing);
        }
    }

    /// Takes a list, unless it only checks an answer. Such lists are told by being off the board,
    /// as sums are, or in order, as the columns used are. One in order is still an answer if it is
    /// all of its `line`, which `has_braces` if it shows a set.
    fn add_list(&mut self, list: List, line: &str, has_braces: bool) {
        let n = self.n;
        let columns = list.columns.as_deref().unwrap_or_default();
        let base = base_of(columns.iter().copied(), n);
        let is_in_order = n > 3 && (columns.is_sorted() || columns.iter().rev().is_sorted());
        let stands_alone = line.starts_with('[') && line.ends_with(']');
        let off_board = columns.iter().filter(|&&it| base.line(it, n as u32).is_none()).count();
        let is_whole = columns.len() == n && (!is_in_order || stands_alone);
        let is_check =
            is_in_order && (list.length != n || has_braces) || list.setting == Setting::Worded;
        let is_near = off_board < 2 && (is_whole || list.length.abs_diff(n) < 2 && !is_check);
        if is_near || self.is_tagged && list.length > 2 {
            let is_whole = is_whole && is_near;
            self.end_lines();
            self.add(list.length, list.queens(base), is_whole);
        }
    }

    /// Takes the squares of one line, which are a board by themselves if there are enough.
    fn add_line(&mut self, squares: SquaresInLine) {
        let is_long = squares.places.len() >= self.n;
        if is_long || self.short_lines.last().is_some_and(|last| squares.line > last.line + 1) {
            self.end_lines();
        }
        if is_long {
            self.add_squares(&squares.places, true);
        } else {
            self.short_lines.push(squares);
        }
    }

    /// Takes the squares of `short_lines` as one board.
    fn end_lines(&mut self) {
        let all = std::mem::take(&mut self.short_lines);
        let mut lines = &all[..];
        let mut squares = all.iter().map(|line| line.places.len()).sum::<usize>();
        // A sentence just above or below a list may name a square too. It is told by its length.
        let needed = self.n.saturating_sub(self.problem.constraints().queens.len());
        while (squares > self.n || squares == needed + 1 && squares < self.n)
            && let [first, .., last] = lines
        {
            let (longer, rest) = if first.line_length > last.line_length {
                (first, &lines[1..])
            } else {
                (last, &lines[..lines.len() - 1])
            };
            if 2 * longer.line_length < 3 * all[all.len() / 2].line_length {
                break;
            }
            lines = rest;
            squares -= longer.places.len();
        }
        let places = Vec::from_iter(lines.iter().flat_map(|line| line.places.iter().copied()));
        let is_list =
            lines.windows(2).all(|pair| pair[0].line < pair[1].line) && lines.len() == places.len();
        self.add_squares(&places, is_list);
    }

    /// Takes squares as a board. Unless they are surely a list, they are one only if they take
    /// every row.
    fn add_squares(&mut self, places: &[Place], is_list: bool) {
        let n = self.n;
        // Boards may follow one another with nothing between them.
        let are_several = places.len() > n && places.len().is_multiple_of(n);
        let places = if are_several { &places[places.len() - n..] } else { places };
        if places.is_empty() || places.len() > n + 1 && !self.is_tagged {
            return;
        }
        let numbers = places.iter().filter_map(|place| match place {
            Place::Pair(pair, _) => Some(*pair),
            Place::Named(_) => None,
        });
        let base = base_of(numbers.flatten(), n).first() as u8;
        let queens = squares_of(places, base, n);
        if queens.as_ref().map_or(places.len(), Vec::len) < n {
            let readings = [queens, squares_of(places, 1 - base, n)];
            return self.add_new_queens(readings, places.len(), is_list);
        }
        let rows = HashSet::<_>::from_iter(queens.iter().flatten().map(|queen| queen.row));
        if is_list && !are_several || rows.len() == places.len() || self.is_tagged {
            let is_whole = places.len() == n && (is_list && !are_several || rows.len() == n);
            self.add(n, queens, is_whole);
        }
    }

    /// Takes fewer than n squares, as queens to stand beside the given ones. They may show no base
    /// by a 0 or an n, but in at most one of the two `readings` do they take just the rows that are
    /// free.
    fn add_new_queens(&mut self, readings: [Queens; 2], listed: usize, is_list: bool) {
        let given = &self.problem.constraints().queens;
        let is_restated = |queens: &Vec<Square>| {
            self.is_restated(queens) || queens.iter().all(|it| self.is_given(it))
        };
        let is_near = listed + 1 == self.n && is_list
            || listed > 1 && listed + given.len() == self.n && is_list;
        let may_fill = listed + given.len() >= self.n;
        if !(is_near || may_fill || self.is_tagged) || readings.iter().flatten().any(is_restated) {
            return;
        }
        let [likely, other] =
            readings.map(|queens| queens.map(|new| in_order([&new[..], given].concat())));
        let fills_rows = |queens: &Queens| {
            queens
                .as_ref()
                .is_ok_and(|all| all.iter().map(|queen| queen.row as usize).eq(0..self.n))
        };
        let queens = if fills_rows(&other) && !fills_rows(&likely) { other } else { likely };
        if fills_rows(&queens) || is_near || self.is_tagged {
            // Prose names single squares all the time.
            let is_whole = fills_rows(&queens) && listed > 1;
            self.add(self.n, queens, is_whole);
        }
    }
}

/// The squares that `places` name on a board of `n`, if their numbers start at `base`.
fn squares_of(places: &[Place], base: u8, n: usize) -> Queens {
    let on_board = |place: &Place| {
        let place = match *place {
            Place::Pair(pair, _) => Place::Pair(pair, Numbering::Format(base)),
            named => named,
        };
        place.on_board(n as u32, &Conventions::default())
    };
    places.iter().map(on_board).collect::<Queens>().map(in_order)
}

/// Where the `numbers` of a board start. A whole board has a queen in its first line and in its
/// last, so a right one shows that.
fn base_of(mut numbers: impl Iterator<Item = i64> + Clone, n: usize) -> Base {
    Base::Format(u8::from(!numbers.clone().any(|it| it == 0) && numbers.any(|it| it >= n as i64)))
}
