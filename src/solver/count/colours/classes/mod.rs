//! The placements of a class of squares, in the two forms that a pairing takes.
//!
//! `class` defines a class and the signatures of its placements. One class of a colour becomes a
//! `list` of signatures, which the `lister` makes. The other becomes a `program`, which the
//! `writer` makes. If memory is short, both hand over what they make in portions.

mod class;
mod list;
mod lister;
mod opening;
mod portion;
mod program;
mod writer;

#[cfg(test)]
pub use class::{Placement, for_each_placement};
pub use class::{Row, class_rows, square_of};
pub use list::{BLOCK, Bounds, List, Sieved};
pub use lister::Lister;
pub use opening::Opening;
pub use program::{Program, Step, column_on};
pub use writer::{MAX_COLUMNS_FOR_FIVE_ROWS, NO_CELL, Source, write_programs};
