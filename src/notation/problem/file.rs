//! Reads a problem file, and accounts for every line of it.

use std::io::Read;

use super::account::Account;
use super::assignments;
use super::facts::{self, Program};
use super::parts::{MarkedPlace, Parts};
use super::sequence::Sequence;
use super::sizes::{self, Numbers};
use super::{fields, position};
use crate::notation::conventions::{Conventions, Mark};
use crate::notation::draft::Draft;
use crate::notation::encoding;
use crate::notation::error::{OnLine, ParseError};
use crate::notation::guard::Unread;
use crate::notation::located::Located;
use crate::notation::number::whole_number;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Assembler, Record, SquareGroups, other_puzzle};
use crate::notation::shapes::Purpose;
use crate::notation::tokens::{Lexer, Source, Span};
use crate::notation::vocabulary::Field;

/// This is enough for a million placed queens in the wordiest format.
const MAX_BYTES: u64 = 64 << 20;
/// This leaves room for a line for each of the most constraints.
const MAX_STATEMENTS: usize = 4_000_000;

/// The problems in `input`. There is at least one.
pub fn read_problems(
    input: impl Read + Send + 'static,
    conventions: &Conventions,
) -> Result<Vec<Draft>, ParseError> {
    let mut bytes = Vec::new();
    encoding::decode(input)?.bytes.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        let cause = format!("a problem file may be at most {} MiB", MAX_BYTES >> 20);
        return Err(ParseError::new(cause));
    }
    let source = Source::Problem { last_block_end: last_block_end(&bytes) };
    let mut lexer = Lexer::new(&bytes[..], source, &conventions.symbols);
    let mut reader = FileReader::new(conventions);
    let mut statements = 0;
    while let Some(statement) = lexer.next()? {
        statements += 1;
        if statements > MAX_STATEMENTS {
            let cause = format!("a problem file may hold at most {MAX_STATEMENTS} lines");
            return Err(ParseError::at(statement.line, cause));
        }
        reader.read(&statement.span())?;
    }
    reader.finish()
}

/// The line of the last `*%`, or 0 if there is none.
fn last_block_end(bytes: &[u8]) -> usize {
    let Some(at) = memchr::memmem::rfind(bytes, b"*%") else { return 0 };
    let count = |line_end| memchr::memchr_iter(line_end, &bytes[..at]).count();
    count(b'\n').max(count(b'\r')) + 1
}

/// What squares are that have no label of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    None,
    /// They stand under a label that is still open.
    Above(Mark),
    /// They follow a whole list of blocked squares, and may go on with it or be queens.
    Unclear,
}

/// Gives each statement to the reader of its format, and what that finds to the `Sequence`.
struct FileReader<'a> {
    conventions: &'a Conventions,
    assembler: Assembler,
    sequence: Sequence<'a>,
    program: Option<Located<Program>>,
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

impl<'a> FileReader<'a> {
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
        if span.whole_text().trim().is_empty() && span.is_empty() {
            self.account.guard.add_comment(line, &Unread::line(span.comment()));
            return Ok(());
        }
        if text.starts_with("language ESSENCE") || text.starts_with("language Essence") {
            return Ok(());
        }
        let may_be_decimal = self.conventions.pairs.is_none() && self.label == Label::None;
        if sizes::is_range(text) || (may_be_decimal && sizes::is_decimal(text)) {
            self.end_records()?;
            for n in sizes::range(text).on_line(line)? {
                self.numbers(line, Numbers::One(n))?;
            }
            return Ok(());
        }
        if facts::starts(span) {
            self.end_records()?;
            let program =
                self.program.get_or_insert_with(|| Located::new(line, Program::default()));
            return program.value.read(span);
        }
        // Objects may stand bare, or within one list.
        let list = match span.exactly() {
            Some([only]) if !fields::is_object(&only) => only.content(),
            _ => span.clone(),
        };
        if !list.is_empty() && list.clone().all(|it| fields::is_object(&it)) {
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
            self.follows_object = is_whole;
            self.label = Label::None;
        }
        Ok(())
    }

    fn assign(&mut self, assignment: &assignments::Assignment) -> Result<(), ParseError> {
        let mut parts = Parts::default();
        assignment.apply(&mut parts, self.conventions)?;
        if let Some(size) = parts.size {
            return self.numbers(size.line, Numbers::Named(size.value));
        }
        if let Some(board) = parts.boards.pop() {
            return self.board(board.line, board.line, board.value);
        }
        if let Some(Field::Squares(mark)) = assignment.field() {
            let goes_on = assignment.value.is_empty() || assignment.value.last_gap().contains(',');
            self.label =
                if goes_on || mark == Mark::Queen { Label::Above(mark) } else { Label::Unclear };
        }
        self.sequence.constrain(assignment.line, parts)
    }

    fn numbers(&mut self, line: usize, numbers: Numbers) -> Result<(), ParseError> {
        self.label = Label::None;
        self.follows_object = false;
        self.sequence.numbers(line, numbers)
    }

    /// Takes a board that stands from `line` to `last_line`.
    fn board(&mut self, line: usize, last_line: usize, board: Draft) -> Result<(), ParseError> {
        self.label = Label::None;
        self.follows_object = false;
        self.has_boards = true;
        self.sequence.board(line, last_line, board)
    }

    /// Takes all that the assembler still holds, since a statement of another kind has come.
    fn end_records(&mut self) -> Result<(), ParseError> {
        self.assembler.end();
        self.take_records()?;
        self.end_loose_squares()
    }

    /// Takes the records that are whole.
    fn take_records(&mut self) -> Result<(), ParseError> {
        while let Some(Located { line, value: record }) = self.assembler.take() {
            if !matches!(record, Record::Squares(_) | Record::Unread(_)) {
                self.end_loose_squares()?;
            }
            match record {
                Record::Grid(grid) => {
                    let last_line = grid.last_line;
                    let board = position::of_grid(line, grid, self.conventions)?;
                    self.board(line, last_line, board)?;
                }
                Record::List(list) => {
                    if list.has_repeats() {
                        self.repeating.push(line);
                    }
                    let board = position::of_list(list, self.conventions).on_line(line)?;
                    self.board(line, line, board)?;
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
                    let cause =
                        format!("the size is given as {rows} × {columns}, but a board is square");
                    return Err(ParseError::at(line, cause));
                }
                Record::End | Record::SizeInWords(_) => {}
                Record::Unread(unread) => self.account.guard.add(line, *unread),
            }
        }
        Ok(())
    }

    /// Takes the squares of one line, whose meaning depends on the label and the size above them.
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
                if self.sequence.awaits_pairs() {
                    self.pairs_under_size(line, places)
                } else {
                    self.add_loose_squares(line, &places)
                }
            }
            (Label::Unclear, _) => Err(ParseError::at(
                line,
                "it is unclear whether these squares are blocked too; put 'blocked:' or 'queens:' before them",
            )),
            (label, _) => {
                let mark = if let Label::Above(mark) = label { mark } else { Mark::Queen };
                let places = places.into_iter().map(|place| MarkedPlace { line, mark, place });
                self.sequence
                    .constrain(line, Parts { places: places.collect(), ..Parts::default() })
            }
        }
    }

    /// Takes pairs under a size as bare numbers, since only the user can say what they are.
    fn pairs_under_size(&mut self, line: usize, places: Vec<Place>) -> Result<(), ParseError> {
        for place in places {
            let Place::Pair(pair, _) = place else {
                let cause = "pairs and chess squares need a label here, such as 'queens:'";
                return Err(ParseError::at(line, cause));
            };
            self.numbers(line, Numbers::Two(pair))?;
        }
        Ok(())
    }

    /// Adds a line of squares to the whole board so far.
    fn add_loose_squares(&mut self, line: usize, places: &[Place]) -> Result<(), ParseError> {
        let mut boards = Vec::new();
        self.loose.push(line, places, |line, board| boards.push(Located::new(line, board)));
        self.boards_of_squares(boards)
    }

    fn end_loose_squares(&mut self) -> Result<(), ParseError> {
        let mut boards = Vec::new();
        self.loose.end(|line, board| boards.push(Located::new(line, board)));
        self.boards_of_squares(boards)
    }

    fn boards_of_squares(&mut self, boards: Vec<Located<Vec<Place>>>) -> Result<(), ParseError> {
        for Located { line, value: places } in boards {
            if places.len() < 4 && (self.sequence.has_size() || places.len() > 1) {
                return Err(ParseError::at(
                    line,
                    "these pairs are no whole board; give them a label, such as 'queens:' or 'blocked:'",
                ));
            }
            let board = position::of_squares(places, self.conventions).on_line(line)?;
            self.board(line, line, board)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Draft>, ParseError> {
        if !self.sequence.has_size() && self.program.is_none() {
            self.assembler.expect_one_square();
        }
        self.end_records()?;
        if let Some(program) = self.program.take() {
            self.sequence.add_facts(program.line, program.value.finish()?)?;
        }
        self.account.check(0)?;
        let mut drafts = self.sequence.finish(&mut self.account.guard)?;
        // A square table of numbers with repeats in each row is a map of regions, not n boards.
        let regions = drafts.len();
        if regions > 3 && self.repeating.len() == regions && drafts[0].n() as usize == regions {
            return Err(ParseError::at(self.repeating[0], other_puzzle(regions)));
        }
        self.account.settle(&mut drafts, self.has_boards)?;
        Ok(drafts)
    }
}
