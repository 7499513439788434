//! Reads a problem file, and accounts for every line of it.

use std::io::Read;

use super::account::Account;
use super::assignments;
use super::facts::{self, Program};
use super::parts::Parts;
use super::sequence::Sequence;
use super::sizes::{self, Numbers};
use super::{fields, position};
use crate::notation::conventions::{Conventions, Mark};
use crate::notation::draft::Draft;
use crate::notation::encoding;
use crate::notation::error::{OnLine, ParseError};
use crate::notation::guard::Unread;
use crate::notation::number::whole_number;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Assembler, Record, SquareGroups, other_puzzle};
use crate::notation::shapes::Purpose;
use crate::notation::tokens::{Lexer, Source, Span};
use crate::notation::vocabulary::Field;

/// Holds a million placed queens in the wordiest format.
const MAX_BYTES: u64 = 64 << 20;
/// Leaves room for a line for each of the most constraints.
const MAX_STATEMENTS: usize = 4_000_000;

/// The problems in `input`. There is at least one.
pub fn read_problems(
    input: impl Read + Send + 'static,
    conventions: &Conventions,
) -> Result<Vec<Draft>, ParseError> {
    let mut bytes = Vec::new();
    encoding::decode(input)?.bytes.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(ParseError::new(format!(
            "a problem file may be at most {} MiB",
            MAX_BYTES >> 20
        )));
    }
    let before_block_end = &bytes[..memchr::memmem::rfind(&bytes, b"*%").map_or(0, |at| at + 1)];
    let line_ends = [b'\n', b'\r'].map(|end| memchr::memchr_iter(end, before_block_end).count());
    let last_block_end = line_ends[0].max(line_ends[1]) + usize::from(!before_block_end.is_empty());
    let mut lexer =
        Lexer::new(&bytes[..], Source::Problem { last_block_end }, &conventions.symbols);
    let mut reader = Reader::new(conventions);
    let mut statements = 0;
    while let Some(statement) = lexer.next()? {
        statements += 1;
        if statements > MAX_STATEMENTS {
            return Err(ParseError::at(
                statement.line,
                format!("a problem file may hold at most {MAX_STATEMENTS} lines"),
            ));
        }
        reader.read(&statement.span())?;
    }
    reader.finish()
}

/// What squares are that have no label of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    None,
    Above(Mark),
    /// They follow a whole list of blocked squares, and may go on with it or be queens.
    Unclear,
}

struct Reader<'a> {
    conventions: &'a Conventions,
    assembler: Assembler,
    sequence: Sequence<'a>,
    program: Option<(usize, Program)>,
    /// Squares with no size above them, which are whole boards.
    loose: SquareGroups,
    label: Label,
    /// Whether the latest problem came from a JSON object, and so is complete.
    follows_object: bool,
    /// Whether any problem is drawn or listed, so that programs' output may stand around it.
    has_boards: bool,
    /// The first line of each list that repeats a column.
    repeating: Vec<usize>,
    account: Account,
}

impl<'a> Reader<'a> {
    fn new(conventions: &'a Conventions) -> Self {
        Self {
            conventions,
            assembler: Assembler::new(Purpose::Problem, conventions),
            sequence: Sequence::new(conventions),
            program: None,
            loose: SquareGroups::default(),
            label: Label::None,
            follows_object: false,
            has_boards: false,
            repeating: Vec::new(),
            account: Account::default(),
        }
    }

    fn read(&mut self, span: &Span) -> Result<(), ParseError> {
        let line = span.line();
        let text = span.text();
        let may_be_decimal = self.conventions.pairs.is_none() && self.label == Label::None;
        let list = span
            .exactly()
            .filter(|[it]| !fields::is_object(it))
            .map_or(span.clone(), |[it]| it.content());
        if span.whole_text().trim().is_empty() && span.is_empty() {
            self.account.guard.add_comment(line, &Unread::line(span.comment()));
            return Ok(());
        } else if text.starts_with("language ESSENCE") || text.starts_with("language Essence") {
            return Ok(());
        } else if sizes::is_range(text) || (may_be_decimal && sizes::is_decimal(text)) {
            self.end_records()?;
            return sizes::range(text)
                .on_line(line)?
                .try_for_each(|n| self.numbers(line, Numbers::One(n)));
        } else if facts::starts(span) {
            self.end_records()?;
            return self.program.get_or_insert_with(|| (line, Program::default())).1.read(span);
        } else if list.first().is_some_and(|it| fields::is_object(&it))
            && list.clone().all(|it| fields::is_object(&it))
        {
            return self.objects(list);
        }
        let assignments = assignments::split(span).unwrap_or_default();
        if assignments.iter().any(|it| it.is_constraint()) {
            self.end_records()?;
            return assignments.iter().try_for_each(|it| self.assign(it));
        }
        if !self.assembler.read(span) {
            self.account.pass(span, &assignments);
        }
        self.take_records()
    }

    fn objects(&mut self, objects: Span) -> Result<(), ParseError> {
        self.end_records()?;
        for object in objects {
            let mut parts = Parts::default();
            fields::read_object(&mut parts, object, self.conventions)?;
            let is_whole = parts.has_size();
            if !is_whole && self.follows_object {
                return Err(ParseError::at(object.line(), "n is missing"));
            }
            self.sequence.constrain(object.line(), parts)?;
            (self.follows_object, self.label) = (is_whole, Label::None);
        }
        Ok(())
    }

    fn assign(&mut self, assignment: &assignments::Assignment) -> Result<(), ParseError> {
        let mut parts = Parts::default();
        assignment.apply(&mut parts, self.conventions)?;
        if let Some((line, n)) = parts.size {
            return self.numbers(line, Numbers::Named(n));
        }
        if let Some((line, board)) = parts.boards.pop() {
            return self.board([line; 2], board);
        }
        if let Some(Field::Squares(mark)) = assignment.field() {
            let goes_on = assignment.value.is_empty() || assignment.value.last_gap().contains(',');
            self.label =
                if goes_on || mark == Mark::Queen { Label::Above(mark) } else { Label::Unclear };
        }
        self.sequence.constrain(assignment.line, parts)
    }

    fn numbers(&mut self, line: usize, numbers: Numbers) -> Result<(), ParseError> {
        (self.label, self.follows_object) = (Label::None, false);
        self.sequence.numbers(line, numbers)
    }

    fn board(&mut self, lines: [usize; 2], board: Draft) -> Result<(), ParseError> {
        (self.label, self.follows_object, self.has_boards) = (Label::None, false, true);
        self.sequence.board(lines, board)
    }

    fn end_records(&mut self) -> Result<(), ParseError> {
        self.assembler.end();
        self.take_records()?;
        self.group_squares(None)
    }

    fn take_records(&mut self) -> Result<(), ParseError> {
        while let Some((line, record)) = self.assembler.take() {
            if !matches!(record, Record::Squares(_) | Record::Unread(_)) {
                self.group_squares(None)?;
            }
            match record {
                Record::Grid(grid) => self.board(
                    [line, grid.last_line],
                    position::of_grid(line, grid, self.conventions)?,
                )?,
                Record::List(list) => {
                    self.repeating.extend(list.has_repeats().then_some(line));
                    self.board(
                        [line; 2],
                        position::of_list(list, self.conventions).on_line(line)?,
                    )?;
                }
                Record::Squares(places) => self.squares(line, places)?,
                Record::Pair(pair) if self.label != Label::None => {
                    self.squares(line, vec![Place::Pair(pair, Numbering::Unstated)])?
                }
                Record::Pair(pair) => self.numbers(line, Numbers::Two(pair))?,
                Record::Number(text) => {
                    self.numbers(line, Numbers::One(whole_number("n", &text).on_line(line)?))?
                }
                Record::Size([rows, columns]) if rows == columns => {
                    self.numbers(line, Numbers::Named(rows))?
                }
                Record::Size([rows, columns]) => {
                    return Err(ParseError::at(
                        line,
                        format!("the size is given as {rows} × {columns}, but a board is square"),
                    ));
                }
                Record::End | Record::SizeInWords(_) => {}
                Record::Unread(unread) => self.account.guard.add(line, *unread),
            }
        }
        Ok(())
    }

    fn squares(&mut self, line: usize, places: Vec<Place>) -> Result<(), ParseError> {
        match (self.label, &places[..]) {
            // A title such as `P1`, unless the board proves to have such a square.
            (Label::None, [Place::Named(name)])
                if name.is_capital()
                    && (self.sequence.has_board()
                        || !self.sequence.has_size()
                        || name.least_n() > 12) =>
            {
                self.account.guard.add(line, Unread::line(&name.to_string().to_uppercase()));
                Ok(())
            }
            (Label::None, [Place::Pair(_, Numbering::Tuple | Numbering::Unstated), ..]) => {
                match self.sequence.awaits_pairs() {
                    true => places.into_iter().try_for_each(|place| match place {
                        Place::Pair(pair, _) => self.numbers(line, Numbers::Two(pair)),
                        Place::Named(_) => Err(ParseError::at(
                            line,
                            "pairs and chess squares need a label here, such as 'queens:'",
                        )),
                    }),
                    false => self.group_squares(Some((line, &places))),
                }
            }
            (Label::Unclear, _) => Err(ParseError::at(
                line,
                "it is unclear whether these squares are blocked too; put 'blocked:' or 'queens:' before them",
            )),
            (label, _) => {
                let mark = if let Label::Above(mark) = label { mark } else { Mark::Queen };
                let places = places.into_iter().map(|place| (line, mark, place));
                self.sequence
                    .constrain(line, Parts { places: places.collect(), ..Parts::default() })
            }
        }
    }

    /// Adds a line of squares to the whole board so far, or with None ends that board.
    fn group_squares(&mut self, squares: Option<(usize, &[Place])>) -> Result<(), ParseError> {
        let mut boards = Vec::new();
        match squares {
            Some((line, places)) => {
                self.loose.push(line, places, |line, board| boards.push((line, board)))
            }
            None => self.loose.end(|line, board| boards.push((line, board))),
        }
        for (line, places) in boards {
            if places.len() < 4 && (self.sequence.has_size() || places.len() > 1) {
                return Err(ParseError::at(
                    line,
                    "these pairs are no whole board; give them a label, such as 'queens:' or 'blocked:'",
                ));
            }
            self.board([line; 2], position::of_squares(places, self.conventions).on_line(line)?)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Draft>, ParseError> {
        if !self.sequence.has_size() && self.program.is_none() {
            self.assembler.expect_one_square();
        }
        self.end_records()?;
        if let Some((line, program)) = self.program.take() {
            self.sequence.join(line, program.finish()?)?;
        }
        self.account.check(0)?;
        let mut drafts = self.sequence.finish(&mut self.account.guard)?;
        let regions = drafts.len();
        if regions > 3 && self.repeating.len() == regions && drafts[0].n() as usize == regions {
            return Err(ParseError::at(self.repeating[0], other_puzzle(regions)));
        }
        self.account.settle(&mut drafts, self.has_boards)?;
        Ok(drafts)
    }
}
