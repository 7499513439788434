//! Tells the format of a batch from its first lines, and then reads its rows.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use super::columns::{self, Columns};
use super::free_text::check_title;
use super::json_lines::Objects;
use super::lines::{Line, Lines};
use super::row::{Fault, Row};
use super::table;
use super::writer::Writer;
use crate::notation::conventions::Conventions;
use crate::notation::encoding;
use crate::notation::error::{ParseError, quoted};
use crate::notation::guard::Skipped;

/// This holds every square of the largest board that can be counted, several times over.
const MAX_ROW_BYTES: usize = 1 << 20;
/// This holds the longest answer, even if JSON escapes each of its bytes.
const MAX_ROW_BYTES_WITH_ANSWER: usize = 8 << 20;
/// The header or first record must come within this many lines that are not blank.
const MAX_PREAMBLE_LINES: usize = 100;
/// A column that shows itself to be unsettled within this many rows stops the batch.
pub const FIRST_ROWS: usize = 100;

enum Format {
    Table(table::Table),
    JsonLines(Objects),
}

/// Yields rows until the input ends or cannot be read.
pub struct Reader {
    lines: Lines,
    format: Format,
    /// The rows that were read ahead, to see whether a column is unsettled.
    first_rows: VecDeque<Row>,
    /// The names of the fields that each row gains.
    added: &'static [&'static str],
    skipped: Skipped,
}

impl Reader {
    /// Reads the header and the first rows. Of a pipe it takes only those that have arrived, since
    /// its writer may be waiting for their answers.
    pub fn new(
        input: impl Read + Send + 'static,
        is_pipe: bool,
        columns: Columns,
        conventions: Conventions,
    ) -> Result<Self, ParseError> {
        let decoded = encoding::decode(input)?;
        let max_bytes = if columns.has_answers { MAX_ROW_BYTES_WITH_ANSWER } else { MAX_ROW_BYTES };
        let mut lines = Lines::new(decoded.bytes, max_bytes);
        let added = columns.added();
        let mut skipped = Skipped::default();
        let format =
            recognise(&mut lines, decoded.had_byte_order_mark, columns, conventions, &mut skipped)?;
        let needs_rows = !matches!(&format, Format::Table(table) if !table.layout.needs_rows());
        let mut reader = Self { lines, format, first_rows: VecDeque::new(), added, skipped };
        while needs_rows
            && reader.first_rows.len() < FIRST_ROWS
            && (!is_pipe || reader.first_rows.is_empty() || reader.lines.has_arrived())
            && let Some(row) = reader.read(true)?
        {
            if let Err(Fault::Unsettled(cause)) = row.question {
                return Err(ParseError::at(row.line, cause));
            }
            reader.first_rows.push_back(row);
        }
        Ok(reader)
    }

    /// Reads a row, which `is_first` if it is one of the `FIRST_ROWS`.
    fn read(&mut self, is_first: bool) -> io::Result<Option<Row>> {
        let row = match &mut self.format {
            Format::Table(table) => table.next_row(&mut self.lines, &mut self.skipped)?,
            Format::JsonLines(objects) => {
                objects.next_row(&mut self.lines, is_first, &mut self.skipped)?
            }
        };
        if let Some(Row { line, question: Ok(question), .. }) = &row {
            let first = question.skipped.first.as_ref().map(|(_, text)| (*line, text.clone()));
            self.skipped.absorb(&Skipped { count: question.skipped.count, first });
        }
        Ok(row)
    }

    /// What to tell the user of the lines and the columns that have not been read so far.
    pub fn notes(&self) -> Vec<String> {
        let names = match &self.format {
            Format::Table(table) => Vec::from_iter(table.layout.unread_names()),
            Format::JsonLines(objects) => Vec::from_iter(&objects.unread_names),
        };
        let shown =
            Vec::from_iter(names.iter().take(10).map(|name| quoted(name.trim()))).join(", ");
        let of_columns = match names.len() {
            0 => None,
            1 => Some(format!("the column {shown} is passed through unread")),
            2..=10 => Some(format!("the columns {shown} are passed through unread")),
            _ => Some(format!("the columns {shown} and others are passed through unread")),
        };
        self.skipped.note().into_iter().chain(of_columns).collect()
    }

    /// Whether the next row can be had without waiting for a pipe.
    pub fn has_arrived(&self) -> bool {
        !self.first_rows.is_empty() || self.lines.has_arrived()
    }

    /// A writer of this reader's format. It starts with the header, if there is one.
    pub fn writer<W: Write>(&self, out: W) -> io::Result<Writer<W>> {
        match &self.format {
            Format::Table(table) => Writer::of_table(table, self.added, out),
            Format::JsonLines(_) => Ok(Writer::of_json_lines(self.added, out)),
        }
    }
}

impl Iterator for Reader {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.first_rows.pop_front().map(Ok).or_else(|| self.read(false).transpose())
    }
}

/// Reads up to the first row. The guard must let pass what stands above a header.
fn recognise(
    lines: &mut Lines,
    has_byte_order_mark: bool,
    columns: Columns,
    conventions: Conventions,
    skipped: &mut Skipped,
) -> Result<Format, ParseError> {
    let mut preamble = Vec::<Line>::new();
    while preamble.len() < MAX_PREAMBLE_LINES
        && let Some(line) = lines.next_filled()?
    {
        let text = line.bytes.trim_ascii();
        if text.contains(&0) {
            return Err(ParseError::binary());
        }
        if text.starts_with(b"{") {
            preamble.push(line);
            lines.put_back(preamble);
            return Ok(Format::JsonLines(Objects::new(columns, conventions)));
        }
        if preamble.is_empty() && (text == b"[" || text.starts_with(b"[{")) {
            let cause = "this is one JSON list, but a batch has one object a line; `jq -c '.[]'` converts it";
            return Err(ParseError::at(line.number, cause));
        }
        if let Some(table) =
            table::Table::read(&line, lines, has_byte_order_mark, &columns, &conventions)?
        {
            preamble.iter().try_for_each(|line| check_title(line, &conventions))?;
            preamble.iter().for_each(|line| line.skip(skipped));
            return Ok(Format::Table(table));
        }
        preamble.push(line);
    }
    let Some(first) = preamble.first() else { return Err(ParseError::new("the input is empty")) };
    let names = preamble
        .iter()
        .map(table::rough_cells)
        .find(|it| it.len() > 1)
        .unwrap_or_else(|| table::rough_cells(first));
    let cause = format!(
        "a batch is CSV with a header that names a column n, or JSON Lines with objects such as \
         {{\"n\": 8}}. If the size has another name, give something like {}",
        columns.to_read(columns::likely_size(&names), "n")
    );
    Err(ParseError::at(first.number, cause))
}
