//! Boards in a table whose header numbers the rows, as `row_0,row_1` and `q1,q2` do. Spreadsheets
//! and DataFrames may add columns of their own, or move these.

use std::collections::BTreeMap;

use crate::notation::number::whole_number;
use crate::notation::place::Numbering;
use crate::notation::shapes::{List, list};
use crate::notation::tokens::{Kind, Span};
use crate::notation::vocabulary::{Variable, variable};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// What a header says of the lines under it.
pub struct Table {
    /// The cell that holds each row's column.
    places: Vec<usize>,
    width: usize,
    /// This is None for a table that is aligned with spaces.
    separator: Option<char>,
    numbering: Numbering,
}

/// The cells of `line`, without their quotes.
fn cells(line: &str, separator: Option<char>) -> Vec<&str> {
    let Some(separator) = separator else { return line.split_whitespace().collect() };
    let mut is_quoted = false;
    let is_end = move |symbol| {
        is_quoted ^= symbol == '"';
        symbol == separator && !is_quoted
    };
    line.split(is_end).map(|cell| cell.trim().trim_matches('"')).collect()
}

impl Table {
    /// The table that `line` is the header of, if it is one.
    pub fn of_header(line: &Span) -> Option<Self> {
        if !line.has(Kind::Word) || line.has(Kind::Colon) {
            return None;
        }
        let text = line.whole_text();
        let separator = SEPARATORS.into_iter().find(|&it| text.contains(it));
        let names = cells(text, separator);
        // After a name such as `id`, bare numbers will do.
        let numbered = |name| {
            let bare =
                || separator.and(str::parse(name).ok()).map(|row| Variable { stem: "", row });
            variable(name).or_else(bare)
        };
        let stem = names.iter().rev().find_map(|name| numbered(name))?.stem;
        // For each row of the board, the cell that holds its column.
        let mut rows = BTreeMap::new();
        for (at, name) in names.iter().enumerate() {
            if let Some(variable) = numbered(name).filter(|it| it.stem == stem) {
                rows.insert(variable.row, at);
            }
        }
        let first = i64::from(!rows.contains_key(&0));
        let is_ours = stem.eq_ignore_ascii_case("row") && first == 0;
        let is_in_order =
            !stem.is_empty() || (rows.values().is_sorted() && names[0].eq_ignore_ascii_case("id"));
        // `c1 c2 c3 c4` are chess squares.
        let is_header = stem != "c"
            && rows.keys().copied().eq(first..first + rows.len() as i64)
            && is_in_order
            && (rows.len() > 3 || is_ours && text.contains('_'));
        let numbering = if is_ours { Numbering::Format(0) } else { Numbering::Unstated };
        is_header.then(|| Self {
            places: rows.into_values().collect(),
            width: names.len(),
            separator,
            numbering,
        })
    }

    /// The board in `line`. It is None if that is no row of the table, and so is read as any other
    /// line is.
    pub fn row(&self, line: &Span) -> Option<List> {
        let cells = cells(line.whole_text(), self.separator);
        // A printed DataFrame has no name above its index.
        let shift = usize::from(self.separator.is_none() && cells.len() == self.width + 1);
        let entries = line.clone().filter(list::is_entry).count();
        let is_row = match self.separator {
            Some(_) if self.width > 1 => {
                cells.len() > 1
                    && (entries > 0 || line.has(Kind::Word) && cells.len() == self.width)
            }
            _ => 2 * entries > cells.len(),
        };
        let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1);
        let length = self.places.len();
        // Under such a header, a row of a matrix has a square for each name.
        let digits = |digit: &str| {
            self.places.iter().filter(|&&at| cells.get(at + shift) == Some(&digit)).count()
        };
        let is_matrix = length > 3 && digits("1") == 1 && digits("0") + 1 == length;
        if !is_row
            || is_matrix
            || (filled != self.width + shift && 2 * entries < length && entries != 0)
            || line.has_group() && entries < length
        {
            return None;
        }
        let column = |&at: &usize| whole_number("a column", cells.get(at + shift).unwrap_or(&""));
        if filled > self.width + shift {
            let cause = format!("it has {filled} cells, but the header has {}", self.width);
            return Some(List::broken(length, cause));
        }
        Some(match self.places.iter().map(column).collect() {
            Ok(columns) => List::new(columns, self.numbering),
            Err(cause) => List::broken(length, cause),
        })
    }
}
