//! A count by colours, as a plan hands it over.

use super::grid::Grid;
use super::unit::Work;

/// Numbered units, each a `Work` on one grid.
pub trait Tiling: Send + Sync {
    fn grid(&self) -> &Grid;
    fn units(&self) -> usize;
    fn work(&self, unit: usize) -> Work;
    /// Cheap figures that rise and fall with a unit's count and with its time.
    fn prospects(&self, unit: usize) -> [f64; 2];
    /// The extent of each balance that has units.
    fn extents(&self) -> Vec<Extent>;
    /// The extent of the balance that `unit` belongs to.
    fn extent_of(&self, unit: usize) -> Extent;
}

/// What the units of one balance have in common.
pub struct Extent {
    /// No unit has more row sets than this.
    pub row_sets: usize,
    /// No unit has more cells of each parity than this.
    pub cells: [usize; 2],
    /// The rough time to count one row set.
    pub row_set_seconds: f64,
    /// The heavy and the light queens, by the parity of their columns.
    pub queens: [[usize; 2]; 2],
}
