//! Reads problems: from a file, from an argument, or from the named values of a batch's row.

mod account;
mod assignments;
mod facts;
mod fields;
mod file;
mod parts;
mod position;
mod sequence;
mod sizes;
#[cfg(test)]
mod tests;

pub use fields::{NamedValue, diagonals_in, of_fields, places_in};
pub use file::read_problems;
pub use position::read_position;
pub use sizes::read_sizes;
