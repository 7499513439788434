//! The eight rotations and reflections of a square board.

use super::square::Square;

/// Transposes if `transpose`, and then reverses the rows if `flip` and the columns if `mirror`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    pub transpose: bool,
    pub flip: bool,
    pub mirror: bool,
}

impl Symmetry {
    pub const IDENTITY: Self = Self::new(false, false, false);
    pub const MIRROR: Self = Self::new(false, false, true);
    pub const FLIP: Self = Self::new(false, true, false);
    pub const HALF_TURN: Self = Self::new(false, true, true);
    pub const TRANSPOSE: Self = Self::new(true, false, false);
    pub const QUARTER_TURN: Self = Self::new(true, false, true);
    pub const QUARTER_TURN_BACK: Self = Self::new(true, true, false);
    pub const ANTI_TRANSPOSE: Self = Self::new(true, true, true);

    pub const ALL: [Self; 8] = [
        Self::IDENTITY,
        Self::MIRROR,
        Self::FLIP,
        Self::HALF_TURN,
        Self::TRANSPOSE,
        Self::QUARTER_TURN,
        Self::QUARTER_TURN_BACK,
        Self::ANTI_TRANSPOSE,
    ];

    const fn new(transpose: bool, flip: bool, mirror: bool) -> Self {
        Self { transpose, flip, mirror }
    }

    /// Where `square` of an `n` × `n` board goes.
    pub fn square(self, n: u32, square: Square) -> Square {
        let row = if self.transpose { square.column } else { square.row };
        let column = if self.transpose { square.row } else { square.column };
        let reversed = |reverse: bool, line: u32| if reverse { n - 1 - line } else { line };
        Square::new(reversed(self.flip, row), reversed(self.mirror, column))
    }

    /// Writes the image of the solution `columns` to `image`, which is as long.
    pub fn board(self, columns: &[u8], image: &mut [u8]) {
        let n = columns.len() as u32;
        for (row, &column) in (0..).zip(columns) {
            let to = self.square(n, Square::new(row, column.into()));
            image[to.row as usize] = to.column as u8;
        }
    }
}
