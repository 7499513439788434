//! JSON Lines in which each line ends with a `checksum` field.
//!
//! The checksum covers the line's text before that field, and a salt: the checksum of another line.
//! The salt ties the line to its file.

use std::io::{self, BufRead, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::server::values::{Checksum, checksum};

/// The salt of a header.
pub const NO_SALT: Checksum = [0; 8];
/// The most bytes in a line. That holds the largest list of boards, and the attempts of a count
/// that had a part for each unit.
const MAX_LINE: u64 = 64 << 20;

/// The seal that ends a line: its checksum field, and the closing brace.
fn seal_text(sum: Checksum) -> String {
    format!(r#","checksum":"{}"}}"#, hex::encode(sum))
}

/// Appends `value`, a struct with at least one field, as a line. Gives its checksum.
pub fn write(out: &mut Vec<u8>, value: &impl Serialize, salt: Checksum) -> Checksum {
    let start = out.len();
    serde_json::to_writer(&mut *out, value).expect("lines are plain data");
    // The seal takes the place of the closing brace.
    out.pop();
    let sum = checksum(&[&salt, &out[start..]]);
    out.extend_from_slice(seal_text(sum).as_bytes());
    out.push(b'\n');
    sum
}

/// What a sound line holds.
pub struct Parsed<T> {
    pub value: T,
    pub checksum: Checksum,
}

/// Reads such lines one at a time.
pub struct Reader<R> {
    source: R,
    line: Vec<u8>,
    /// The number of the present line, from 1.
    pub number: u64,
}

impl<R: BufRead> Reader<R> {
    pub fn new(source: R) -> Self {
        Self { source, line: Vec::new(), number: 0 }
    }

    /// Moves to the next line that is not blank. It gives false at the end of the file.
    pub fn advance(&mut self) -> io::Result<bool> {
        loop {
            self.line.clear();
            self.number += 1;
            if (&mut self.source).take(MAX_LINE).read_until(b'\n', &mut self.line)? == 0 {
                return Ok(false);
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    /// Whether the present line ends with a newline. One that does not was cut short, or is too
    /// long.
    pub fn is_whole(&self) -> bool {
        self.line.ends_with(b"\n")
    }

    /// The present line's value and checksum, or what is wrong with it.
    pub fn parse<T: DeserializeOwned>(&self, salt: Checksum) -> Result<Parsed<T>, String> {
        let line = self.line.trim_ascii_end();
        let number = self.number;
        // Every seal has the same length, whatever its checksum.
        let seal_length = seal_text(salt).len();
        let (content, seal) = line.split_at(line.len().saturating_sub(seal_length));
        let sum = checksum(&[&salt, content]);
        if seal != seal_text(sum).as_bytes() {
            let fault = if self.is_whole() { "fails its checksum" } else { "is cut short" };
            return Err(format!("line {number} {fault}"));
        }
        match serde_json::from_slice(line) {
            Ok(value) => Ok(Parsed { value, checksum: sum }),
            Err(error) => Err(format!("line {number} is malformed: {error}")),
        }
    }

    /// Reads the first line, if it names this `format` and `version`.
    pub fn header<T: DeserializeOwned>(
        &mut self,
        format: &str,
        version: u32,
    ) -> Result<Parsed<T>, String> {
        #[derive(Deserialize)]
        struct Label {
            format: String,
            version: u32,
        }
        if !self.advance().map_err(|error| error.to_string())? {
            return Err("it is empty".to_owned());
        }
        match serde_json::from_slice::<Label>(&self.line).ok().filter(|it| it.format == format) {
            None => Err(format!("its first line is not an {format} header")),
            Some(label) if label.version != version => Err(format!(
                "it has format version {}, but this nqueens reads version {version}",
                label.version
            )),
            Some(_) => self.parse(NO_SALT),
        }
    }
}
