//! What a plan's units ask for, described without counting it. There is a kind of work for each
//! method. Plans make the work and `count` counts it, so no plan imports a method.
//!
//! The numbers and the values of stored units rest on these descriptions.

mod colours;
pub mod halves;
pub mod search;

pub use colours::grid::{BLACK, Columns, EVEN, Grid, Lines, MAX_COLUMNS, ODD, WHITE};
pub use colours::tiling::{Extent, Tiling};
pub use colours::unit::{
    Cell, HEAVY, LIGHT, Rows, Segment, Work, least_moment, least_total_moment,
};
