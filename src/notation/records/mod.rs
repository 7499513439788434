//! Puts the parts of lines together into records: whole boards, and what stands between them.

mod assembler;
mod grid;
mod grids;
mod record;
mod squares;
mod table;
mod two_symbols;

pub use assembler::Assembler;
pub use grid::{Grid, Used};
pub use grids::other_puzzle;
pub use record::Record;
pub use squares::SquareGroups;
