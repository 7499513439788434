//! Tables with an entry for each column set of two blocks of cells.
//!
//! A table has a row for each programmed cell, and a lane for each listed cell. It is stored in
//! halves: the rows for the first 64 listed cells come before those for the others.
//!
//! The light colour's placements are counted into `counts`. The counts of a segment are summed,
//! moved by a `fold` if columns slide, and multiplied by each column set's `multiplicity`, which
//! gives the heavy colour's `weights`. A heat map books those weights `by_square`.

mod by_square;
mod counts;
mod fold;
mod multiplicity;
mod weights;

pub use by_square::SquareCounts;
pub use counts::Counts;
pub use fold::{Fold, Side};
pub use multiplicity::Multiplicity;
pub use weights::{Sums, Weights};
