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

use crate::solver::count::colours::classes::{BLOCK, Bounds, List};
use crate::solver::kernel::{LANES, Mask, Masks};

/// Up to 512 placements of a list: a bit for each, and a byte for each lane.
#[derive(Clone, Copy)]
pub struct Layer {
    /// The bits that stand for placements.
    pub present: Mask,
    /// The number of the cell of each lane.
    pub cells: Mask,
}

/// A list that has been dealt to lanes, and is sliced a layer at a time.
pub trait Layers {
    /// The number of lanes in all of its layers.
    fn lanes(&self) -> usize;

    /// Takes the next layer, and gives `holders` the placements in it that use each diagonal.
    fn slice_next(&mut self, holders: &mut [Mask; 64]) -> Layer;
}

/// Slices the layer whose lanes begin at `starts` in the list.
#[inline(never)]
fn slice<M: Masks>(kernel: M, list: &List, starts: &[u32; LANES], holders: &mut [Mask; 64]) {
    kernel.vectorize(
        #[inline(always)]
        || kernel.slice(list.padded(), starts, list.width, holders),
    )
}

/// Gives each cell the same lane in every part of every layer. It takes as many cells as a part has
/// lanes.
pub struct Fixed<'a, M> {
    kernel: M,
    list: &'a List,
    cells: Mask,
    /// Where each lane's next placements start.
    starts: [u32; LANES],
    /// Where each lane's cell ends.
    ends: [u32; LANES],
    /// How many parts of layers the longest cell needs.
    parts: usize,
}

impl<'a, M: Masks> Fixed<'a, M> {
    /// The lanes in one part of a layer.
    const WIDTH: usize = LANES / M::PARTS;

    #[inline(always)]
    pub fn new(kernel: M, list: &'a List, bounds: &Bounds, first_cell: usize) -> Self {
        assert!(first_cell <= BLOCK - Self::WIDTH);
        let mut cells = Mask::ZERO;
        let mut starts = [0; LANES];
        let mut ends = [0; LANES];
        let mut most = 0;
        for part in 0..M::PARTS {
            for at in 0..Self::WIDTH {
                let lane = part * Self::WIDTH + at;
                let cell = first_cell + at;
                let start = bounds.start(cell);
                let len = bounds.len(cell);
                cells.0[lane] = cell as u8;
                starts[lane] = start + len.min(8 * part as u32);
                ends[lane] = start + len;
                most = len.max(most);
            }
        }
        Self { kernel, list, cells, starts, ends, parts: most.div_ceil(8) as usize }
    }
}

impl<M: Masks> Layers for Fixed<'_, M> {
    #[inline(always)]
    fn lanes(&self) -> usize {
        Self::WIDTH * self.parts
    }

    #[inline(always)]
    fn slice_next(&mut self, holders: &mut [Mask; 64]) -> Layer {
        slice(self.kernel, self.list, &self.starts, holders);
        let taken: [u32; LANES] = from_fn(|lane| (self.ends[lane] - self.starts[lane]).min(8));
        self.starts =
            from_fn(|lane| (self.starts[lane] + 8 * M::PARTS as u32).min(self.ends[lane]));
        Layer { present: Mask(from_fn(|lane| !(u32::MAX << taken[lane]) as u8)), cells: self.cells }
    }
}

/// The lanes of `Packed`, which keep their memory from list to list.
#[derive(Default)]
pub struct Lanes {
    starts: Vec<u32>,
    present: Vec<u8>,
    cells: Vec<u8>,
}

/// Gives each cell as many lanes as it needs, in order. An empty cell has one too, so that 16 lanes
/// span at most 16 cells.
pub struct Packed<'a, M> {
    kernel: M,
    list: &'a List,
    lanes: &'a Lanes,
    /// The number of lanes in use.
    len: usize,
    /// The layer to slice next.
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
        let starts = &mut lanes.starts[..most];
        let present = &mut lanes.present[..most];
        let cells = &mut lanes.cells[..most];
        let mut len = 0;
        for cell in 0..bounds.cells.min(BLOCK) {
            // Writing eight lanes whatever the cell needs spares a branch. The next cell
            // overwrites those that were not needed.
            let mut write = |start: u32, bits: u64, lanes: u32| {
                starts[len..len + 8]
                    .copy_from_slice(&from_fn::<_, 8, _>(|at| start + 8 * at as u32));
                present[len..len + 8].copy_from_slice(&bits.to_le_bytes());
                cells[len..len + 8].fill(cell as u8);
                len += lanes as usize;
            };
            let mut start = bounds.start(cell);
            let mut left = bounds.len(cell);
            while left >= 64 {
                write(start, u64::MAX, 8);
                start += 64;
                left -= 64;
            }
            write(start, (1 << left) - 1, left.div_ceil(8).max(1));
        }
        starts[len..len + LANES].fill(0);
        present[len..len + LANES].fill(0);
        cells[len..len + LANES].fill(bounds.cells.saturating_sub(1) as u8);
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
        let layer = self.next;
        let lanes = self.lanes;
        self.next += 1;
        slice(self.kernel, self.list, &lanes.starts.as_chunks().0[layer], holders);
        Layer {
            present: Mask(lanes.present.as_chunks().0[layer]),
            cells: Mask(lanes.cells.as_chunks().0[layer]),
        }
    }
}
