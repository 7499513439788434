//! Reads a file as UTF-8, and names the kinds of file that are no text.

use std::io::{Cursor, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::ParseError;

/// A file without its byte-order mark, and in UTF-8 if that mark was of UTF-16.
/// The bytes of any other encoding pass unchanged.
pub struct Decoded {
    pub bytes: Box<dyn Read + Send>,
    pub had_byte_order_mark: bool,
}

/// Wraps `input` in a decoder. It refuses archives, spreadsheets and UTF-32 by their first bytes.
pub fn decode(mut input: impl Read + Send + 'static) -> Result<Decoded, ParseError> {
    let mut start = Vec::new();
    input.by_ref().take(4).read_to_end(&mut start)?;
    let refuse = |what: &str| Err(ParseError::new(format!("this is {what}")));
    match start[..] {
        [0x1f, 0x8b, ..] => return refuse("a gzip file; unpack it first"),
        [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] => {
            return refuse("a spreadsheet or an archive; save it as CSV or plain text");
        }
        [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => return refuse("UTF-32; save it as UTF-8"),
        _ => {}
    }
    let had_byte_order_mark = Encoding::for_bom(&start).is_some();
    let bytes = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Cursor::new(start).chain(input));
    Ok(Decoded { bytes: Box::new(bytes), had_byte_order_mark })
}
