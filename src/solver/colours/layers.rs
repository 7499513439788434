//! Deals the placements of a list to lanes of up to eight, and the lanes to layers of 64.
//!
//! ```text
//! placements in four cells:   11  3  5  20
//!
//! fixed lanes, layer 0:        8  3  5   8        packed lanes:  8  3  3  5  8  8  4
//!              layer 1:        3  0  0   8        their cells:   0  0  1  2  3  3  3
//!              layer 2:        0  0  0   4
//! ```
//!
//! Fixed lanes let counts be added to a table as they lie. Packed lanes are about twice as full.

use std::array::from_fn;

use super::endings::build_squares;
use super::list::{BLOCK, Bounds, List};
use super::program::Step;
use crate::solver::kernel::{LANES, Mask, Masks, Slots};

#[derive(Clone, Copy)]
pub struct Layer {
    /// The bits that stand for placements.
    pub present: Mask,
    pub cells: Mask,
}

pub trait Layers {
    fn lanes(&self) -> usize;

    /// Takes the next layer, and gives `holders` the placements in it that use each diagonal.
    fn slice_next(&mut self, holders: &mut [Mask; 64]) -> Layer;
}

/// Makes masks by slicing a list. A signature bit of the program is `shift` more in the list.
pub struct Sliced<'a, M, L> {
    pub kernel: M,
    pub layers: L,
    pub shift: u32,
    /// The placements that use each diagonal. Those past the list's width stay empty.
    pub holders: &'a mut [Mask; 64],
}

impl<M: Masks, L: Layers> Sliced<'_, M, L> {
    /// How many parts of layers it has.
    #[inline(always)]
    pub fn parts(&self) -> usize {
        self.layers.lanes().div_ceil(LANES / M::PARTS)
    }

    /// Gives `slots` the masks of the next layer, and returns the cell of each lane.
    #[inline(always)]
    pub fn fill_next(&mut self, step: &Step, slots: &mut Slots) -> Mask {
        let Layer { present, cells } = self.layers.slice_next(self.holders);
        build_squares(self.kernel, step, (self.holders, self.shift), &present, slots);
        cells
    }
}

#[inline(never)]
fn slice<M: Masks>(kernel: M, list: &List, starts: &[u32; LANES], holders: &mut [Mask; 64]) {
    kernel.vectorize(
        #[inline(always)]
        || kernel.slice(list.padded(), starts, list.width, holders),
    )
}

/// Gives each cell in one half of a block the lane of its own number.
pub struct Fixed<'a, M> {
    kernel: M,
    list: &'a List,
    first_cell: usize,
    /// Where each cell's next lane starts, and how many placements it has from there on.
    starts: [u32; LANES],
    left: [u32; LANES],
}

impl<'a, M> Fixed<'a, M> {
    #[inline(always)]
    pub fn new(kernel: M, list: &'a List, bounds: &Bounds, half: usize) -> Self {
        let first_cell = half % 2 * LANES;
        let starts = from_fn(|lane| bounds.start(first_cell + lane));
        Self {
            kernel,
            list,
            first_cell,
            starts,
            left: from_fn(|lane| bounds.len(first_cell + lane)),
        }
    }
}

impl<M: Masks> Layers for Fixed<'_, M> {
    #[inline(always)]
    fn lanes(&self) -> usize {
        LANES * self.left.iter().fold(0, |most, &left| left.max(most)).div_ceil(8) as usize
    }

    #[inline(always)]
    fn slice_next(&mut self, holders: &mut [Mask; 64]) -> Layer {
        slice(self.kernel, self.list, &self.starts, holders);
        let taken: [u32; LANES] = from_fn(|lane| self.left[lane].min(8));
        self.starts = from_fn(|lane| self.starts[lane] + taken[lane]);
        self.left = from_fn(|lane| self.left[lane] - taken[lane]);
        Layer {
            present: Mask(from_fn(|lane| !(u32::MAX << taken[lane]) as u8)),
            cells: Mask(from_fn(|lane| (self.first_cell + lane) as u8)),
        }
    }
}

/// The lanes of `Packed`, which keep their memory from list to list.
#[derive(Default)]
pub struct Lanes {
    starts: Vec<u32>,
    present: Vec<u8>,
    cells: Vec<u8>,
}

/// Gives each cell as many lanes as it needs, in order. An empty cell has one too, so that 16 lanes span
/// at most 16 cells.
pub struct Packed<'a, M> {
    kernel: M,
    list: &'a List,
    lanes: &'a Lanes,
    len: usize,
    next: usize,
}

impl<'a, M> Packed<'a, M> {
    #[inline(always)]
    pub fn new(kernel: M, list: &'a List, bounds: &Bounds, lanes: &'a mut Lanes) -> Self {
        let most = list.placements() / 8 + BLOCK + LANES;
        if lanes.starts.len() < most {
            *lanes = Lanes {
                starts: vec![0; 2 * most],
                present: vec![0; 2 * most],
                cells: vec![0; 2 * most],
            };
        }
        let (starts, present, cells) =
            (&mut lanes.starts[..most], &mut lanes.present[..most], &mut lanes.cells[..most]);
        let mut len = 0;
        for cell in 0..bounds.cells.min(BLOCK) {
            // Writing eight lanes whatever the cell needs spares a branch. The next cell overwrites the rest.
            let mut write = |start: u32, bits: u64, lanes: u32| {
                starts[len..len + 8]
                    .copy_from_slice(&from_fn::<_, 8, _>(|at| start + 8 * at as u32));
                present[len..len + 8].copy_from_slice(&bits.to_le_bytes());
                cells[len..len + 8].fill(cell as u8);
                len += lanes as usize;
            };
            let (mut start, mut left) = (bounds.start(cell), bounds.len(cell));
            while left >= 64 {
                write(start, u64::MAX, 8);
                (start, left) = (start + 64, left - 64);
            }
            write(start, (1 << left) - 1, left.div_ceil(8).max(1));
        }
        starts[len..len + LANES].fill(0);
        present[len..len + LANES].fill(0);
        Self { kernel, list, lanes, len, next: 0 }
    }
}

impl<M: Masks> Layers for Packed<'_, M> {
    #[inline(always)]
    fn lanes(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn slice_next(&mut self, holders: &mut [Mask; 64]) -> Layer {
        let (layer, lanes) = (self.next, self.lanes);
        self.next += 1;
        slice(self.kernel, self.list, &lanes.starts.as_chunks().0[layer], holders);
        Layer {
            present: Mask(lanes.present.as_chunks().0[layer]),
            cells: Mask(lanes.cells.as_chunks().0[layer]),
        }
    }
}
