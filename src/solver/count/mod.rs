//! Counts the units of a plan. There is a folder for each method, and `units` chooses among them.
//!
//! The methods are free to change, so long as each unit keeps its value.

pub mod colours;
pub mod halves;
pub mod position;
pub mod search;
pub mod square_counts;
mod units;
