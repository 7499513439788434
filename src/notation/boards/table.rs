//! Boards in a table whose header names the columns `row_0`, `row_1` and so on. Spreadsheets and
//! DataFrames may add columns of their own, or move these.

use std::collections::HashMap;

use super::numbers::board_in;
use crate::notation::number::whole_number;

const SPREADSHEET_ERRORS: [&str; 7] =
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];

pub struct Table {
    /// The cell that holds each row's column.
    places: Vec<usize>,
    width: usize,
    /// Whether its lines hold nothing but the boards' columns, in order.
    is_plain: bool,
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';', '\t', '|']).map(|cell| cell.trim().trim_matches('"'))
}

/// Whether a cell of `line` is a failed formula, whose `#` starts no comment.
pub fn has_spreadsheet_error(line: &str) -> bool {
    cells(line).any(|cell| SPREADSHEET_ERRORS.contains(&cell))
}

impl Table {
    /// None if `line` is no such header.
    pub fn of_header(line: &str) -> Option<Self> {
        cells(line).find(|name| name.eq_ignore_ascii_case("row_0"))?;
        let names: HashMap<_, _> = cells(line).map(str::to_lowercase).zip(0..).collect();
        let places =
            Vec::from_iter((0..).map_while(|row| names.get(&format!("row_{row}")).copied()));
        let width = cells(line).count();
        Some(Self { is_plain: places.iter().copied().eq(0..width), places, width })
    }

    pub fn n(&self) -> usize {
        self.places.len()
    }

    /// None if `line` is no row of the table.
    pub fn columns_in(&self, line: &str) -> Option<Result<Vec<i64>, String>> {
        if self.is_plain
            && let Some(columns) = board_in(line, self.n() as u32)
        {
            return Some(columns);
        }
        let cells = Vec::from_iter(cells(line));
        let filled = cells.iter().filter(|cell| cell.contains(char::is_alphanumeric)).count();
        // Files that were joined repeat their header.
        if filled < 2 || Self::of_header(line).is_some() {
            None
        } else if cells.len() == self.width {
            Some(self.places.iter().map(|&at| whole_number("a column", cells[at])).collect())
        } else if self.is_plain {
            None
        } else {
            Some(Err(format!("it has {} cells, but the header has {}", cells.len(), self.width)))
        }
    }
}
