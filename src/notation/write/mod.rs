//! Boards and heat maps as text and pictures.

mod boards;
mod heat_map;
mod npy;
mod svg;

pub use boards::{BoardFormat, BoardWriter};
pub use heat_map::HeatMap;
