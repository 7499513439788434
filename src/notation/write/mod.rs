//! Boards, heat maps and conflicts as text and pictures.

mod boards;
mod conflict;
mod heat_map;
mod npy;
mod svg;

pub use boards::{BoardFormat, BoardWriter};
pub use conflict::{describe_cause, describe_conflict, square_name};
pub use heat_map::HeatMap;
pub use svg::draw_puzzles;
