//! The placements of a class as a program: the masks to build, and the pairs of them to count.
//!
//! The rows that are filled first are a placement's *prefix*, and those filled last, up to five,
//! its *ending*. The ending rows fall into two bands. A mask says which placements of the other
//! class fit with a placement of one band, so an ending is a pair of masks. Endings with the same
//! prefix and cell form *groups*.

use super::class::Row;
use crate::solver::kernel::{MAX_WEIGHED, Slot};

/// The most endings in a group. Each adds at most 8 to the count of a lane, which is eight listed
/// placements of one cell. That count must stay small enough for a kernel to weigh.
pub const MAX_GROUP: usize = MAX_WEIGHED / 8;

/// The column of the queen at `depth`. A path has four bits for each queen, from the lowest.
#[inline(always)]
pub fn column_on(path: u64, depth: usize) -> usize {
    (path >> (4 * depth)) as usize % 16
}

/// A `Step` as a program stores it, with the lengths of its slices in place of the slices.
#[derive(Clone, Copy)]
pub struct Prefix {
    pub path: u64,
    pub squares: u16,
    pub ands: u16,
    pub endings: u32,
    pub groups: [u16; MAX_GROUP],
}

/// One prefix and its endings.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// The columns of the prefix's queens. See `column_on`.
    pub path: u64,
    /// The two signature bits of each open square in the ending rows. Mask 0 has every placement,
    /// and the masks of these squares follow it.
    pub squares: &'a [[u8; 2]],
    /// The further masks, each the intersection of two earlier ones.
    pub ands: &'a [[Slot; 2]],
    /// How many groups have one ending, two, and so on. They come in that order.
    pub groups: &'a [u16; MAX_GROUP],
    /// The cell of each group.
    pub cells: &'a [u16],
    /// The two masks of each ending, group after group.
    pub endings: &'a [[Slot; 2]],
}

/// The steps of all prefixes, with the slices of each kind end to end. Every prefix has a step,
/// even if it has no ending, so programs with the same prefix rows stay aligned.
#[derive(Default)]
pub struct Program {
    pub prefix_rows: Vec<Row>,
    pub prefixes: Vec<Prefix>,
    pub squares: Vec<[u8; 2]>,
    pub ands: Vec<[Slot; 2]>,
    pub cells: Vec<u16>,
    pub endings: Vec<[Slot; 2]>,
}

impl Program {
    /// About how many bytes a program takes for each placement.
    pub const BYTES_PER_PLACEMENT: f64 = 6.0;

    pub fn bytes(&self) -> usize {
        size_of_val(&self.prefixes[..])
            + size_of_val(&self.squares[..])
            + size_of_val(&self.ands[..])
            + size_of_val(&self.cells[..])
            + size_of_val(&self.endings[..])
    }

    /// The step of each prefix, in order.
    #[inline(always)]
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        #[inline(always)]
        fn take<'a, T>(rest: &mut &'a [T], len: usize) -> &'a [T] {
            rest.split_off(..len).expect("the program has what its prefixes say")
        }
        let mut squares = &self.squares[..];
        let mut ands = &self.ands[..];
        let mut cells = &self.cells[..];
        let mut endings = &self.endings[..];
        self.prefixes.iter().map(move |prefix| Step {
            path: prefix.path,
            squares: take(&mut squares, prefix.squares.into()),
            ands: take(&mut ands, prefix.ands.into()),
            groups: &prefix.groups,
            cells: take(&mut cells, prefix.groups.iter().sum::<u16>().into()),
            endings: take(&mut endings, prefix.endings as usize),
        })
    }
}
