//! Puzzles: clues that leave exactly one solution, and of which none can be spared.
//!
//! A puzzle starts as a random solution with every clue that it could have. The clues are then
//! dropped in a random order, each unless that would let in a second solution. No puzzle depends on
//! which solution the search meets first, so a seed's puzzles stay the same however it is tuned.

mod difficulty;
mod generate;
mod recipe;
#[cfg(test)]
mod tests;

pub use recipe::{Clues, Puzzle, Recipe};
