//! Batches in CSV, as spreadsheets save it. Cells stay bytes, so any encoding passes through.

use std::borrow::Cow;
use std::io::{self, Write};

use super::cells::{self, Cells};
use super::lines::{Line, Lines};
use super::{ANSWER_FIELDS, Answer, Fields, Question, Record, Row, output_names, unread};
use crate::notation::error::quoted;
use crate::notation::fields::Stated;
use crate::notation::literal::{Kind, Value};
use crate::notation::vocabulary::{Field, looks_like_constraint};
use crate::notation::{Conventions, ParseError};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// As many as a spreadsheet has. Short rows are padded, so this bounds what a row can cost.
const MAX_COLUMNS: usize = 16_384;

/// Which column holds what, and how the file is written.
pub struct Header {
    delimiter: u8,
    has_byte_order_mark: bool,
    output_names: Vec<Option<Vec<u8>>>,
    /// The columns that state the problem.
    stating: Vec<(usize, String, Field)>,
    /// The columns that only seem to.
    seeming: Vec<(usize, String)>,
}

impl Header {
    /// The header that starts on `line`. None if it names no column `n`, as a title does not.
    pub fn read(
        line: &Line,
        lines: &mut Lines,
        has_byte_order_mark: bool,
    ) -> Result<Option<Self>, ParseError> {
        let fault = |cause: String| ParseError::at(line.number, cause);
        line.check_length().map_err(fault)?;
        let has_size =
            |names: &Cells| names.iter().any(|it| Field::named(&text(it)) == Some(Field::Size));
        for delimiter in DELIMITERS {
            let Some(names) = cells::split_row(line, lines, delimiter, has_size)? else { continue };
            if names.len() > MAX_COLUMNS {
                return Err(fault(format!("a batch may have at most {MAX_COLUMNS} columns")));
            }
            let (mut stating, mut seeming) = (Vec::new(), Vec::new());
            for (column, name) in names.iter().map(|name| text(name).into_owned()).enumerate() {
                match Field::named(&name) {
                    Some(field) => stating.push((column, name, field)),
                    None => seeming.extend(looks_like_constraint(&name).then_some((column, name))),
                }
            }
            for single in [Field::Size, Field::Unique] {
                let mut names = stating.iter().filter(|it| it.2 == single).map(|it| quoted(&it.1));
                if let (Some(first), Some(second)) = (names.next(), names.next()) {
                    return Err(fault(format!("the columns {first} and {second} mean the same")));
                }
            }
            let output_names = output_names(&names.iter().map(Vec::as_slice).collect::<Vec<_>>());
            return Ok(Some(Self {
                delimiter,
                has_byte_order_mark,
                output_names,
                stating,
                seeming,
            }));
        }
        Ok(None)
    }

    pub fn next_row(
        &self,
        lines: &mut Lines,
        conventions: &Conventions,
    ) -> io::Result<Option<Row>> {
        while let Some(line) = lines.next()? {
            if line.is_filler() {
                continue;
            }
            let mut warnings = Vec::new();
            let (cells, question) = match cells::split_row(&line, lines, self.delimiter, |_| true)?
            {
                Some(cells) if cells.iter().all(|cell| is_blank(cell)) => continue,
                Some(cells) => {
                    let question = self.question(&cells, conventions, &mut warnings);
                    (cells, question)
                }
                None => {
                    let cells = line.bytes.split(|&byte| byte == self.delimiter).map(Vec::from);
                    (cells.collect(), Err("the quotes in this row do not pair up".to_owned()))
                }
            };
            let question = line.check_length().and(question);
            return Ok(Some(Row {
                line: line.number,
                question,
                record: Record(Fields::Cells(cells)),
                warnings,
            }));
        }
        Ok(None)
    }

    fn question(
        &self,
        cells: &Cells,
        conventions: &Conventions,
        warnings: &mut Vec<String>,
    ) -> Result<Question, String> {
        let columns = self.output_names.len();
        if !cells.iter().skip(columns).all(|cell| is_blank(cell)) {
            return Err(format!(
                "the row has {} cells, but the header has {columns}; \
                 put quotes around a cell that holds the separator",
                cells.len()
            ));
        }
        let cell = |column: usize| cells.get(column).map(|cell| text(cell)).unwrap_or_default();
        let filled = self.seeming.iter().filter(|(column, _)| !cell(*column).trim().is_empty());
        warnings.extend(filled.map(|(_, name)| unread(name)));
        let texts = Vec::from_iter(self.stating.iter().map(|(column, ..)| cell(*column)));
        let values = Vec::from_iter(texts.iter().map(|it| Value { line: 1, kind: Kind::Text(it) }));
        let stated = self.stating.iter().zip(&values);
        let stated = stated.map(|((_, name, field), value)| Stated { name, field: *field, value });
        super::question(stated.collect(), conventions, warnings)
    }
}

fn text(cell: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(cell)
}

fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

pub struct Writer<W: Write> {
    csv: csv::Writer<W>,
    is_kept: Vec<bool>,
}

impl<W: Write> Writer<W> {
    pub fn new(header: &Header, mut out: W) -> io::Result<Self> {
        // Without the mark, Excel would read UTF-8 as its old code page.
        if header.has_byte_order_mark {
            out.write_all("\u{feff}".as_bytes())?;
        }
        let csv =
            csv::WriterBuilder::new().delimiter(header.delimiter).flexible(true).from_writer(out);
        let is_kept = header.output_names.iter().map(Option::is_some).collect();
        let mut writer = Self { csv, is_kept };
        let names = header.output_names.iter().flatten().map(Vec::as_slice);
        writer.write_cells(names.chain(ANSWER_FIELDS.map(str::as_bytes)))?;
        Ok(writer)
    }

    pub fn write(&mut self, cells: &Cells, answer: Result<&Answer, &str>) -> io::Result<()> {
        let added = match answer {
            Ok(Answer { count, cached }) => {
                [count.as_str(), if *cached { "true" } else { "false" }, ""]
            }
            Err(error) => ["", "", error],
        };
        let padded = cells.iter().map(Vec::as_slice).chain(std::iter::repeat(&[][..]));
        let own: Vec<_> = padded.zip(&self.is_kept).filter(|cell| *cell.1).map(|c| c.0).collect();
        // Cells past the header go last, where they shift no column and are not lost.
        let surplus = cells.iter().skip(self.is_kept.len()).map(Vec::as_slice);
        let surplus = surplus.filter(|cell| !is_blank(cell));
        self.write_cells(own.into_iter().chain(added.map(str::as_bytes)).chain(surplus))
    }

    fn write_cells<'a>(&mut self, cells: impl Iterator<Item = &'a [u8]>) -> io::Result<()> {
        // The crate's own conversion would hide a closed pipe.
        self.csv.write_record(cells.map(inert)).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// `cell`, behind an apostrophe if a spreadsheet would take it for a formula.
fn inert(cell: &[u8]) -> Cow<'_, [u8]> {
    let is_formula = match cell.trim_ascii() {
        [b'=' | b'@', ..] => true,
        signed @ [b'+' | b'-', ..] => {
            !text(signed).replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite)
        }
        _ => false,
    };
    if is_formula { [b"'", cell].concat().into() } else { cell.into() }
}
