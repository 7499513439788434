//! A statement about one square.

use std::ops::Not;

/// The statement that a square has a queen, or that it is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal(u32);

impl Literal {
    pub fn queen(square: u32) -> Self {
        Self(2 * square)
    }

    pub fn empty(square: u32) -> Self {
        !Self::queen(square)
    }

    pub fn square(self) -> u32 {
        self.0 / 2
    }

    pub fn is_queen(self) -> bool {
        self.0.is_multiple_of(2)
    }

    /// Its place in a table of all literals, which has two entries for each square.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}
