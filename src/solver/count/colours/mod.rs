//! Counting by colours. `docs/algorithm.md` works a small board through.
//!
//! A diagonal has one colour, so black queens and white queens clash only on rows and columns. The count
//! is a sum, over the sets of rows and columns that the black queens may use, of the black placements
//! on those lines times the white placements on the others. Solutions are multiplied, never visited.
//!
//! Each colour falls into two classes of squares, which share only diagonals (`class`). One class is
//! listed (`list`), the other is written as a program (`program`), and `join` runs the one on the other.

mod classes;
mod colour;
mod counter;
mod draw;
mod gpu;
mod lights;
mod pairing;
mod schedule;
mod shards;
mod sliding;
mod squares;
mod tables;
mod tuning;
mod value;

#[cfg(test)]
mod tests;

pub use counter::count;
pub use draw::draw;
pub use gpu::{Batches, Limits};
pub use shards::{measure, measure_on_gpu, shards_per_unit};
pub use squares::count_by_square;
pub use tables::weights::Multiplicity;
pub use tuning::Tuning;
pub use value::Unit;
