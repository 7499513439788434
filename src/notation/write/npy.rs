//! NumPy's .npy format. Its header has the number of boards, so they wait in a temporary file.

use std::io::{self, Seek, Write};

use tempfile::SpooledTempFile;

const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";
/// The header is padded to a multiple of this.
const ALIGNMENT: usize = 64;
/// Up to this, the boards wait in memory.
const MEMORY_BYTES: usize = 32 << 20;
const BUFFER_BYTES: usize = 1 << 16;

/// An array of boards that is being written.
pub struct Array {
    n: u32,
    boards: u64,
    buffer: Vec<u8>,
    file: SpooledTempFile,
}

impl Array {
    pub fn new(n: u32) -> Self {
        Self { n, boards: 0, buffer: Vec::new(), file: SpooledTempFile::new(MEMORY_BYTES) }
    }

    /// Whether each column fits in one byte. Otherwise it takes four.
    fn is_of_bytes(&self) -> bool {
        self.n <= 256
    }

    pub fn push(&mut self, columns: impl Iterator<Item = u32>) -> io::Result<()> {
        self.boards += 1;
        if self.is_of_bytes() {
            self.buffer.extend(columns.map(|column| column as u8));
        } else {
            self.buffer.extend(columns.flat_map(u32::to_le_bytes));
        }
        if self.buffer.len() >= BUFFER_BYTES {
            self.file.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    /// Writes the header, and then all the boards.
    pub fn write_to(&mut self, out: &mut impl Write) -> io::Result<()> {
        let kind = if self.is_of_bytes() { "|u1" } else { "<u4" };
        let shape = (self.boards, self.n);
        let text = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape:?}}}");
        let start = MAGIC_AND_VERSION.len() + size_of::<u16>();
        let length = (start + text.len() + 1).next_multiple_of(ALIGNMENT) - start;
        let text = format!("{text:width$}\n", width = length - 1);
        out.write_all(
            &[MAGIC_AND_VERSION, &(length as u16).to_le_bytes(), text.as_bytes()].concat(),
        )?;
        self.file.rewind()?;
        // Standard output would write each piece up to a line end by itself.
        io::copy(&mut io::BufReader::with_capacity(1 << 20, &mut self.file), out)?;
        out.write_all(&self.buffer)
    }
}
