//! Boards in a table whose header names the columns `row_0`, `row_1` and so on. Spreadsheets and
//! DataFrames may add columns of their own, or move these.

use std::collections::HashMap;

use crate::notation::number::whole_number;

pub struct Table {
    /// The cell that holds each row's column.
    places: Vec<usize>,
    width: usize,
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';', '\t', '|']).map(|cell| cell.trim().trim_matches('"'))
}

impl Table {
    /// None if `line` is no such header.
    pub fn of_header(line: &str) -> Option<Self> {
        cells(line).find(|name| name.eq_ignore_ascii_case("row_0"))?;
        let names: HashMap<_, _> = cells(line).map(str::to_lowercase).zip(0..).collect();
        let places = (0..).map_while(|row| names.get(&format!("row_{row}")).copied()).collect();
        Some(Self { places, width: cells(line).count() })
    }

    pub fn n(&self) -> usize {
        self.places.len()
    }

    /// Whether its lines hold nothing but the boards' columns, in order.
    pub fn is_plain(&self) -> bool {
        self.places.iter().copied().eq(0..self.width)
    }

    /// None if `line` is no row of the table.
    pub fn columns_in(&self, line: &str) -> Option<Result<Vec<i64>, String>> {
        let cells = Vec::from_iter(cells(line));
        if cells.iter().filter(|cell| !cell.is_empty()).count() < 2 {
            return None;
        }
        Some(match cells.len() == self.width {
            true => self.places.iter().map(|&at| whole_number("a column", cells[at])).collect(),
            false => {
                Err(format!("it has {} cells, but the header has {}", cells.len(), self.width))
            }
        })
    }
}
