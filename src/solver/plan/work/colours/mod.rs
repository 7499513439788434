//! The work of a count by colours: a grid, and for each unit the row sets and cells to count on it.

pub mod grid;
pub mod tiling;
pub mod unit;
