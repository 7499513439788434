//! Lists solutions in lexicographic order, a piece at a time. A board is a byte for each row.
//!
//! A `Cursor` cuts the solutions into pieces, and `Solver::list` turns each into boards, on any
//! thread. It goes by `rows` where that is the faster way, and otherwise by `search`.

mod cursor;
mod halt;
mod list;
mod piece;
mod rows;
mod search;

pub use cursor::Cursor;
pub use list::{Boards, Listed};
pub use piece::Piece;
pub use rows::MAX_N as MAX_N_BY_ROWS;
pub(super) use rows::list_by_rows;
