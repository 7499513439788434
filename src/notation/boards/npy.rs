//! NumPy's .npy files of whole numbers, with a row of columns for each board.

use std::io::{self, Read};

use super::Entry;
use super::numbers::of_columns;
use crate::board::Problem;
use crate::notation::conventions::Base;
use crate::notation::literal::Scanner;
use crate::notation::{Conventions, ParseError};

pub const MAGIC: &[u8] = b"\x93NUMPY";

pub struct Array<R> {
    pub n: u32,
    input: R,
    boards_left: u64,
    number_bytes: usize,
    is_signed: bool,
    base: Base,
    /// One board's bytes.
    row: Vec<u8>,
}

impl<R: Read> Array<R> {
    /// `input` is just past `MAGIC`.
    pub fn new(mut input: R, conventions: &Conventions) -> Result<Self, ParseError> {
        let mut start = [0; 4];
        input.read_exact(&mut start).map_err(cut_short)?;
        let [1, _, low, high] = start else { return Err(unread()) };
        let mut header = vec![0; u16::from_le_bytes([low, high]).into()];
        input.read_exact(&mut header).map_err(cut_short)?;
        let (number_bytes, is_signed, [boards_left, n]) =
            describe(&String::from_utf8_lossy(&header)).ok_or_else(unread)?;
        let n = u32::try_from(n).ok().filter(|&n| n <= Problem::MAX_N).ok_or_else(unread)?;
        // Boards of no rows take no bytes, so the header alone could promise work without end.
        if n == 0 && boards_left > 1 {
            return Err(unread());
        }
        let (base, row) = (conventions.base_or(0), vec![0; n as usize * number_bytes]);
        Ok(Self { n, input, boards_left, number_bytes, is_signed, base, row })
    }

    fn number(&self, bytes: &[u8]) -> i64 {
        let is_negative = self.is_signed && bytes.last().is_some_and(|&high| high >= 0x80);
        bytes.iter().rfold(-i64::from(is_negative), |number, &byte| number << 8 | i64::from(byte))
    }
}

/// The bytes of a number, whether it has a sign, and the shape.
fn describe(header: &str) -> Option<(usize, bool, [u64; 2])> {
    let header = Scanner::new(header, 1).value().ok()?;
    let text = |key| header.member(key)?.text(key).ok();
    let [b'<' | b'|', sign @ (b'i' | b'u'), size @ (b'1' | b'2' | b'4' | b'8')] =
        *text("descr")?.as_bytes()
    else {
        return None;
    };
    let lengths = header.member("shape")?.list("").ok()?.iter();
    let lengths = lengths.map(|length| u64::try_from(length.number("").ok()?).ok());
    let shape = match lengths.collect::<Option<Vec<_>>>()?[..] {
        [n] => [1, n],
        [boards, n] => [boards, n],
        _ => return None,
    };
    (text("fortran_order")? == "False").then_some(((size - b'0').into(), sign == b'i', shape))
}

fn unread() -> ParseError {
    ParseError::new(
        "a NumPy array must hold integers in C order, with a row of columns for each board",
    )
}

fn cut_short(error: io::Error) -> ParseError {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => ParseError::new("this NumPy file is cut short"),
        _ => error.into(),
    }
}

impl<R: Read> Iterator for Array<R> {
    type Item = Result<Entry, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        let Some(left) = self.boards_left.checked_sub(1) else {
            // Arrays that were joined with `cat` must not pass on the strength of the first.
            let has_more = self.input.read(&mut [0]).is_ok_and(|length| length > 0);
            return has_more
                .then(|| Err(ParseError::new("this NumPy file goes on after its last board")));
        };
        self.boards_left = left;
        Some(self.input.read_exact(&mut self.row).map_err(cut_short).map(|()| {
            let columns = self.row.chunks(self.number_bytes).map(|bytes| self.number(bytes));
            Entry::Board(of_columns(None, &Vec::from_iter(columns), self.base))
        }))
    }
}
