//! Finds the board in what a person or a program has written as an answer. The last whole board counts,
//! and all else is prose. Nothing is refused.

use std::collections::HashSet;

use super::board::Board;
use crate::board::{Problem, Square};
use crate::notation::conventions::{Base, Conventions};
use crate::notation::fen::QUEENS;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Assembler, Grid, Record};
use crate::notation::shapes::{List, Setting};
use crate::notation::tokens::{Lexer, Plain, Source};

pub const MAX_ANSWER_BYTES: usize = 1 << 20;

/// The last whole board, or else the last that is nearly whole. It gives up once `proceed` says no.
pub fn board_in(text: &str, problem: &Problem, proceed: &dyn Fn() -> bool) -> Option<Board> {
    let may_have_board =
        |section: &&str| section.contains(|it: char| it.is_ascii_digit() || QUEENS.contains(&it));
    let mut broken = None;
    for section in Plain::of(text).sections_from_the_end().filter(may_have_board) {
        let found = Found::in_section(section, problem, proceed);
        if found.whole.is_some() {
            return found.whole;
        }
        broken = broken.or(found.broken);
    }
    broken
}

/// Squares that stand together in a line.
struct Run {
    line: usize,
    line_length: usize,
    places: Vec<Place>,
}

/// The last board of each kind so far.
struct Found<'a> {
    problem: &'a Problem,
    n: usize,
    whole: Option<Board>,
    broken: Option<Board>,
    /// Short runs in consecutive lines, which may make one board.
    runs: Vec<Run>,
}

impl<'a> Found<'a> {
    fn in_section(section: &str, problem: &'a Problem, proceed: &dyn Fn() -> bool) -> Self {
        let n = problem.n() as usize;
        let mut found = Self { problem, n, whole: None, broken: None, runs: Vec::new() };
        let mut lexer = Lexer::new(section.as_bytes(), Source::Answer, &Default::default());
        let (mut assembler, mut is_at_end) = (Assembler::for_answer(n), false);
        while !is_at_end {
            let statement = lexer.next().ok().flatten().filter(|_| proceed()).map(|it| it.span());
            match &statement {
                Some(span) => drop(assembler.read(span)),
                None => assembler.end(),
            }
            is_at_end = statement.is_none();
            let text = statement.as_ref().map_or("", |span| span.text().trim());
            let context = (text, text.contains('{'));
            while let Some((line, record)) = assembler.take() {
                let run = |places| Run { line, line_length: text.len(), places };
                match record {
                    Record::Squares(places) => found.add_run(run(places)),
                    Record::Pair(pair) => {
                        found.add_run(run(vec![Place::Pair(pair, Numbering::Unstated)]))
                    }
                    Record::Grid(grid) => found.add_grid(grid),
                    Record::List(list) => found.add_list(list, context),
                    Record::Number(digits) if digits.len() == n => {
                        let columns =
                            digits.chars().filter_map(|it| it.to_digit(10).map(i64::from));
                        found.add_list(List::new(columns.collect(), Numbering::Unstated), context);
                    }
                    _ => {}
                }
            }
        }
        found.end_runs();
        found
    }

    /// The puzzle's own queens are no answer, and nor is a list of its blocked squares.
    fn add(&mut self, n: usize, queens: Result<Vec<Square>, String>, is_whole: bool) {
        let given = self.problem.constraints();
        let is_restated = |queens: &Vec<Square>| {
            let are_among =
                |list: &[Square]| queens.iter().all(|it| list.binary_search(it).is_ok());
            queens.len() < self.n && are_among(&given.queens)
                || queens.len() == given.blocked.len() && are_among(&given.blocked)
        };
        if !queens.as_ref().is_ok_and(is_restated) {
            let board = Some(Board { line: None, n: n as u32, queens });
            *if is_whole { &mut self.whole } else { &mut self.broken } = board;
        }
    }

    fn add_grid(&mut self, Grid { n, marks, fault, .. }: Grid) {
        let (n, queens) = (n as usize, Vec::from_iter(marks.into_iter().map(|mark| mark.0)));
        let is_whole = n == self.n && fault.is_none();
        let given = &self.problem.constraints().queens;
        if is_whole || 2 * queens.len() > self.n && queens.len() > given.len() {
            self.end_runs();
            self.add(n, fault.map_or(Ok(queens), |fault| Err(fault.error.cause)), is_whole);
        }
    }

    /// The lists that check an answer are told by being off the board, as sums are, or in order, as the
    /// columns used are. One in order is still an answer if it is all of its `line`.
    fn add_list(&mut self, list: List, (line, has_braces): (&str, bool)) {
        let (n, columns) = (self.n, list.columns.as_deref().unwrap_or_default());
        let base = base_of(columns.iter().copied(), n);
        let is_in_order = n > 3 && (columns.is_sorted() || columns.iter().rev().is_sorted());
        let stands_alone = line.starts_with('[') && line.ends_with(']');
        let off_board = columns.iter().filter(|&&it| base.line(it, n as u32).is_none()).count();
        let is_whole = columns.len() == n && (!is_in_order || stands_alone);
        let is_check =
            is_in_order && (list.length != n || has_braces) || list.setting == Setting::Worded;
        if off_board < 2 && (is_whole || list.length.abs_diff(n) < 2 && !is_check) {
            self.end_runs();
            self.add(list.length, list.queens(base), is_whole);
        }
    }

    fn add_run(&mut self, run: Run) {
        let is_long = run.places.len() >= self.n;
        if is_long || self.runs.last().is_some_and(|last| run.line > last.line + 1) {
            self.end_runs();
        }
        match is_long {
            true => self.add_squares(&run.places, true),
            false => self.runs.push(run),
        }
    }

    fn end_runs(&mut self) {
        let all = std::mem::take(&mut self.runs);
        let (mut runs, mut squares) =
            (&all[..], all.iter().map(|run| run.places.len()).sum::<usize>());
        // A sentence just above or below a list may name a square too. It is told by its length.
        while squares > self.n
            && let [first, .., last] = runs
        {
            let (longer, rest) = if first.line_length > last.line_length {
                (first, &runs[1..])
            } else {
                (last, &runs[..runs.len() - 1])
            };
            if 2 * longer.line_length < 3 * all[all.len() / 2].line_length {
                break;
            }
            (runs, squares) = (rest, squares - longer.places.len());
        }
        let places = Vec::from_iter(runs.iter().flat_map(|run| run.places.iter().copied()));
        let is_list =
            runs.windows(2).all(|pair| pair[0].line < pair[1].line) && runs.len() == places.len();
        self.add_squares(&places, is_list);
    }

    /// Unless they are surely a list, they are a board only if they take every row.
    fn add_squares(&mut self, places: &[Place], is_list: bool) {
        let n = self.n;
        // Boards may follow one another with nothing between them.
        let are_several = places.len() > n && places.len().is_multiple_of(n);
        let places = if are_several { &places[places.len() - n..] } else { places };
        if places.len().abs_diff(n) > 1 || places.is_empty() {
            return;
        }
        let numbers = places.iter().filter_map(|place| match place {
            Place::Pair(pair, _) => Some(*pair),
            Place::Named(_) => None,
        });
        let numbering = Numbering::Format(base_of(numbers.flatten(), n).first() as u8);
        let on_board = |place: &Place| {
            match *place {
                Place::Pair(pair, _) => Place::Pair(pair, numbering),
                named => named,
            }
            .on_board(n as u32, &Conventions::default())
        };
        let queens: Result<Vec<_>, _> = places.iter().map(on_board).collect();
        let rows = HashSet::<_>::from_iter(queens.iter().flatten().map(|queen| queen.row));
        if is_list && !are_several || rows.len() == places.len() {
            self.add(n, queens, places.len() == n);
        }
    }
}

/// A whole board has a queen in its first line and in its last, so a right one shows where its numbers start.
fn base_of(mut numbers: impl Iterator<Item = i64> + Clone, n: usize) -> Base {
    Base::Format(u8::from(!numbers.clone().any(|it| it == 0) && numbers.any(|it| it >= n as i64)))
}
