//! The work of a search: a tree, the order in which it is walked, and its cut into subtrees.
//!
//! The tree always branches on the row or column with the fewest open squares. Plans walk its top
//! on the portable kernel, to estimate its size and to number its subtrees.

mod size;
mod subtrees;
mod tree;
mod walk;

pub use subtrees::Subtrees;
pub use walk::{Path, Search};
