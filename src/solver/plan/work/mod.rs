//! What a count by colours asks for, as plain data. Plans make it, and `colours` counts it.

mod grid;
mod tile;
mod tiling;

pub use grid::{BLACK, Columns, EVEN, Grid, Lines, MAX_COLUMNS, ODD, WHITE};
pub use tile::{Cell, HEAVY, LIGHT, Rows, Segment, Work, least_moment, least_total_moment};
pub use tiling::{Extent, Tiling};
