pub mod grid;
pub mod tile;
pub mod tiling;
