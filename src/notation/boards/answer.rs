//! Finds the board in what a person or a program has written as an answer. In the part that decides, the
//! last whole board counts, and all else is prose. Nothing is refused.

use std::collections::HashSet;

use super::board::Board;
use super::deciding::{Tagged, without_thoughts};
use crate::board::{Problem, Square};
use crate::notation::conventions::{Base, Conventions};
use crate::notation::fen::QUEENS;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Assembler, Grid, Record};
use crate::notation::shapes::{List, Setting};
use crate::notation::tokens::{Lexer, Plain, Source};

pub const MAX_ANSWER_BYTES: usize = 1 << 20;

/// The board of the part that decides. It gives up once `proceed` says no.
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

/// The last whole board, or else the last that falls short. If it `is_tagged`, all of `text` is meant as the answer.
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
struct Run {
    line: usize,
    line_length: usize,
    places: Vec<Place>,
}

/// The last board of each kind so far.
struct Found<'a> {
    problem: &'a Problem,
    n: usize,
    is_tagged: bool,
    whole: Option<Board>,
    broken: Option<Board>,
    /// Short runs in consecutive lines, which may make one board.
    runs: Vec<Run>,
}

impl<'a> Found<'a> {
    fn in_section(
        section: &str,
        is_tagged: bool,
        problem: &'a Problem,
        proceed: &dyn Fn() -> bool,
    ) -> Self {
        let n = problem.n() as usize;
        let mut found = Self { problem, n, is_tagged, whole: None, broken: None, runs: Vec::new() };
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

    fn add(&mut self, n: usize, queens: Queens, is_whole: bool) {
        if !queens.as_ref().is_ok_and(|it| self.is_restated(it)) {
            let board = Some(Board { line: None, n: n as u32, queens });
            *if is_whole { &mut self.whole } else { &mut self.broken } = board;
        }
    }

    fn add_grid(&mut self, Grid { n, marks, fault, .. }: Grid) {
        let n = n as usize;
        let queens = Vec::from_iter(marks.into_iter().map(|mark| mark.0));
        let is_square = n == self.n && fault.is_none();
        let given = self.problem.constraints().queens.len();
        let is_most = 2 * queens.len() > self.n && queens.len() > given;
        if is_square || is_most || self.is_tagged && !queens.is_empty() {
            self.end_runs();
            // People draw the empty board, or some of the puzzle, to explain their steps.
            let adds_nothing = queens.len() < given && queens.iter().all(|it| self.is_given(it));
            self.add(
                n,
                fault.map_or(Ok(queens), |fault| Err(fault.error.cause)),
                is_square && !adds_nothing,
            );
        }
    }

    /// The lists that check an answer are told by being off the board, as sums are, or in order, as the
    /// columns used are. One in order is still an answer if it is all of its `line`.
    fn add_list(&mut self, list: List, (line, has_braces): (&str, bool)) {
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
        let mut runs = &all[..];
        let mut squares = all.iter().map(|run| run.places.len()).sum::<usize>();
        // A sentence just above or below a list may name a square too. It is told by its length.
        let needed = self.n.saturating_sub(self.problem.constraints().queens.len());
        while (squares > self.n || squares == needed + 1 && squares < self.n)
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
            return self.add_new_queens(
                [queens, squares_of(places, 1 - base, n)],
                places.len(),
                is_list,
            );
        }
        let rows = HashSet::<_>::from_iter(queens.iter().flatten().map(|queen| queen.row));
        if is_list && !are_several || rows.len() == places.len() || self.is_tagged {
            let is_whole = places.len() == n && (is_list && !are_several || rows.len() == n);
            self.add(n, queens, is_whole);
        }
    }

    /// Fewer than n squares stand beside the given queens. They may show no base by a 0 or an n, but in at
    /// most one of the two `readings` do they take just the rows that are free.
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

type Queens = Result<Vec<Square>, String>;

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

/// A square that is said twice is said once.
fn in_order(mut squares: Vec<Square>) -> Vec<Square> {
    squares.sort_unstable();
    squares.dedup();
    squares
}

/// A whole board has a queen in its first line and in its last, so a right one shows where its numbers start.
fn base_of(mut numbers: impl Iterator<Item = i64> + Clone, n: usize) -> Base {
    Base::Format(u8::from(!numbers.clone().any(|it| it == 0) && numbers.any(|it| it >= n as i64)))
}
