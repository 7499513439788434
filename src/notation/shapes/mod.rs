//! Finds the shapes in a statement. Each has one small reader, and what none takes is left for the
//! guard.

pub mod list;
mod object;
mod part;
mod row;
pub mod rules;
mod scanner;
pub mod size;
pub mod squares;
mod wording;

pub use part::{Doubt, Form, List, Part, Purpose, Row, Setting, Variable};
pub use scanner::Scanner;
