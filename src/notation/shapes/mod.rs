//! Finds the shapes in a statement. Each has one small reader, and what none takes is a leftover
//! unless it is prose.
//!
//! Whether `v2` is a square depends on the board, so a leftover carries the least size on which it matters.

pub mod list;
mod object;
mod part;
mod prose;
mod row;
mod scanner;
pub mod size;
pub mod squares;

pub use part::{Doubt, FROM_ZERO, Form, Leftover, List, Part, Purpose, Row, Setting};
pub use scanner::Scanner;
