//! Cuts a stream of text into the pieces that can each be a row or a board: its lines, and the
//! innermost lists that programs print, such as `[0, 1, 0]` or each string of `['.Q.', '...']`.
//!
//! A judge prints millions of boards as one list on one line, so nothing here holds a whole line.

use std::collections::VecDeque;
use std::io::BufRead;

use super::ParseError;
use super::conventions::BLANK;
use super::number::digit;

/// Holds the columns of a million queens.
const MAX_PIECE_BYTES: usize = 16 << 20;
const MAX_DEPTH: usize = 16;
const CHUNK_BYTES: usize = 1 << 12;

#[derive(Clone, Debug)]
pub struct Piece {
    pub line: usize,
    /// Without spaces around it. The items of a list have one space between them.
    pub text: String,
    pub origin: Origin,
    /// Whether an empty line or the end of a list of rows comes before it.
    pub follows_break: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A whole line.
    Line,
    /// Text before, between or after lists.
    Fragment,
    List,
    /// A list in parentheses that is in no other.
    Tuple,
    /// The list of a JSON member `columns`.
    Columns,
}

pub struct Pieces<R> {
    input: R,
    cutter: Cutter,
    is_at_end: bool,
}

impl<R: BufRead> Pieces<R> {
    pub fn new(input: R) -> Self {
        let cutter = Cutter { line: 1, start_line: 1, finds_lists: true, ..Cutter::default() };
        Self { input, cutter, is_at_end: false }
    }

    /// Takes brackets for text like any other.
    pub fn of_lines(input: R) -> Self {
        let mut pieces = Self::new(input);
        pieces.cutter.finds_lists = false;
        pieces
    }

    fn read(&mut self) -> Result<(), ParseError> {
        let buffer = self.input.fill_buf()?;
        let length = buffer.len().min(CHUNK_BYTES);
        self.is_at_end = length == 0;
        if self.is_at_end {
            return self.cutter.finish();
        }
        self.cutter.feed(&buffer[..length])?;
        self.input.consume(length);
        Ok(())
    }
}

impl<R: BufRead> Iterator for Pieces<R> {
    type Item = Result<Piece, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.cutter.ready.is_empty() && !self.is_at_end {
            if let Err(error) = self.read() {
                self.is_at_end = true;
                return Some(Err(error));
            }
        }
        self.cutter.ready.pop_front().map(Ok)
    }
}

#[derive(Default)]
struct Cutter {
    finds_lists: bool,
    ready: VecDeque<Piece>,
    /// The text since the last cut, which began on `start_line`.
    pending: Vec<u8>,
    start_line: usize,
    line: usize,
    /// The open lists, outermost first, each with its line.
    open: Vec<(Origin, usize)>,
    /// Whether the innermost open list holds no other so far.
    is_innermost: bool,
    line_has_list: bool,
    follows_break: bool,
    follows_carriage_return: bool,
}

impl Cutter {
    fn feed(&mut self, bytes: &[u8]) -> Result<(), ParseError> {
        let is_cut = |byte: &u8| matches!(byte, b'\n' | b'\r' | b'[' | b']' | b'(' | b')' | 0);
        for part in bytes.split_inclusive(is_cut) {
            let ends_pair = std::mem::take(&mut self.follows_carriage_return) && part == b"\n";
            let (&last, text) = part.split_last().expect("no part is empty");
            self.pending.extend_from_slice(text);
            match last {
                _ if ends_pair => {}
                0 => return Err(ParseError::new("this is a binary file, not text")),
                b'\n' | b'\r' => {
                    self.end_line();
                    self.follows_carriage_return = last == b'\r';
                }
                b'[' | b'(' if self.finds_lists && !self.is_in_comment() => self.open_list(last)?,
                b']' | b')' if !self.open.is_empty() => self.close_list(),
                _ => self.pending.push(last),
            }
        }
        if self.pending.len() > MAX_PIECE_BYTES {
            let cause = format!("a row or a board may be at most {} MiB", MAX_PIECE_BYTES >> 20);
            return Err(ParseError::at(self.start_line, cause));
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), ParseError> {
        self.end_line();
        match self.open.first() {
            Some(&(_, line)) => Err(ParseError::at(line, "this list is never closed")),
            None => Ok(()),
        }
    }

    fn is_in_comment(&self) -> bool {
        matches!(self.pending[..], [b'#' | b'%', ..] | [b'/', b'/', ..]) && self.open.is_empty()
    }

    fn end_line(&mut self) {
        // A parenthesis that stays open is prose, such as a sad face.
        if matches!(self.open[..], [(Origin::Tuple, _)]) && self.is_innermost {
            self.open.clear();
        }
        self.line += 1;
        if !self.open.is_empty() {
            return self.pending.push(b'\n');
        }
        let is_whole = !std::mem::take(&mut self.line_has_list);
        let was_text = self.cut_text(if is_whole { Origin::Line } else { Origin::Fragment });
        self.follows_break |= is_whole && !was_text;
    }

    fn open_list(&mut self, bracket: u8) -> Result<(), ParseError> {
        if self.open.len() >= MAX_DEPTH {
            let cause = format!("lists may nest at most {MAX_DEPTH} deep");
            return Err(ParseError::at(self.line, cause));
        }
        let key = self.pending.trim_ascii_end().strip_suffix(b":").unwrap_or_default();
        let origin = match bracket {
            b'(' if self.open.is_empty() => Origin::Tuple,
            _ if key.trim_ascii_end().ends_with(b"\"columns\"") => Origin::Columns,
            _ => Origin::List,
        };
        if self.open.is_empty() {
            self.cut_text(Origin::Fragment);
        } else {
            self.cut_items(None);
        }
        self.open.push((origin, self.line));
        (self.is_innermost, self.line_has_list) = (true, true);
        Ok(())
    }

    fn close_list(&mut self) {
        let list = self.open.pop().filter(|_| self.is_innermost);
        self.follows_break |= !self.cut_items(list.map(|(origin, _)| origin));
        (self.is_innermost, self.line_has_list) = (false, true);
    }

    /// Returns whether there was any text.
    fn cut_text(&mut self, origin: Origin) -> bool {
        // An older encoding can matter only in titles and comments.
        let text = match std::str::from_utf8(&self.pending) {
            Ok(text) => text.trim().to_owned(),
            Err(_) => String::from_utf8_lossy(&self.pending).trim().to_owned(),
        };
        self.pending.clear();
        let line = std::mem::replace(&mut self.start_line, self.line);
        let is_text = !text.is_empty();
        if is_text {
            self.push(line, text, origin);
        }
        is_text
    }

    /// Makes one piece of a whole `list` of squares or numbers, and returns true. Of anything else
    /// it makes a piece for each item.
    fn cut_items(&mut self, list: Option<Origin>) -> bool {
        let mut pending = std::mem::take(&mut self.pending);
        let text = String::from_utf8_lossy(&pending);
        let line = std::mem::replace(&mut self.start_line, self.line);
        // A board's columns are one piece even if a word stands among them.
        let words = || (list? == Origin::Columns).then(|| Vec::from_iter(items(&text)).join(" "));
        let row = list.and_then(|origin| Some((joined_cells(&text).or_else(words)?, origin)));
        let is_row = row.is_some();
        match row {
            Some((row, origin)) if row.is_empty() && origin != Origin::Columns => {}
            Some((row, origin)) => self.push(line, row, origin),
            None => {
                let origin = list.map_or(Origin::Fragment, |_| Origin::List);
                for (line, text) in (line..).zip(text.split('\n')) {
                    items(text).for_each(|item| self.push(line, unquoted(item), origin));
                }
            }
        }
        pending.clear();
        self.pending = pending;
        is_row
    }

    fn push(&mut self, line: usize, text: String, origin: Origin) {
        // A break is for the next row, so the text around lists passes it on.
        let follows_break = self.follows_break;
        self.follows_break &= origin == Origin::Fragment && text.ends_with([',', ':', '=']);
        self.ready.push_back(Piece { line, text, origin, follows_break });
    }
}

/// The strings, with their quotes, and the words of a list.
fn items(mut text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| c.is_whitespace() || c == ',';
    std::iter::from_fn(move || {
        text = text.trim_start_matches(is_gap);
        let length = match text.chars().next()? {
            quote @ ('"' | '\'') => text[1..].find(quote).map(|end| end + 2),
            _ => text.find(is_gap),
        };
        let item;
        (item, text) = text.split_at(length.unwrap_or(text.len()));
        Some(item)
    })
}

fn unquoted(item: &str) -> String {
    let escaped = item.contains('\\').then(|| serde_json::from_str(item).ok()).flatten();
    escaped.unwrap_or_else(|| item.trim_matches(['"', '\'']).trim().to_owned())
}

/// The items of `list` between spaces, if each is one square or one number.
fn joined_cells(list: &str) -> Option<String> {
    let mut joined = String::with_capacity(list.len());
    for item in items(list) {
        joined.extend((!joined.is_empty()).then_some(' '));
        if item.starts_with(|c: char| c.is_ascii_digit() || c == '-') || digit(item).is_some() {
            joined.push_str(item);
            continue;
        }
        let cell = unquoted(item);
        let mut symbols = cell.chars().filter(|&symbol| super::conventions::is_visible(symbol));
        joined.push(symbols.next().unwrap_or(BLANK));
        if symbols.next().is_some() {
            return None;
        }
    }
    Some(joined)
}
