//! Turns the records of a text into boards, right or wrong, and accounts for all else.

use std::io::BufRead;
use std::ops::RangeInclusive;

use super::board::{Board, Entry, Queens, in_order};
use super::candidate::{self, Shape};
use super::records::RecordReader;
use super::sift::{Sifted, sift};
use super::survey::Survey;
use crate::board::{Problem, Square};
use crate::notation::conventions::{Conventions, Unclear};
use crate::notation::error::{OnLine, ParseError};
use crate::notation::guard::{BoardGuard, Extent, Unread};
use crate::notation::located::Located;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Grid, Record};
use crate::notation::shapes::{List, Setting};
use crate::notation::whole_board::is_solution;

const DISAGREEING_BASES: &str = "this board counts its rows or columns from another number than the \
                                 others do; give --base 0 or --base 1 to judge all by one";

/// The sizes that people commonly try.
const COMMON_SIZES: RangeInclusive<u32> = 4..=16;

/// Yields the entries of a text.
pub struct TextReader<R> {
    /// The size of the boards that come now.
    pub n: Option<u32>,
    /// Whether the user has given the size, so that no line can change it.
    is_size_given: bool,
    /// A size that a title or a lone number has named since the last board.
    named_size: Option<usize>,
    is_base_given: bool,
    conventions: Conventions,
    records: RecordReader<R>,
    survey: Survey,
    /// One guard for the size. If the file shows none, there is one for each common size.
    guards: Vec<BoardGuard>,
    /// The last line that was skipped though it could be a row.
    last_unread_row: Option<usize>,
    previous: Previous,
    /// A board that follows a change of size.
    waiting: Option<Entry>,
    has_ended: bool,
}

/// The board before, and the shapes that it has been said in.
#[derive(Default)]
struct Previous {
    queens: Vec<Square>,
    shapes: Vec<Shape>,
    /// Its line, if it is a lone queen.
    lone_queen: Option<usize>,
}

/// The queens of a record, and the size that they show.
struct Reading {
    size: u32,
    queens: Queens,
}

impl<R: BufRead> TextReader<R> {
    pub fn new(input: R, n: Option<u32>, conventions: &Conventions) -> Result<Self, ParseError> {
        let mut records = RecordReader::new(input, conventions);
        let survey = Survey::of(&mut records, n)?;
        let mut reader = Self {
            n: survey.n,
            is_size_given: n.is_some(),
            named_size: None,
            is_base_given: conventions.base.is_some(),
            conventions: Conventions { shown_base: survey.base, ..conventions.clone() },
            records,
            guards: survey.n.map_or(COMMON_SIZES, |n| n..=n).map(BoardGuard::new).collect(),
            survey,
            last_unread_row: None,
            previous: Previous::default(),
            waiting: None,
            has_ended: false,
        };
        reader.drop_header()?;
        Ok(reader)
    }

    /// The base that the file's boards show, unless the user has given one.
    pub fn shown_base(&self) -> Option<u8> {
        self.survey.base.filter(|_| !self.is_base_given)
    }

    /// Drops a header, or asks the user about it. pandas may write `0,1,2,3` above its rows, which
    /// is also a wrong board.
    fn drop_header(&mut self) -> Result<(), ParseError> {
        let ready = &mut self.records.ready;
        let mut read =
            ready.iter().enumerate().filter(|(_, it)| !matches!(it.value, Record::Unread(_)));
        let Some((at, Located { line, value: Record::List(first) })) = read.next() else {
            return Ok(());
        };
        if read.next().is_none() {
            return Ok(());
        }
        let is_table = matches!(first.setting, Setting::Alone { .. }) && first.is_counting();
        let is_like_pandas = first.numbering == Numbering::Unstated
            && first.columns.as_ref().is_ok_and(|it| it.first() == Some(&0));
        match self.conventions.has_header {
            Some(true) if is_table => {
                ready.remove(at);
                let n = self.n.unwrap_or(0) as usize;
                self.survey.base = candidate::shown_base(ready.iter().map(|it| &it.value), n);
                self.conventions.shown_base = self.survey.base;
            }
            None if is_table && is_like_pandas => {
                let cause = "this line is either a header or a wrong board; say which with --header yes or --header no";
                return Err(ParseError::at(*line, cause));
            }
            _ => {}
        }
        Ok(())
    }

    /// The entry that `record` gives. It is None if the record is no board, and changes nothing.
    fn entry(&mut self, line: usize, record: Record) -> Result<Option<Entry>, ParseError> {
        match record {
            Record::Unread(unread) => return self.guard(line, &unread),
            Record::Size(size) => return self.state_size(line, size),
            Record::SizeInWords(size) => {
                self.named_size = Some(size);
                return Ok(None);
            }
            _ => {}
        }
        let new_size = self.named_size.take().filter(|&size| {
            !self.is_size_given && candidate::size(&record).is_some_and(|own| own.n == size)
        });
        let resized = new_size.and_then(|size| self.resize(size as u32));
        let entry = match sift(&record, self.n.unwrap_or(0) as usize, &self.survey) {
            Sifted::Board => self.board(line, record)?,
            Sifted::NoBoard => {
                if let Record::Number(digits) = &record {
                    self.named_size = digits.parse().ok();
                }
                self.guard(line, &as_unread(&record))?
            }
            Sifted::Unclear => {
                self.unclear(line, &as_unread(&record), "may be a wrong board, or none")?
            }
        };
        if resized.is_none() {
            return Ok(entry);
        }
        self.waiting = entry;
        Ok(resized)
    }

    /// Takes a stated size, which holds for the boards below it.
    fn state_size(&mut self, line: usize, size: [i64; 2]) -> Result<Option<Entry>, ParseError> {
        let [rows, columns] = size;
        let n = self.n.unwrap_or(0);
        let stated = u32::try_from(rows).ok().filter(|&it| rows == columns && it <= Problem::MAX_N);
        match stated.filter(|&stated| stated == n || !self.is_size_given) {
            Some(stated) => Ok(self.resize(stated)),
            None => {
                let cause = format!(
                    "the size is given as {rows} × {columns}, but the boards are judged as {n} × {n}; see --problem"
                );
                Err(ParseError::at(line, cause))
            }
        }
    }

    /// Changes the size to `n`, and gives the entry that says so if that is new.
    fn resize(&mut self, n: u32) -> Option<Entry> {
        if self.n.replace(n) == Some(n) {
            return None;
        }
        self.guards = vec![BoardGuard::new(n)];
        Some(Entry::Size(n))
    }

    /// Skips text that is no board, unless it could be a constraint or a board that cannot be read.
    fn guard(&mut self, line: usize, unread: &Unread) -> Result<Option<Entry>, ParseError> {
        let n = self.n.unwrap_or(0);
        if unread.rule_from_n.is_some_and(|least| least <= n)
            && self.conventions.unclear != Some(Unclear::Skip)
        {
            let cause = format!(
                "'{}' is no board, but may state a constraint. Give constraints with --problem, or \
                 put // before the line to make it a comment",
                unread.excerpt
            );
            return Err(ParseError::at(line, cause));
        }
        if unread.traces.has_row() {
            self.last_unread_row = Some(line);
        }
        match self.guards.iter_mut().filter_map(|guard| guard.add(line, unread)).min() {
            Some(start) if start < line => {
                let what = format!("on line {line} may end a board that cannot be read");
                self.unclear(start, unread, &what)
            }
            Some(_) => self.unclear(line, unread, "may be a board, but cannot be read as one"),
            None => {
                self.skip(line, unread);
                Ok(None)
            }
        }
    }

    fn skip(&mut self, line: usize, unread: &Unread) {
        if unread.extent != Extent::RestOfLine {
            self.records.skipped.add(line, &unread.excerpt);
        }
    }

    /// Does as `--unclear` says with text of which only the user can say what it is.
    fn unclear(
        &mut self,
        line: usize,
        unread: &Unread,
        what: &str,
    ) -> Result<Option<Entry>, ParseError> {
        let cause = format!("'{}' {what}", unread.excerpt);
        match self.conventions.unclear {
            Some(Unclear::Skip) => {
                self.skip(line, unread);
                Ok(None)
            }
            Some(Unclear::Invalid) => Ok(Some(Entry::Board(Board {
                line: Some(line),
                n: self.n.unwrap_or(0),
                queens: Err(cause),
            }))),
            None => Err(ParseError::at(
                line,
                format!(
                    "{cause}. Give --unclear skip or --unclear invalid, or put // before the line"
                ),
            )),
        }
    }

    /// The entry for a record that is a board. It is None if it only says the board before in
    /// another shape.
    fn board(&mut self, line: usize, record: Record) -> Result<Option<Entry>, ParseError> {
        let n = self.n.unwrap_or(0);
        let shape = candidate::shape(&record).expect("only a board has come this far");
        let Reading { size, queens } = match &record {
            Record::List(list) => self.of_list(list, n).on_line(line)?,
            Record::Number(digits) => {
                let columns = digits.chars().filter_map(|digit| digit.to_digit(10).map(i64::from));
                self.of_list(&List::new(columns.collect(), Numbering::Custom(1)), n)
                    .on_line(line)?
            }
            Record::Squares(places) => self.of_squares(places, n).on_line(line)?,
            Record::Grid(grid) => Reading { size: grid.n, queens: self.of_grid(line, grid)? },
            _ => unreachable!("it has a shape"),
        };
        // A right board must not be called wrong for a base or a size that was only inferred.
        let is_fixed = matches!(
            shape,
            Shape::List { numbering: Numbering::Format(_), .. }
                | Shape::Pairs(Numbering::Format(_))
        );
        if queens.is_err()
            && !self.is_base_given
            && !is_fixed
            && size > 3
            && candidate::firsts(&record).is_some()
        {
            return Err(ParseError::at(line, DISAGREEING_BASES));
        }
        if size != n
            && !self.is_size_given
            && queens.as_ref().is_ok_and(|it| is_telling_solution(it, size))
        {
            let cause = format!(
                "this board is right for n = {size}, but the boards are judged as {n} × {n}. Put \
                 'n = {size}' above it, or give --problem to judge all by one size"
            );
            return Err(ParseError::at(line, cause));
        }
        if self.previous.is_said_again(&queens, shape) {
            return Ok(None);
        }
        Ok(Some(Entry::Board(Board { line: Some(line), n: size, queens })))
    }

    /// Reads a list among boards of `n`. An error is the file's. The board's own is in its queens.
    fn of_list(&self, list: &List, n: u32) -> Result<Reading, String> {
        if list.length > Problem::MAX_N as usize {
            let cause = format!("a board may have at most {} rows", Problem::MAX_N);
            return Ok(Reading { size: n, queens: Err(cause) });
        }
        // A list of another length is wrong in any base.
        let base = match list.numbering.base(&self.conventions) {
            Err(_) if list.length != n as usize || list.columns.is_err() => list.likely_base(),
            base => base?,
        };
        let size = if list.columns.is_ok() { list.length as u32 } else { n };
        Ok(Reading { size, queens: list.queens(base) })
    }

    /// Reads squares among boards of `n`. They have another size only if they are a whole board of
    /// it.
    fn of_squares(&self, places: &[Place], n: u32) -> Result<Reading, String> {
        if let Place::Pair(_, numbering) = places[0].in_board() {
            numbering.base(&self.conventions)?;
        }
        let is_other_size = places.len() > n as usize
            && candidate::firsts(&Record::Squares(places.to_vec())).is_some();
        let size = if is_other_size { places.len() as u32 } else { n };
        let queens: Queens =
            places.iter().map(|it| it.in_board().on_board(size, &self.conventions)).collect();
        let queens = queens.map(in_order);
        let is_smaller = |queens: &Vec<Square>| {
            queens.len() < n as usize && is_telling_solution(queens, queens.len() as u32)
        };
        let size = if !self.is_size_given && queens.as_ref().is_ok_and(is_smaller) {
            places.len() as u32
        } else {
            size
        };
        Ok(Reading { size, queens })
    }

    /// Reads a grid. It is the file's error if the grid may only look wrong for the way that it is
    /// drawn.
    fn of_grid(&mut self, line: usize, grid: &Grid) -> Result<Queens, ParseError> {
        let lone_queen = (grid.n == 1).then_some(line);
        let above = std::mem::replace(&mut self.previous.lone_queen, lone_queen);
        let cause = match (&grid.fault, grid.blocked_symbol()) {
            (Some(fault), _) if fault.is_unclear => return Err(fault.error.clone()),
            (Some(_), _) if self.last_unread_row.is_some_and(|unread| unread + 2 >= line) => {
                "only some rows of this grid can be read; see --symbols".to_owned()
            }
            _ if lone_queen.is_some() && above.is_some_and(|above| above + 1 == line) => {
                "only the queens of this grid can be seen; draw its open squares too".to_owned()
            }
            (Some(fault), _) => return Ok(Err(fault.error.cause.clone())),
            (None, Some(star)) if grid.marks.is_empty() && self.conventions.symbols.are_usual() => {
                format!(
                    "this board has no queens; if '{star}' is one, give --symbols 'queen={star}'"
                )
            }
            (None, _) => return Ok(Ok(grid.marks.iter().map(|mark| mark.square).collect())),
        };
        Err(ParseError::at(line, cause))
    }
}

impl Previous {
    /// Whether `queens` are the board before in a new `shape`. Programs often list a board and then
    /// draw it, some with rows and columns swapped. A swap does not count for n = 4, whose two
    /// boards are each other's image in that way.
    fn is_said_again(&mut self, queens: &Queens, shape: Shape) -> bool {
        let queens = queens.as_deref().unwrap_or_default();
        let is_same = || {
            let mut swapped =
                Vec::from_iter(queens.iter().map(|it| Square::new(it.column, it.row)));
            swapped.sort_unstable();
            queens == self.queens || queens.len() > 4 && swapped == self.queens
        };
        let is_said_again = !queens.is_empty() && !self.shapes.contains(&shape) && is_same();
        if !is_said_again {
            self.shapes.clear();
            self.queens.clear();
            self.queens.extend_from_slice(queens);
        }
        self.shapes.push(shape);
        is_said_again
    }
}

/// Whether `queens` are a solution that shows its size to be `n`. A lone queen or none would be one
/// too, and shows nothing.
fn is_telling_solution(queens: &[Square], n: u32) -> bool {
    n > 3 && is_solution(queens, n)
}

/// The numbers of a record that has proved to be no board, for the guard.
fn as_unread(record: &Record) -> Unread {
    let text = match record {
        Record::Number(digits) => digits.clone(),
        Record::List(list) => list.text(),
        Record::Squares(places) => Vec::from_iter(places.iter().map(Place::to_string)).join(" "),
        _ => "a row of all the squares".to_owned(),
    };
    let is_tabled = matches!(record, Record::List(list) if list.is_tabled);
    Unread {
        extent: if is_tabled { Extent::TableRow } else { Extent::Line },
        ..Unread::line(&text)
    }
}

impl<R: BufRead> Iterator for TextReader<R> {
    type Item = Result<Entry, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            let outcome = if let Some(entry) = self.waiting.take() {
                Ok(Some(entry))
            } else if let Some(record) = self.records.ready.pop_front() {
                self.entry(record.line, record.value)
            } else if self.records.is_at_end {
                self.has_ended = true;
                let skipped = std::mem::take(&mut self.records.skipped);
                Ok((skipped.count > 0).then_some(Entry::Skipped(skipped)))
            } else {
                self.records.read().map(|()| {
                    self.survey.drop_numbers(&mut self.records);
                    None
                })
            };
            self.has_ended |= outcome.is_err();
            if let Some(entry) = outcome.transpose() {
                return Some(entry);
            }
        }
        None
    }
}
