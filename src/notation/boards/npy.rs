//! NumPy's .npy files of whole numbers, with a row of columns for each board.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};

use super::board::{Board, Entry};
use super::candidate;
use crate::board::Problem;
use crate::notation::conventions::{Base, Conventions, Symbols};
use crate::notation::error::ParseError;
use crate::notation::place::Numbering;
use crate::notation::records::Record;
use crate::notation::shapes::List;
use crate::notation::tokens::Lexer;

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// How much of a column-major array is turned into rows at a time.
const BLOCK_BYTES: u64 = 8 << 20;

/// The boards in so much of an array show its base.
const SAMPLE_BYTES: usize = 8 << 10;

/// What a file says of its array.
struct Header {
    number_bytes: usize,
    is_signed: bool,
    is_column_major: bool,
    boards: u64,
    /// The rows of each board.
    n: u64,
}

/// Yields the boards of an array.
pub struct ArrayReader {
    pub n: u32,
    /// The base that the first boards show, unless the user has given one.
    pub shown_base: Option<u8>,
    header: Header,
    /// The array's numbers, a board at a time.
    input: Box<dyn Read + Send>,
    boards_left: u64,
    base: Base,
    /// One board's bytes.
    row: Vec<u8>,
}

impl ArrayReader {
    /// Reads the header from `input`, which is just past `MAGIC`.
    pub fn new(
        input: impl Read + Send + 'static,
        conventions: &Conventions,
    ) -> Result<Self, ParseError> {
        let mut input = BufReader::new(input);
        let mut start = [0; 4];
        input.read_exact(&mut start).map_err(cut_short)?;
        let [1, _, low, high] = start else { return Err(unsupported()) };
        let mut text = vec![0; u16::from_le_bytes([low, high]).into()];
        input.read_exact(&mut text).map_err(cut_short)?;
        let header = parse_header(&String::from_utf8_lossy(&text)).ok_or_else(unsupported)?;
        let boards_left = header.boards;
        let n = u32::try_from(header.n)
            .ok()
            .filter(|&n| n <= Problem::MAX_N)
            .ok_or_else(unsupported)?;
        // Boards of no rows take no bytes, so the header alone could promise work without end.
        if n == 0 && boards_left > 1 {
            return Err(unsupported());
        }
        let input: Box<dyn Read + Send> = match header.is_column_major && n > 1 {
            true => Box::new(Transposed::new(input, &header)?),
            false => Box::new(input),
        };
        let base = conventions.base_or(0);
        let row = vec![0; n as usize * header.number_bytes];
        let mut array = Self { n, shown_base: None, header, input, boards_left, base, row };
        if conventions.base.is_none() {
            array.shown_base = array.base_of_first_boards()?;
            array.base = array.shown_base.map_or(base, Base::Shown);
        }
        Ok(array)
    }

    /// The base that the first boards show. They are put back, to be read again.
    fn base_of_first_boards(&mut self) -> Result<Option<u8>, ParseError> {
        let mut bytes = Vec::new();
        let length = self.row.len().max(1);
        self.input
            .by_ref()
            .take(SAMPLE_BYTES.next_multiple_of(length) as u64)
            .read_to_end(&mut bytes)?;
        let lists =
            Vec::from_iter(bytes.chunks_exact(length).map(|row| Record::List(self.list(row))));
        let base = candidate::shown_base(lists.iter(), self.n as usize);
        let rest = std::mem::replace(&mut self.input, Box::new(io::empty()));
        self.input = Box::new(Cursor::new(bytes).chain(rest));
        Ok(base)
    }

    fn list(&self, row: &[u8]) -> List {
        let columns = row.chunks(self.header.number_bytes).map(|bytes| self.number(bytes));
        List::new(columns.collect(), Numbering::Unstated)
    }

    /// The little-endian number in `bytes`.
    fn number(&self, bytes: &[u8]) -> i64 {
        let is_negative = self.header.is_signed && bytes.last().is_some_and(|&high| high >= 0x80);
        bytes.iter().rfold(-i64::from(is_negative), |number, &byte| number << 8 | i64::from(byte))
    }
}

/// Reads the header, which is a dictionary in Python's syntax. It is None for any array that is not
/// supported.
fn parse_header(header: &str) -> Option<Header> {
    let statement = Lexer::value(header, &Symbols::default()).ok()?;
    let members = statement.span().first()?.content();
    let member = |key| members.clone().skip_while(|item| item.text() != key).nth(2);
    let descr = member("descr")?;
    let [sign @ (b'i' | b'u'), size @ (b'1' | b'2' | b'4' | b'8')] = *descr.text().as_bytes()
    else {
        return None;
    };
    let lengths =
        member("shape")?.content().map(|length| u64::try_from(length.whole_number()?).ok());
    let [boards, n] = match lengths.collect::<Option<Vec<_>>>()?[..] {
        [n] => [1, n],
        [boards, n] => [boards, n],
        _ => return None,
    };
    let number_bytes = (size - b'0').into();
    let is_column_major = member("fortran_order")?.text() == "True";
    // The lexer leaves the mark of big-endian numbers in the gap.
    (!descr.gap().contains('>')).then_some(Header {
        number_bytes,
        is_signed: sign == b'i',
        is_column_major,
        boards,
        n,
    })
}

fn unsupported() -> ParseError {
    ParseError::new(
        "a NumPy array must hold little-endian integers, with a row of columns for each board",
    )
}

fn cut_short(error: io::Error) -> ParseError {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => ParseError::new("this NumPy file is cut short"),
        _ => error.into(),
    }
}

fn goes_on() -> ParseError {
    ParseError::new("this NumPy file goes on after its last board")
}

impl Iterator for ArrayReader {
    type Item = Result<Entry, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        let Some(left) = self.boards_left.checked_sub(1) else {
            // Arrays that were joined with `cat` must not pass on the strength of the first.
            let has_more = self.input.read(&mut [0]).is_ok_and(|length| length > 0);
            return has_more.then(|| Err(goes_on()));
        };
        self.boards_left = left;
        Some(self.input.read_exact(&mut self.row).map_err(cut_short).map(|()| {
            let queens = self.list(&self.row).queens(self.base);
            Entry::Board(Board { line: None, n: self.n, queens })
        }))
    }
}

/// A column-major array in the order of its rows. No board is whole before the end, so the array
/// waits in a temporary file.
struct Transposed {
    file: File,
    number_bytes: u64,
    boards: u64,
    n: u64,
    next_board: u64,
    block: Cursor<Vec<u8>>,
}

impl Transposed {
    fn new(input: impl Read, header: &Header) -> Result<Self, ParseError> {
        let number_bytes = header.number_bytes as u64;
        let Header { boards, n, .. } = *header;
        let length = boards.saturating_mul(n * number_bytes);
        let mut file = tempfile::tempfile()?;
        match io::copy(&mut input.take(length.saturating_add(1)), &mut file)? {
            copied if copied < length => Err(cut_short(io::ErrorKind::UnexpectedEof.into())),
            copied if copied > length => Err(goes_on()),
            _ => {
                Ok(Self { file, number_bytes, boards, n, next_board: 0, block: Cursor::default() })
            }
        }
    }

    /// The next boards, as many as fit in `BLOCK_BYTES`.
    fn read_block(&mut self) -> io::Result<Vec<u8>> {
        let all = self.boards;
        let n = self.n;
        let size = self.number_bytes;
        let boards = (BLOCK_BYTES / (n * size)).min(all - self.next_board);
        let mut block = vec![0; (boards * n * size) as usize];
        let mut column = vec![0; (boards * size) as usize];
        for row in 0..n {
            self.file.seek(SeekFrom::Start((row * all + self.next_board) * size))?;
            self.file.read_exact(&mut column)?;
            let places = block.chunks_mut(size as usize).skip(row as usize).step_by(n as usize);
            for (to, from) in places.zip(column.chunks(size as usize)) {
                to.copy_from_slice(from);
            }
        }
        self.next_board += boards;
        Ok(block)
    }
}

impl Read for Transposed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 {
            self.block = Cursor::new(self.read_block()?);
        }
        self.block.read(buffer)
    }
}
