//! Text a line at a time, whichever way lines end. A judge prints millions of boards on one line,
//! so a long line comes in several fragments.

use std::io::BufRead;

use crate::notation::error::ParseError;
use crate::notation::folding::fold;

/// Past this length, a line is cut at a space or a comma.
const FRAGMENT_BYTES: usize = 1 << 16;
/// This is enough for the columns of a million queens.
pub const MAX_ROW_BYTES: usize = 16 << 20;

pub fn too_long(line: usize) -> ParseError {
    ParseError::at(line, format!("a row or a board may be at most {} MiB", MAX_ROW_BYTES >> 20))
}

/// Reads lines, and cuts the long ones.
pub struct Fragments<R> {
    input: R,
    bytes: Vec<u8>,
    /// The line that the latest fragment is on.
    pub line: usize,
    /// Whether the latest fragment is the last of its line.
    pub ends_line: bool,
    follows_carriage_return: bool,
}

impl<R: BufRead> Fragments<R> {
    pub fn new(input: R) -> Self {
        Self { input, bytes: Vec::new(), line: 0, ends_line: true, follows_carriage_return: false }
    }

    /// Replaces `text` with the next fragment. Returns false at the end of the input.
    pub fn read(&mut self, text: &mut String) -> Result<bool, ParseError> {
        let starts_line = std::mem::take(&mut self.ends_line);
        self.line += usize::from(starts_line);
        self.bytes.clear();
        loop {
            let buffer = self.input.fill_buf()?;
            let buffer = &buffer[..buffer.len().min(FRAGMENT_BYTES)];
            if std::mem::take(&mut self.follows_carriage_return) && buffer.starts_with(b"\n") {
                self.input.consume(1);
                continue;
            }
            if buffer.is_empty() && self.bytes.is_empty() && starts_line {
                self.line -= 1;
                self.ends_line = true;
                return Ok(false);
            }
            let line_end = memchr::memchr2(b'\n', b'\r', buffer);
            let is_long = line_end.is_none() && self.bytes.len() >= FRAGMENT_BYTES;
            let pause = is_long.then(|| memchr::memrchr2(b',', b' ', buffer)).flatten();
            let length = line_end.or(pause.map(|at| at + 1)).unwrap_or(buffer.len());
            self.bytes.extend_from_slice(&buffer[..length]);
            self.follows_carriage_return = line_end.is_some_and(|at| buffer[at] == b'\r');
            self.ends_line = line_end.is_some() || buffer.is_empty();
            self.input.consume(length + usize::from(line_end.is_some()));
            if self.ends_line || pause.is_some() {
                break;
            }
            if self.bytes.len() > MAX_ROW_BYTES {
                return Err(too_long(self.line));
            }
        }
        text.clear();
        // An older encoding can matter only in titles and comments.
        match str::from_utf8(&self.bytes) {
            Ok(valid) => text.push_str(&fold(valid)),
            Err(_) => text.push_str(&fold(&String::from_utf8_lossy(&self.bytes))),
        }
        Ok(true)
    }
}
