//! How far a unit has come, so that it can go on elsewhere.

/// How far a run has come. A unit of colours is a sequence of pieces, and any other is one piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub pieces_done: u64,
    pub pieces: u64,
    /// The value of the pieces that are done.
    pub sum: i128,
    /// The memory that the sequence was made for. A run that goes on from here keeps the sequence,
    /// whatever memory it has itself.
    pub stage_memory: u64,
    /// A digest of the sequence. A position in another sequence is not used.
    pub order: u64,
}

impl Position {
    /// The position of a unit that is finished, and has this `value`.
    pub fn end(value: i128) -> Self {
        Self { pieces_done: 1, pieces: 1, sum: value, ..Self::default() }
    }

    pub fn is_end(&self) -> bool {
        *self == Self::end(self.sum)
    }

    /// Moves past one piece, which has this `value`.
    pub fn advance(&mut self, value: i128) {
        self.pieces_done += 1;
        self.sum = self.sum.saturating_add(value);
    }

    /// The share of the pieces that are done, from 0 to 1.
    pub fn share(&self) -> f64 {
        (self.pieces_done as f64 / self.pieces.max(1) as f64).min(1.0)
    }
}

/// Where a unit begins, and who hears of each piece that it finishes.
#[derive(Clone, Copy)]
pub struct Resume<'a> {
    /// The position to go on from, or None to start at the beginning.
    pub from: Option<Position>,
    /// Is called with each new position.
    pub reached: &'a dyn Fn(Position),
}

impl Resume<'_> {
    /// Starts at the beginning, and tells nobody of its positions.
    pub const NEVER: Self = Self { from: None, reached: &|_| () };
}
