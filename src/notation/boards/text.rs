//! Turns the records of a text into boards. Whatever has a board's shape is one, right or wrong.

use std::collections::{BTreeMap, VecDeque};
use std::io::BufRead;

use super::board::{Board, Entry};
use crate::board::{Problem, Square};
use crate::notation::conventions::{Base, Content, Conventions, Mark};
use crate::notation::error::{OnLine, ParseError};
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Assembler, Grid, Record, SquareGroups};
use crate::notation::shapes::{FROM_ZERO, List, Purpose, Setting};
use crate::notation::tokens::{Kind, Lexer, Source};

/// The size is that of most of so many records, so that one broken board is reported as such even
/// if it is the first.
const SAMPLE_RECORDS: usize = 1 << 10;
const SAMPLE_QUEENS: usize = 1 << 20;

pub struct Reader<R> {
    pub n: Option<u32>,
    conventions: Conventions,
    lexer: Lexer<R>,
    assembler: Assembler,
    squares: SquareGroups,
    /// Here, a record of squares is a whole board.
    records: VecDeque<(usize, Record)>,
    is_at_end: bool,
    prose: u64,
    /// Whether the first boards are written as one number each, such as `15863724`.
    is_packed: bool,
    /// Whether any of the first records is surely a board.
    has_boards: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R, n: Option<u32>, conventions: &Conventions) -> Result<Self, ParseError> {
        let mut reader = Self {
            n,
            conventions: conventions.clone(),
            lexer: Lexer::new(input, Source::Boards, &conventions.symbols),
            assembler: Assembler::new(Purpose::Check, conventions),
            squares: SquareGroups::default(),
            records: VecDeque::new(),
            is_at_end: false,
            prose: 0,
            is_packed: false,
            has_boards: false,
        };
        let mut sizes = Vec::new();
        let mut queens = 0;
        while !reader.is_at_end && sizes.len() < SAMPLE_RECORDS && queens < SAMPLE_QUEENS {
            reader.read()?;
            for (_, record) in reader.records.range(sizes.len()..) {
                let size = size(record, conventions);
                queens += size.map_or(0, |(_, n)| n);
                sizes.push(size);
            }
        }
        let mut counts = BTreeMap::new();
        sizes.into_iter().flatten().for_each(|size| *counts.entry(size).or_insert(0) += 1);
        let commonest = counts.into_iter().max_by_key(|&((evidence, _), count)| (evidence, count));
        let (evidence, size) = commonest.map(|(it, _)| it).unzip();
        reader.n = n.or(size.map(|size| size.min(Problem::MAX_N as usize) as u32));
        let is_number =
            |it: &(_, Record)| matches!(&it.1, Record::Number(it) if is_permutation(it));
        reader.is_packed =
            evidence == Some(Evidence::Digits) || reader.records.iter().any(is_number);
        reader.has_boards = evidence == Some(Evidence::Board);
        reader.drop_header()?;
        Ok(reader)
    }

    /// pandas may write `0,1,2,3` above its rows, which is also a wrong board.
    fn drop_header(&mut self) -> Result<(), ParseError> {
        let (Some((line, Record::List(first))), Some(_)) =
            (self.records.front(), self.records.get(1))
        else {
            return Ok(());
        };
        let is_table = matches!(first.setting, Setting::Alone { .. }) && first.is_counting();
        let is_like_pandas = first.numbering == Numbering::Unstated
            && first.columns.as_ref().is_ok_and(|it| it.first() == Some(&0));
        match self.conventions.has_header {
            Some(true) if is_table => drop(self.records.pop_front()),
            None if is_table && is_like_pandas => {
                let cause = "this line is either a header or a wrong board; say which with --header yes or --header no";
                return Err(ParseError::at(*line, cause));
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads a statement into `records`.
    fn read(&mut self) -> Result<(), ParseError> {
        match self.lexer.next()? {
            Some(statement) => {
                let span = statement.span();
                // Prolog shows the question above its answers.
                let is_query = span
                    .first()
                    .is_some_and(|it| it.kind() == Kind::Decoration && it.text() == "?-");
                let has_text =
                    || statement.has_comment || span.text().contains(char::is_alphanumeric);
                self.prose += u64::from(
                    (is_query || !self.assembler.read(&span))
                        && has_text()
                        && !span.first().is_some_and(|it| it.is_group() && it.is_resumed()),
                );
            }
            None => {
                self.assembler.end();
                self.is_at_end = true;
            }
        }
        let records = &mut self.records;
        while let Some((line, record)) = self.assembler.take() {
            let mut emit = |line, places| records.push_back((line, Record::Squares(places)));
            match record {
                Record::Squares(places) => self.squares.push(line, &places, emit),
                Record::Pair(pair) => {
                    self.squares.push(line, &[Place::Pair(pair, Numbering::Unstated)], emit)
                }
                Record::End => self.squares.end(emit),
                Record::Leftover(_) => records.push_back((line, record)),
                _ => {
                    self.squares.end(&mut emit);
                    records.push_back((line, record));
                }
            }
        }
        if self.is_at_end {
            self.squares.end(|line, places| records.push_back((line, Record::Squares(places))));
        }
        Ok(())
    }

    /// None if `record` is prose.
    fn board(&self, line: usize, record: Record) -> Result<Option<Board>, ParseError> {
        let n = self.n.unwrap_or(0);
        let (size, queens) = match record {
            Record::Grid(grid) => (grid.n, of_grid(line, grid, &self.conventions)?),
            // `[]` alone is the list of no boards.
            Record::List(list)
                if list.setting == Setting::Worded
                    && if list.length == 0 {
                        !self.has_boards
                    } else {
                        list.length != n as usize && list.least_n() > n
                    } =>
            {
                return Ok(None);
            }
            Record::List(list) if list.length > Problem::MAX_N as usize => {
                (n, Err(format!("a board may have at most {} rows", Problem::MAX_N)))
            }
            Record::List(list) => {
                let base = list.base(&self.conventions).on_line(line)?;
                (if list.columns.is_ok() { list.length as u32 } else { n }, list.queens(base))
            }
            Record::Number(digits) => {
                let is_board = if n == 1 {
                    !self.has_boards && digits.len() == 1
                } else {
                    is_permutation(&digits)
                        || is_packed(&digits)
                            && digits.len().abs_diff(n as usize) <= usize::from(self.is_packed)
                };
                let columns = digits.chars().filter_map(|digit| digit.to_digit(10).map(i64::from));
                return if is_board {
                    self.board(
                        line,
                        Record::List(List::new(columns.collect(), Numbering::Custom(1))),
                    )
                } else {
                    Ok(None)
                };
            }
            // A size, a size and a count, or a name such as `P1`.
            Record::Squares(places)
                if n > 2
                    && matches!(places[..], [only] if only.least_n() > n || only == Place::Pair([n.into(); 2], Numbering::Unstated)) =>
            {
                return Ok(None);
            }
            Record::Squares(places) => (n, self.of_squares(&places, n).on_line(line)?),
            Record::Size([rows, columns]) if [rows, columns] != [i64::from(n); 2] => {
                return Err(ParseError::at(
                    line,
                    format!(
                        "the size is given as {rows} × {columns}, but the boards are judged as {n} × {n}; see --problem"
                    ),
                ));
            }
            Record::Leftover(leftover) if leftover.least_n <= n => {
                let cause = format!(
                    "{} is no board, but may be part of one or state a constraint. Give constraints \
                     with --problem, or put // before the line to make it a comment",
                    leftover.quoted
                );
                return Err(ParseError::at(line, cause));
            }
            Record::Size(_) | Record::Leftover(_) | Record::Pair(_) | Record::End => {
                return Ok(None);
            }
        };
        Ok(Some(Board { line: Some(line), n: size, queens }))
    }

    /// The outer error is the file's, and the inner one the board's.
    fn of_squares(&self, places: &[Place], n: u32) -> Result<Result<Vec<Square>, String>, String> {
        let mut rows = places.iter().filter_map(|place| match place.in_board() {
            Place::Pair([row, _], numbering) => Some((row, numbering)),
            Place::Named(_) => None,
        });
        if let Some((_, numbering)) = rows.clone().next() {
            let base = numbering.base(&self.conventions)?;
            if base == Base::Custom(1)
                && rows.clone().all(|it| it.0 < n.into())
                && rows.any(|it| it.0 == 0)
            {
                return Err(FROM_ZERO.to_owned());
            }
        }
        Ok(places.iter().map(|place| place.in_board().on_board(n, &self.conventions)).collect())
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Entry, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some((line, record)) = self.records.pop_front() {
                // A leftover's line has been counted, and a size is no prose.
                let is_counted = matches!(record, Record::Leftover(_) | Record::Size(_));
                match self.board(line, record).transpose() {
                    Some(board) => return Some(board.map(Entry::Board)),
                    None => self.prose += u64::from(!is_counted),
                }
            } else if self.is_at_end {
                return (self.prose > 0).then(|| Ok(Entry::Prose(std::mem::take(&mut self.prose))));
            } else if let Err(error) = self.read() {
                self.is_at_end = true;
                return Some(Err(error));
            }
        }
    }
}

/// What shows a size, from the weakest up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    One,
    Digits,
    Stated,
    Board,
}

fn size(record: &Record, conventions: &Conventions) -> Option<(Evidence, usize)> {
    Some(match record {
        Record::Grid(grid) if grid.n > 0 => (Evidence::Board, grid.n as usize),
        Record::List(list)
            if list.setting == Setting::Worded
                && (list.length == 0 || list.least_n() as usize > list.length) =>
        {
            return None;
        }
        Record::List(list)
            if list.length > 0
                || list.numbering == Numbering::Format(0) && list.columns.is_ok() =>
        {
            (Evidence::Board, list.length)
        }
        Record::Squares(places) if places.len() > 1 || places[0].least_n() < 2 => {
            // A queen may be missing, so the highest number tells more than the number of squares does.
            let is_from_zero = |place: &Place| matches!(place, Place::Pair(_, it) if it.base(conventions).is_ok_and(|it| it.first() == 0));
            let highest = places
                .iter()
                .map(|it| it.least_n() as usize + usize::from(is_from_zero(it)))
                .max()?;
            (Evidence::Board, highest.clamp(places.len().min(highest + 1), places.len() + 1))
        }
        Record::Size([n, _]) => (Evidence::Stated, usize::try_from(*n).ok()?),
        Record::Number(digits) if is_permutation(digits) => (Evidence::Board, digits.len()),
        Record::Number(digits) if is_packed(digits) => (Evidence::Digits, digits.len()),
        Record::Number(digit) if digit == "1" => (Evidence::One, 1),
        _ => return None,
    })
}

/// Whether a number is surely a board, and no count.
fn is_permutation(digits: &str) -> bool {
    is_packed(digits) && (b'1'..).take(digits.len()).all(|digit| digits.as_bytes().contains(&digit))
}

fn is_packed(digits: &str) -> bool {
    (4..=10).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// The outer error is the file's, and the inner one the board's.
fn of_grid(
    line: usize,
    grid: Grid,
    conventions: &Conventions,
) -> Result<Result<Vec<Square>, String>, ParseError> {
    let star = grid.used.first(Content::Marked(Mark::Blocked));
    match (grid.fault, star) {
        (Some(fault), _) if fault.is_unclear => Err(fault.error),
        (Some(fault), _) => Ok(Err(fault.error.cause)),
        (None, Some(star)) if grid.marks.is_empty() && conventions.symbols.are_usual() => {
            Err(ParseError::at(
                line,
                format!(
                    "this board has no queens; if '{star}' is one, give --symbols 'queen={star}'"
                ),
            ))
        }
        (None, _) => Ok(Ok(grid.marks.into_iter().map(|(square, _)| square).collect())),
    }
}
