//! How far a unit has come, so that it can go on elsewhere.

use crate::solver::kernel::Kernel;

/// A unit of colours is a sequence of pieces. Any other unit is one piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub pieces_done: u64,
    pub pieces: u64,
    /// The value of those that are done.
    pub sum: i128,
    /// The memory that the sequence was made for. It stays, whatever the memory that goes on with it.
    pub stage_memory: u64,
    /// A digest of the sequence. A position in another sequence is not used.
    pub order: u64,
}

impl Position {
    pub fn end(value: i128) -> Self {
        Self { pieces_done: 1, pieces: 1, sum: value, ..Self::default() }
    }

    pub fn is_end(&self) -> bool {
        *self == Self::end(self.sum)
    }

    /// Moves past some `pieces`, which have this `value` together.
    pub fn advance(&mut self, pieces: u64, value: i128) {
        self.pieces_done += pieces;
        self.sum = self.sum.saturating_add(value);
    }

    /// From 0 to 1.
    pub fn share(&self) -> f64 {
        (self.pieces_done as f64 / self.pieces.max(1) as f64).min(1.0)
    }
}

/// Where a unit begins, and who hears of each piece that it finishes.
#[derive(Clone, Copy)]
pub struct Resume<'a> {
    pub from: Option<Position>,
    pub reached: &'a dyn Fn(Position),
}

impl Resume<'_> {
    pub const NEVER: Self = Self { from: None, reached: &|_| () };
}

/// A unit that has come to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counted {
    pub value: i128,
    /// The one that counted its last piece.
    pub kernel: Kernel,
}
