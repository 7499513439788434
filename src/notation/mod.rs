//! Text to problems and boards, and boards to text. docs/formats.md describes every format.
//!
//! ```text
//! bytes ──▶ tokens ──▶ shapes ──▶ records ──▶ problem, boards
//! ```
//!
//! Nothing is skipped unless it is known to be harmless. What no shape takes is prose or a leftover, and
//! a leftover is refused. `batch` reads each of its cells in the same way.

pub mod batch;
pub mod boards;
mod chess;
mod conventions;
mod draft;
mod encoding;
mod error;
mod fen;
mod number;
mod place;
mod problem;
mod records;
mod shapes;
#[cfg(test)]
mod tests;
mod tokens;
mod vocabulary;
mod write;

pub use conventions::{Conventions, Mark, Symbols};
pub use draft::{Amendments, Draft};
pub use encoding::decode;
pub use error::{ParseError, printable};
pub use place::Place;
pub use problem::{diagonals_in, places_in, read_position, read_problems, read_sizes};
pub use write::{
    BoardFormat, BoardWriter, HeatMap, describe_cause, describe_conflict, draw_puzzles, square_name,
};

/// About the most memory that reading a text of so many `bytes` takes. Each byte may be a token, and then a
/// square.
pub fn memory_to_read(bytes: usize) -> usize {
    bytes.saturating_mul(40)
}
