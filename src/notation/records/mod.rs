//! Puts the parts of lines together into records: whole boards, and what stands between them.
//!
//! ```text
//! statement ──▶ assembler ──▶ collector ──▶ rows:   grids (waiting, open_grid)
//!                                       └─▶ lists:  wrapped, variables
//! ```

mod assembler;
mod collector;
mod foreign;
mod grid;
mod grids;
mod labels;
mod open_grid;
mod record;
mod squares;
mod table;
mod two_symbols;
mod used;
mod variables;
mod waiting;
mod wrapped;

pub use assembler::Assembler;
pub use foreign::other_puzzle;
pub use grid::Grid;
pub use record::{Record, RecordQueue};
pub use squares::SquareGroups;
pub use used::Used;
