//! Files of many problems, in CSV or JSON Lines, read a row at a time and written back in the same
//! format with their answers. A bad row is a row like any other, with an error for its question.

mod cells;
mod json_lines;
mod lines;
mod table;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Write};

use super::error::quoted;
use super::fields::{self, Stated};
use super::{Conventions, ParseError, encoding};
use crate::board::Problem;
use lines::Lines;

/// The header or first record must come within this many lines.
const MAX_PREAMBLE_LINES: usize = 100;

/// The fields that a row gains.
const ANSWER_FIELDS: [&str; 3] = ["count", "cached", "error"];

/// What a row asks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub problem: Problem,
    pub unique: bool,
}

/// A row's count, in decimal digits, and whether the cache had it.
pub struct Answer {
    pub count: String,
    pub cached: bool,
}

pub struct Row {
    /// The line on which the row starts, from 1.
    pub line: usize,
    pub question: Result<Question, String>,
    pub record: Record,
    /// What the user should know about how it was read, such as a constraint that was not.
    pub warnings: Vec<String>,
}

/// The user's own fields of a row, to be written back.
pub struct Record(Fields);

enum Fields {
    Cells(Vec<Vec<u8>>),
    /// The members of a JSON object, each followed by a comma.
    Members(String),
}

/// Yields rows until the input ends or cannot be read.
pub struct Reader {
    lines: Lines,
    /// None for JSON Lines.
    header: Option<table::Header>,
    conventions: Conventions,
}

impl Reader {
    /// Reads as far as it takes to recognise the format.
    pub fn new(
        input: impl Read + Send + 'static,
        conventions: Conventions,
    ) -> Result<Self, ParseError> {
        let decoded = encoding::decode(input)?;
        let mut lines = Lines::new(decoded.bytes);
        let mut preamble = Vec::new();
        while preamble.len() < MAX_PREAMBLE_LINES
            && let Some(line) = lines.next()?
        {
            let text = line.bytes.trim_ascii();
            if text.starts_with(b"{") {
                preamble.push(line);
                lines.put_back(preamble);
                return Ok(Self { lines, header: None, conventions });
            }
            if preamble.is_empty() && (text == b"[" || text.starts_with(b"[{")) {
                let cause = "this is one JSON list, but a batch has one object a line; \
                             `jq -c '.[]'` converts it";
                return Err(ParseError::at(line.number, cause));
            }
            if let Some(header) =
                table::Header::read(&line, &mut lines, decoded.had_byte_order_mark)?
            {
                return Ok(Self { lines, header: Some(header), conventions });
            }
            if !text.is_empty() {
                preamble.push(line);
            }
        }
        Err(match preamble.first() {
            None => ParseError::new("the input is empty"),
            Some(line) => ParseError::at(
                line.number,
                "a batch is CSV with a header that names a column n, \
                 or JSON Lines with objects such as {\"n\": 8}",
            ),
        })
    }

    /// A writer of this reader's format. It starts with the header, if there is one.
    pub fn writer<W: Write>(&self, out: W) -> io::Result<Writer<W>> {
        Ok(Writer(match &self.header {
            Some(header) => Sink::Table(Box::new(table::Writer::new(header, out)?)),
            None => Sink::JsonLines(io::BufWriter::new(out)),
        }))
    }
}

impl Iterator for Reader {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        match &self.header {
            Some(header) => header.next_row(&mut self.lines, &self.conventions),
            None => json_lines::next_row(&mut self.lines, &self.conventions),
        }
        .transpose()
    }
}

/// Writes rows back with their answers.
pub struct Writer<W: Write>(Sink<W>);

enum Sink<W: Write> {
    Table(Box<table::Writer<W>>),
    JsonLines(io::BufWriter<W>),
}

impl<W: Write> Writer<W> {
    /// `record` comes from the reader that made this writer.
    pub fn write(&mut self, record: &Record, answer: Result<&Answer, &str>) -> io::Result<()> {
        match (&mut self.0, &record.0) {
            (Sink::Table(table), Fields::Cells(cells)) => table.write(cells, answer),
            (Sink::JsonLines(out), Fields::Members(members)) => {
                json_lines::write(out, members, answer)
            }
            _ => unreachable!("a reader's rows are all of its own format"),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Sink::Table(table) => table.flush(),
            Sink::JsonLines(out) => out.flush(),
        }
    }
}

/// What `stated` asks. Those of its fields that are the user's own join the `warnings`.
fn question(
    mut stated: Vec<Stated>,
    conventions: &Conventions,
    warnings: &mut Vec<String>,
) -> Result<Question, String> {
    let own = stated.extract_if(.., |stated| fields::is_users_own(stated, conventions));
    warnings.extend(own.map(|stated| unread(stated.name)));
    let mut draft = fields::problem(&stated, 1, conventions).map_err(|error| error.cause)?;
    warnings.append(&mut draft.notes);
    Ok(Question { unique: draft.unique, problem: draft.finish() })
}

fn unread(name: &str) -> String {
    format!(
        "{} looks like a constraint, but is not read as one; those are queens, blocked, \
         excluded_diagonals and board",
        quoted(name.trim())
    )
}

/// The name under which each of a row's fields is written back, or None to leave it out.
///
/// With all of `ANSWER_FIELDS` the row is an earlier run's output, and they are replaced. With only
/// some, they are the user's own, and are kept under a name such as `input_count`.
fn output_names(names: &[&[u8]]) -> Vec<Option<Vec<u8>>> {
    let is = |name: &[u8], field: &str| name.trim_ascii().eq_ignore_ascii_case(field.as_bytes());
    let is_output = ANSWER_FIELDS.iter().all(|field| names.iter().any(|name| is(name, field)));
    let output_name = |&name: &&[u8]| match ANSWER_FIELDS.iter().any(|field| is(name, field)) {
        true if is_output => None,
        true => Some([b"input_", name.trim_ascii()].concat()),
        false => Some(name.to_vec()),
    };
    names.iter().map(output_name).collect()
}
