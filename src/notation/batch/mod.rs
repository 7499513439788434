//! Files of many problems, in CSV, Markdown or JSON Lines, read a row at a time and written back in
//! the same format with their answers. A bad row is a row like any other, with a fault for its
//! question.

mod cells;
mod columns;
mod free_text;
mod json_lines;
mod layout;
mod lines;
mod reader;
mod row;
mod table;
mod table_writer;
#[cfg(test)]
mod tests;
mod writer;

pub use self::columns::{Columns, PUZZLE_FIELDS, Renamed, SIGNS_OF_PUZZLES};
pub use self::json_lines::Objects;
pub use self::reader::{FIRST_ROWS, Reader};
pub use self::row::{Fault, Record, Row};
pub use self::writer::Writer;
