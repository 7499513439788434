//! Batches in CSV, as spreadsheets save it, or in a Markdown table.

use std::io;

use super::cells::{self, Cells, is_blank};
use super::columns::{Columns, MAX_COLUMNS};
use super::free_text;
use super::layout::Layout;
use super::lines::{Line, Lines};
use super::row::{Fault, Question, Record, Row, output_names};
use crate::notation::conventions::Conventions;
use crate::notation::error::{OnLine, ParseError};
use crate::notation::guard::Skipped;
use crate::notation::vocabulary::{Field, plain};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// Which column holds what, and how the file is written.
pub struct Table {
    pub delimiter: u8,
    pub has_byte_order_mark: bool,
    /// The line under the header, if this is Markdown.
    pub rule: Option<Cells>,
    pub output_names: Vec<Option<Vec<u8>>>,
    pub layout: Layout,
    columns: Columns,
    conventions: Conventions,
}

/// The cells of a line that is not known to be part of a table, for a message.
pub fn rough_cells(line: &Line) -> Vec<String> {
    let cells = line.bytes.split(|byte| DELIMITERS.contains(byte)).filter(|cell| !is_blank(cell));
    cells
        .take(MAX_COLUMNS)
        .map(|cell| text(cell).trim_matches([' ', '"']).chars().take(40).collect())
        .collect()
}

impl Table {
    /// The table whose header starts on `line`. None if that names no size or board, as a title
    /// does not.
    pub fn read(
        line: &Line,
        lines: &mut Lines,
        has_byte_order_mark: bool,
        columns: &Columns,
        conventions: &Conventions,
    ) -> Result<Option<Self>, ParseError> {
        line.check_length().on_line(line.number)?;
        let is_header = |names: &Cells| {
            let has_others = names.iter().filter(|name| !is_blank(name)).count() > 1;
            names.iter().map(|name| text(name)).any(|name| match columns.field(&name) {
                Some(Field::Board) => {
                    has_others
                        || Field::named(&name).is_none()
                        || name.trim() == plain(&name)
                        || plain(&name) == "fen"
                }
                field => field == Some(Field::Size),
            })
        };
        for delimiter in DELIMITERS {
            let Some(mut names) = cells::split_row(line, lines, delimiter, is_header)? else {
                continue;
            };
            if names.len() > MAX_COLUMNS {
                let cause = format!("a batch may have at most {MAX_COLUMNS} columns");
                return Err(ParseError::at(line.number, cause));
            }
            let rule = if delimiter == b'|' { take_rule(lines)? } else { None };
            if rule.is_some() {
                names = cells::split_markdown(&line.bytes);
            }
            let layout = Layout::new(names.iter().map(|name| text(name)).collect(), columns);
            layout.check(columns).on_line(line.number)?;
            let output_names =
                output_names(&Vec::from_iter(names.iter().map(Vec::as_slice)), columns.added());
            return Ok(Some(Self {
                delimiter,
                has_byte_order_mark,
                rule,
                output_names,
                layout,
                columns: columns.clone(),
                conventions: conventions.clone(),
            }));
        }
        Ok(None)
    }

    /// The next row that is neither blank nor a caption.
    pub fn next_row(&self, lines: &mut Lines, skipped: &mut Skipped) -> io::Result<Option<Row>> {
        while let Some(line) = lines.next_filled()? {
            let cells = match self.rule {
                Some(_) if self.is_caption(&line) => {
                    line.skip(skipped);
                    continue;
                }
                Some(_) => Ok(cells::split_markdown(&line.bytes)),
                None if self.columns.has_answers => {
                    cells::split_long_row(&line, lines, self.delimiter)?
                }
                None => cells::split_row(&line, lines, self.delimiter, |_| true)?
                    .ok_or_else(|| cells::UNPAIRED.to_owned()),
            };
            let (question, cells) = match cells {
                Ok(cells) if cells.iter().all(|cell| is_blank(cell)) => continue,
                Ok(cells) => (self.question(&cells), cells),
                Err(cause) => {
                    let cells = line.bytes.split(|&byte| byte == self.delimiter).map(Vec::from);
                    (Err(Fault::Broken(cause)), cells.collect())
                }
            };
            let question = line.check_length().map_err(Fault::Broken).and(question);
            let answer_cell = self.layout.answer.and_then(|at| cells.get(at));
            let answer = answer_cell.map(|cell| text(cell)).unwrap_or_default();
            return Ok(Some(Row {
                line: line.number,
                question,
                answer,
                record: Record::Cells(cells),
            }));
        }
        Ok(None)
    }

    /// Whether `line` is prose under a Markdown table.
    fn is_caption(&self, line: &Line) -> bool {
        let text = text(&line.bytes);
        !text.contains('|')
            && text.contains(char::is_alphabetic)
            && free_text::may_be_skipped(&text, &self.conventions)
    }

    fn question(&self, cells: &Cells) -> Result<Question, Fault> {
        let width = self.output_names.len();
        if !cells.iter().skip(width).all(|cell| is_blank(cell)) {
            return Err(Fault::Broken(format!(
                "the row has {} cells, but the header has {width}; \
                 put quotes around a cell that holds the separator",
                cells.len()
            )));
        }
        let texts = Vec::from_iter(cells.iter().map(|cell| String::from_utf8_lossy(cell)));
        let cell = |column: usize| texts.get(column).map_or("", |text| text);
        self.layout.question(cell, false, &self.columns, &self.conventions)
    }
}

/// Takes the next line if it is Markdown's rule under a header.
fn take_rule(lines: &mut Lines) -> io::Result<Option<Cells>> {
    let Some(line) = lines.next_filled()? else { return Ok(None) };
    if line.bytes.contains(&b'-') && line.bytes.iter().all(|byte| b"|-: \t".contains(byte)) {
        return Ok(Some(cells::split_markdown(&line.bytes)));
    }
    lines.put_back(vec![line]);
    Ok(None)
}

fn text(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).into_owned()
}
