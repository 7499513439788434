//! Columns *slide*: on an empty even board, a colour keeps its count when its columns are reflected
//! about one beside the centre. Two such reflections move it sideways.
//!
//! ```text
//! column  0 1 2 3 4 5 6 7
//! before  x . x x . . x .
//! after   x . . x x . x .     reflected about column 3
//! ```
//!
//! If the last column is unused, as here, reflect about the column before the centre. If the first
//! is unused, reflect about the one after it.
//!
//! Both reflections keep the parity of each column, so they map cells to cells. Whether the first
//! applies depends on the odd cell alone, and the second on the even one. So of two such cells that
//! are each other's image, only the lesser is *kept*, and every pair of cells leads by reflections
//! to a pair of kept ones.

use crate::solver::plan::work::{Cell, Columns, EVEN, Grid, HEAVY, ODD};

/// The reflections of a board whose columns slide.
#[derive(Clone, Copy)]
pub struct Sliding {
    /// The number of columns of each parity.
    width: u32,
}

impl Sliding {
    /// The reflections of `grid`, if it is empty and even. An odd board has even columns at both
    /// ends, and its plan has already used the one such reflection.
    pub fn of(grid: &Grid) -> Option<Self> {
        (grid.slides() && grid.n().is_multiple_of(2)).then_some(Self { width: grid.n() / 2 })
    }

    fn all(self) -> Columns {
        ((1u32 << self.width) - 1) as Columns
    }

    fn reversed(self, set: Columns) -> Columns {
        set.reverse_bits() >> (Columns::BITS - self.width)
    }

    /// A name for the *family* of `set`, which has all cells that either colour's reflections lead
    /// to from it. The name is the least rotation of `set` or of its reverse.
    pub fn family(self, set: Columns) -> Columns {
        let rotations = |set: Columns| {
            let twice = u32::from(set) << self.width | u32::from(set);
            (0..self.width).map(move |by| (twice >> by) as Columns & self.all())
        };
        rotations(set).chain(rotations(self.reversed(set))).min().unwrap_or(set)
    }

    /// What the reflection that depends on the columns of `parity` makes of `set`, if it applies.
    fn image(self, parity: usize, set: Columns) -> Option<Columns> {
        match parity {
            EVEN if set & 1 == 0 => Some(self.reversed(set) << 1),
            ODD if set >> (self.width - 1) == 0 => Some(self.reversed(set) >> 1),
            _ => None,
        }
    }

    /// The cell that is kept in place of `set`, or None if `set` itself is kept.
    fn replacement(self, parity: usize, set: Columns) -> Option<Columns> {
        self.image(parity, set).filter(|&image| image < set)
    }

    /// Turns the heavy colour's columns into those of `colour`, and back.
    fn columns(self, colour: usize, heavy: Columns) -> Columns {
        if colour == HEAVY { heavy } else { heavy ^ self.all() }
    }

    /// Whether `colour` is counted on `cell`, which has columns of `parity`.
    pub fn keeps(self, colour: usize, parity: usize, cell: &Cell) -> bool {
        self.replacement(parity, self.columns(colour, cell.heavy)).is_none()
    }

    /// Works out the step of every set of columns.
    pub fn moves(self) -> Moves {
        let step_of = |set| Move {
            reversed: self.reversed(set),
            replacements: [self.replacement(EVEN, set), self.replacement(ODD, set)],
        };
        Moves { sliding: self, of: (0..=self.all()).map(step_of).collect() }
    }
}

/// The steps of `Sliding` as a table, since a fold takes them for every pair of cells.
pub struct Moves {
    sliding: Sliding,
    /// An entry for each set of columns.
    of: Vec<Move>,
}

/// What the reflections make of one set of columns.
#[derive(Clone, Copy)]
struct Move {
    /// What it becomes when the cell of the other parity is replaced.
    reversed: Columns,
    /// The cell that is kept in its place, if any, as a cell of each parity.
    replacements: [Option<Columns>; 2],
}

impl Moves {
    /// The number of sets of the columns of one parity.
    pub fn sets(&self) -> usize {
        self.of.len()
    }

    /// The pair of kept cells on which `colour` has the same count as on the pair `heavy`. Both
    /// pairs are by parity, and name the heavy colour's columns.
    #[inline(always)]
    pub fn kept(&self, colour: usize, heavy: [Columns; 2]) -> [Columns; 2] {
        let columns = |set| self.sliding.columns(colour, set);
        let mut even = columns(heavy[EVEN]);
        let mut odd = columns(heavy[ODD]);
        loop {
            let of_even = self.of[usize::from(even)];
            let of_odd = self.of[usize::from(odd)];
            if let Some(replacement) = of_even.replacements[EVEN] {
                even = replacement;
                odd = of_odd.reversed;
            } else if let Some(replacement) = of_odd.replacements[ODD] {
                even = of_even.reversed;
                odd = replacement;
            } else {
                return [columns(even), columns(odd)];
            }
        }
    }
}
