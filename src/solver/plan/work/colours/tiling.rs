//! A count by colours, as a plan hands it over.

use super::grid::Grid;
use super::tile::Work;

/// Numbered units, each a `Work` on one grid.
pub trait Tiling: Send + Sync {
    fn grid(&self) -> &Grid;
    fn units(&self) -> usize;
    fn work(&self, unit: usize) -> Work;
    /// Cheap figures that go with a unit's count and with its time.
    fn prospects(&self, unit: usize) -> [f64; 2];
    /// One for each balance.
    fn extents(&self) -> Vec<Extent>;
    fn extent_of(&self, unit: usize) -> Extent;
}

/// What the units of one balance have in common.
pub struct Extent {
    /// No unit has more row sets than this, or more cells of each parity.
    pub row_sets: usize,
    pub cells: [usize; 2],
    pub row_set_seconds: f64,
    /// The heavy and the light queens, by the parity of their columns.
    pub queens: [[usize; 2]; 2],
}
