//! Splits lines of CSV into cells.
//!
//! The `csv` crate lets a stray quote swallow all the rows after it, without an error. Here it
//! spoils its own row only.

use std::io;

use super::lines::{Line, Lines};

/// A quote that is still open after this many lines is a stray one.
const MAX_LINES_IN_ROW: usize = 100;
/// A cell has this much room at first, since growing takes longer than reading it.
const USUAL_CELL_BYTES: usize = 64;

/// The fault of a row with a stray quote.
pub const UNPAIRED: &str = "the quotes in this row do not pair up";

/// The cells of a row. They stay bytes, so that any encoding can be written back.
pub type Cells = Vec<Vec<u8>>;

/// Where the splitter is within a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// Nothing but spaces so far in this cell.
    Start,
    /// Within a cell that has no quotes.
    Bare,
    Quoted,
    /// Just after a quote in a quoted cell: its end, or the first of a pair.
    AfterQuote,
    /// After the closing quote and some spaces.
    Closed,
    /// Text follows a closing quote.
    Broken,
}

/// Splits one row, which may come in several lines.
struct Splitter {
    delimiter: u8,
    cells: Cells,
    cell: Vec<u8>,
    state: State,
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            cells: Vec::new(),
            cell: Vec::with_capacity(USUAL_CELL_BYTES),
            state: State::Start,
        }
    }

    fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.state = match (self.state, byte) {
                (State::Broken, _) => return,
                (State::Quoted, b'"') => State::AfterQuote,
                (State::Quoted, _) | (State::AfterQuote, b'"') => self.keep(byte, State::Quoted),
                _ if byte == self.delimiter => {
                    self.cells.push(self.cell.clone());
                    self.cell.clear();
                    State::Start
                }
                (State::Start, b'"') => {
                    self.cell.clear();
                    State::Quoted
                }
                (State::Start, b' ') => self.keep(byte, State::Start),
                (State::Start | State::Bare, _) => self.keep(byte, State::Bare),
                (State::AfterQuote | State::Closed, b' ') => State::Closed,
                (State::AfterQuote | State::Closed, _) => State::Broken,
            };
        }
    }

    fn keep(&mut self, byte: u8, next: State) -> State {
        self.cell.push(byte);
        next
    }

    /// The cells, or None if the quotes do not pair up.
    fn finish(mut self) -> Option<Cells> {
        self.cells.push(self.cell);
        (!matches!(self.state, State::Quoted | State::Broken)).then_some(self.cells)
    }
}

/// The cells of the row that starts on `first` and goes on in `lines` while a quote is open.
/// None, with `lines` as it was, if its quotes do not pair up or it is not `wanted`.
pub fn split_row(
    first: &Line,
    lines: &mut Lines,
    delimiter: u8,
    wanted: impl FnOnce(&Cells) -> bool,
) -> io::Result<Option<Cells>> {
    let mut splitter = Splitter::new(delimiter);
    splitter.feed(&first.bytes);
    let mut taken = Vec::new();
    let mut length = first.bytes.len();
    while splitter.state == State::Quoted
        && taken.len() < MAX_LINES_IN_ROW
        && length < lines.max_bytes
        && let Some(line) = lines.next()?
    {
        splitter.feed(b"\n");
        splitter.feed(&line.bytes);
        length += line.bytes.len();
        taken.push(line);
    }
    let cells =
        splitter.finish().filter(|_| taken.is_empty() || length < lines.max_bytes).filter(wanted);
    if cells.is_none() {
        lines.put_back(taken);
    }
    Ok(cells)
}

/// The cells of a row with an answer, which may have any number of lines. None of those is ever
/// taken for a row, however long the answer is, so a stray quote here spoils all up to the next.
pub fn split_long_row(
    first: &Line,
    lines: &mut Lines,
    delimiter: u8,
) -> io::Result<Result<Cells, String>> {
    let mut splitter = Splitter::new(delimiter);
    let mut length = first.bytes.len();
    let mut last_line = first.number;
    splitter.feed(&first.bytes);
    while (splitter.state == State::Quoted || lines.is_within_long_line)
        && let Some(fragment) = lines.next_fragment()?
    {
        if fragment.number != last_line {
            splitter.feed(b"\n");
        }
        last_line = fragment.number;
        splitter.feed(&fragment.bytes);
        length += fragment.bytes.len() + 1;
        // A row that is too long is still followed to its end, but no longer kept.
        if length > lines.max_bytes {
            splitter.cells = Vec::new();
            splitter.cell = Vec::new();
        }
    }
    Ok(match splitter.finish() {
        None => Err(format!("{UNPAIRED}, up to line {last_line}")),
        Some(_) if length > lines.max_bytes => {
            Err(format!("a row may be at most {} MiB", lines.max_bytes >> 20))
        }
        Some(cells) => Ok(cells),
    })
}

/// The cells of a row of a Markdown table, whose outer bars are optional.
pub fn split_markdown(line: &[u8]) -> Cells {
    let line = line.trim_ascii();
    let mut cells = vec![Vec::new()];
    for &byte in line.strip_prefix(b"|").unwrap_or(line) {
        let cell = cells.last_mut().expect("there is always one");
        match byte {
            b'|' if cell.pop_if(|last| *last == b'\\').is_none() => cells.push(Vec::new()),
            _ => cell.push(byte),
        }
    }
    cells.pop_if(|last| last.is_empty());
    cells.iter().map(|cell| cell.trim_ascii().to_vec()).collect()
}

pub fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}
