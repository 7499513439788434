//! Numbered lines of bounded length, whichever way they end.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use crate::notation::error::excerpt;
use crate::notation::guard::Skipped;

pub struct Line {
    pub number: usize,
    /// Its text without the line's end, cut short at the limit.
    pub bytes: Vec<u8>,
    is_cut_short: bool,
}

impl Line {
    /// Refuses a line that was cut short.
    pub fn check_length(&self) -> Result<(), String> {
        if self.is_cut_short {
            return Err(format!("a line may be at most {} MiB", self.bytes.len() >> 20));
        }
        Ok(())
    }

    /// Reports this line as skipped.
    pub fn skip(&self, skipped: &mut Skipped) {
        skipped.add(self.number, &excerpt(String::from_utf8_lossy(&self.bytes).trim()));
    }

    /// Whether this is blank, or the fence that Markdown puts around a file.
    fn is_filler(&self) -> bool {
        let text = self.bytes.trim_ascii();
        !self.is_cut_short && (text.is_empty() || text.starts_with(b"```"))
    }
}

/// The lines of an input, which can be put back after a look ahead.
pub struct Lines {
    input: BufReader<Box<dyn Read + Send>>,
    /// The lines that were put back.
    returned: VecDeque<Line>,
    count: usize,
    /// Looking ahead for the LF of a CRLF would stall on a pipe, so it is skipped when it comes.
    follows_carriage_return: bool,
    /// A line that is too long is reported before its end is sought, since it may have none.
    pub is_within_long_line: bool,
    pub max_bytes: usize,
}

impl Lines {
    pub fn new(input: Box<dyn Read + Send>, max_bytes: usize) -> Self {
        let input = BufReader::with_capacity(1 << 16, input);
        Self {
            input,
            returned: VecDeque::new(),
            count: 0,
            follows_carriage_return: false,
            is_within_long_line: false,
            max_bytes,
        }
    }

    /// Makes `lines` the next to be read.
    pub fn put_back(&mut self, lines: Vec<Line>) {
        lines.into_iter().rev().for_each(|line| self.returned.push_front(line));
    }

    /// Whether a whole line that is not blank can be had without waiting for a pipe.
    pub fn has_arrived(&self) -> bool {
        let arrived = self.input.buffer().trim_ascii_start();
        !self.returned.is_empty() || memchr::memchr2(b'\n', b'\r', arrived).is_some()
    }

    /// The next line that is not blank.
    pub fn next_filled(&mut self) -> io::Result<Option<Line>> {
        loop {
            if self.returned.is_empty()
                && !self.is_within_long_line
                && !self.follows_carriage_return
            {
                let empty = self.input.buffer().iter().take_while(|&&byte| byte == b'\n').count();
                self.input.consume(empty);
                self.count += empty;
            }
            match self.next()? {
                Some(line) if line.is_filler() => {}
                line => return Ok(line),
            }
        }
    }

    pub fn next(&mut self) -> io::Result<Option<Line>> {
        if let Some(line) = self.returned.pop_front() {
            return Ok(Some(line));
        }
        while self.is_within_long_line {
            self.read()?;
        }
        self.count += 1;
        self.read()
    }

    /// More of a line that is too long, or else the next line.
    pub fn next_fragment(&mut self) -> io::Result<Option<Line>> {
        if self.is_within_long_line { self.read() } else { self.next() }
    }

    /// Reads to the end of the line, or as far as a line may go.
    fn read(&mut self) -> io::Result<Option<Line>> {
        self.is_within_long_line = false;
        if std::mem::take(&mut self.follows_carriage_return)
            && self.input.fill_buf()?.starts_with(b"\n")
        {
            self.input.consume(1);
        }
        let mut line = Line { number: self.count, bytes: Vec::new(), is_cut_short: false };
        loop {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Ok((!line.bytes.is_empty()).then_some(line));
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            let room = self.max_bytes - line.bytes.len();
            line.bytes.extend_from_slice(&buffer[..length.min(room)]);
            if length > room {
                line.is_cut_short = true;
                self.is_within_long_line = true;
                self.input.consume(room);
                return Ok(Some(line));
            }
            self.follows_carriage_return = buffer.get(length) == Some(&b'\r');
            self.input.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(Some(line));
            }
        }
    }
}
