//! What a count by colours asks for, as plain data. Plans make it, and `colours` counts it.

mod colours;
pub mod halves;
pub mod search;

pub use colours::grid::{BLACK, Columns, EVEN, Grid, Lines, MAX_COLUMNS, ODD, WHITE};
pub use colours::tile::{
    Cell, HEAVY, LIGHT, Rows, Segment, Work, least_moment, least_total_moment,
};
pub use colours::tiling::{Extent, Tiling};
