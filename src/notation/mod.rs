//! Text to problems and boards, and boards to text. docs/formats.md describes every format.

pub mod batch;
pub mod boards;
mod chess;
mod comments;
mod conventions;
mod draft;
mod drawing;
mod encoding;
mod error;
mod fen;
mod fields;
mod literal;
mod number;
mod pieces;
mod places;
mod read;
mod stated_size;
mod vocabulary;
mod write;

pub use chess::ChessSquare;
pub use conventions::{Conventions, Symbols};
pub use draft::{Amendments, Draft, Mark};
pub use encoding::decode;
pub use error::{ParseError, printable};
pub use fen::read_position;
pub use places::Place;
pub use read::{read_problems, read_sizes};
pub use write::{
    BoardFormat, BoardWriter, HeatMap, describe_cause, describe_conflict, square_name,
};
