//! Text to problems, and boards to text. docs/formats.md describes every format.

pub mod batch;
mod chess;
mod draft;
mod encoding;
mod error;
mod number;
mod read;
mod write;

pub use chess::ChessSquare;
pub use draft::{Amendments, Draft};
pub use encoding::decode;
pub use error::{ParseError, printable};
pub use read::{read_position, read_problems, read_sizes};
pub use write::{BoardFormat, BoardWriter, HeatMap, describe_cause, describe_conflict};
