//! Writes a table's rows back with their answers. Cells stay bytes, so any encoding passes through.

use std::borrow::Cow;
use std::io::{self, Write};

use serde_json::Value;

use super::cells::{Cells, is_blank};
use super::table::Table;

/// Writes CSV, or Markdown, which is CSV with bars and no quotes.
pub struct TableWriter<W: Write> {
    csv: csv::Writer<W>,
    /// For each of the user's columns, whether it is written back.
    is_kept: Vec<bool>,
    is_markdown: bool,
}

impl<W: Write> TableWriter<W> {
    /// Writes the header of `table`, with the names that are `added`.
    pub fn new(table: &Table, added: &[&str], mut out: W) -> io::Result<Self> {
        // Without the mark, Excel would read UTF-8 as its old code page.
        if table.has_byte_order_mark {
            out.write_all("\u{feff}".as_bytes())?;
        }
        let quotes =
            if table.rule.is_some() { csv::QuoteStyle::Never } else { csv::QuoteStyle::Necessary };
        let csv = csv::WriterBuilder::new()
            .delimiter(table.delimiter)
            .quote_style(quotes)
            .flexible(true)
            .from_writer(out);
        let is_kept = table.output_names.iter().map(Option::is_some).collect();
        let mut writer = Self { csv, is_kept, is_markdown: table.rule.is_some() };
        let names = table.output_names.iter().flatten().map(Vec::as_slice);
        writer.write_cells(names.chain(added.iter().map(|name| name.as_bytes())))?;
        if let Some(rule) = &table.rule {
            writer.write(rule, &vec!["---".into(); added.len()])?;
        }
        Ok(writer)
    }

    pub fn write(&mut self, cells: &Cells, added: &[Value]) -> io::Result<()> {
        let added = Vec::from_iter(added.iter().map(|value| match value {
            Value::String(text) => Cow::from(text),
            Value::Null => Cow::default(),
            other => other.to_string().into(),
        }));
        let padded = cells.iter().map(Vec::as_slice).chain(std::iter::repeat(&[][..]));
        let own = padded.zip(&self.is_kept).filter(|(_, is_kept)| **is_kept);
        let own = Vec::from_iter(own.map(|(cell, _)| cell));
        // Cells past the header go last, where they shift no column and are not lost.
        let surplus = cells.iter().skip(self.is_kept.len()).map(Vec::as_slice);
        let surplus = surplus.filter(|cell| !is_blank(cell));
        self.write_cells(own.into_iter().chain(added.iter().map(|it| it.as_bytes())).chain(surplus))
    }

    fn write_cells<'a>(&mut self, cells: impl Iterator<Item = &'a [u8]>) -> io::Result<()> {
        let written = if self.is_markdown {
            // An empty cell at each end gives the outer bars.
            let cells = [Vec::new()].into_iter().chain(cells.map(padded)).chain([Vec::new()]);
            self.csv.write_record(cells)
        } else {
            self.csv.write_record(cells.map(inert))
        };
        // The crate's own conversion would hide a closed pipe.
        written.map_err(|error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// `cell` as Markdown has it: between spaces, and with its bars escaped.
fn padded(cell: &[u8]) -> Vec<u8> {
    [b" ", &Vec::from_iter(cell.split(|&byte| byte == b'|')).join(&b"\\|"[..])[..], b" "].concat()
}

/// `cell`, behind an apostrophe if a spreadsheet would take it for a formula.
fn inert(cell: &[u8]) -> Cow<'_, [u8]> {
    let is_formula = match cell.trim_ascii() {
        [b'=' | b'@', ..] => true,
        signed @ [b'+' | b'-', ..] => !String::from_utf8_lossy(signed)
            .replace(',', ".")
            .parse::<f64>()
            .is_ok_and(f64::is_finite),
        _ => false,
    };
    if is_formula { [b"'", cell].concat().into() } else { cell.into() }
}
