//! Writes the rows of a batch back in the format that they came in.

use std::io::{self, Write};

use serde_json::Value;

use super::json_lines;
use super::row::Record;
use super::table::Table;
use super::table_writer::TableWriter;

/// Writes rows back with their answers.
pub struct Writer<W: Write>(Sink<W>);

enum Sink<W: Write> {
    Table(Box<TableWriter<W>>),
    JsonLines { out: io::BufWriter<W>, names: &'static [&'static str] },
}

impl<W: Write> Writer<W> {
    /// Writes the header of `table`, with the names that are `added`.
    pub(super) fn of_table(table: &Table, added: &[&str], out: W) -> io::Result<Self> {
        Ok(Self(Sink::Table(Box::new(TableWriter::new(table, added, out)?))))
    }

    pub(super) fn of_json_lines(added: &'static [&'static str], out: W) -> Self {
        Self(Sink::JsonLines { out: io::BufWriter::new(out), names: added })
    }

    /// `record` comes from the reader that made this writer. `added` are a count, whether it was
    /// cached and an error, or for an answer the fields of its mark.
    pub fn write(&mut self, record: &Record, added: &[Value]) -> io::Result<()> {
        match (&mut self.0, record) {
            (Sink::Table(table), Record::Cells(cells)) => table.write(cells, added),
            (Sink::JsonLines { out, names }, Record::Members(members)) => {
                json_lines::write(out, members, names, added)
            }
            _ => unreachable!("a reader's rows are all of its own format"),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Sink::Table(table) => table.flush(),
            Sink::JsonLines { out, .. } => out.flush(),
        }
    }
}
