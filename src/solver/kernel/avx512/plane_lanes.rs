//! Deals a list of planes to packed lanes, and slices them into masks, with AVX-512.
//!
//! ```text
//! for each placement, in order:
//!     if it is the first of its cell, or the last lane has eight: start a lane
//!     add it to the last lane
//! ```
//!
//! As in the parent module, "the CPU" in a safety comment means that holding an `Avx512` proves
//! that it has the instructions.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::Avx512;
use super::planes::{Planes, counting, deal_bytes, first_bits};
use crate::solver::kernel::masks::{LANES, Mask, Masks};
use crate::solver::kernel::vectors::Vectors;

/// The lanes of one list, and how far they have been sliced. A layer is 64 lanes.
#[derive(Default)]
pub struct PlaneLanes {
    /// Where each lane starts, modulo 256, and then where the list ends.
    starts: Vec<u8>,
    /// The cell of each lane.
    cells: Vec<u8>,
    /// The number of lanes.
    len: usize,
    /// The next layer to slice.
    next_layer: usize,
    /// Where in the list that layer starts.
    next_start: usize,
}

impl PlaneLanes {
    /// Cuts `list` into lanes, and goes back to the first layer.
    #[inline(always)]
    pub fn deal(&mut self, kernel: Avx512, list: &Planes) {
        const EVERY_EIGHTH: u64 = 0x0101_0101_0101_0101;
        let room = list.len() + 3 * LANES;
        if self.starts.len() < room {
            self.starts.resize(room, 0);
            self.cells.resize(room, 0);
        }
        let mut len = 0;
        // The lanes of the cell that is under way start at this place, modulo 8.
        let mut phase = 0;
        // No cell has the number 255, so the first placement starts a cell.
        let mut before = kernel.splat(u64::MAX);
        let mut places = const { counting(0, 1, 0) };
        for (chunk, cells) in list.masks[..list.len().div_ceil(64)].iter().enumerate() {
            // SAFETY: the CPU. There are no more lanes than placements, so the stores have room.
            unsafe {
                let cells = kernel.read(cells, 0);
                let earlier = _mm512_permutex2var_epi8(before, const { counting(63, 1, 0) }, cells);
                let firsts = _mm512_cmpneq_epi8_mask(cells, earlier);
                // A lane also starts 8, 16 or 32 places after another, unless a cell begins on the
                // way.
                let near = [1, 2, 4].iter().fold(firsts, |near, by| near | near << by);
                let mut starts = firsts;
                let mut clear = !near;
                for by in [8, 16, 32] {
                    starts |= starts << by & clear;
                    clear &= clear << by;
                }
                // The cell that was under way starts a lane every 8 places, until a new cell
                // begins.
                starts |= EVERY_EIGHTH << phase & firsts.wrapping_sub(1) & !firsts;
                starts &= first_bits(list.len() - 64 * chunk);
                phase = firsts.checked_ilog2().unwrap_or(phase) % 8;

                let to_starts = self.starts.as_mut_ptr().add(len);
                let to_cells = self.cells.as_mut_ptr().add(len);
                _mm512_storeu_si512(
                    to_starts.cast(),
                    _mm512_mask_compress_epi8(places, starts, places),
                );
                _mm512_storeu_si512(
                    to_cells.cast(),
                    _mm512_mask_compress_epi8(cells, starts, cells),
                );
                len += starts.count_ones() as usize;
                before = cells;
                places = _mm512_add_epi8(places, _mm512_set1_epi8(64));
            }
        }
        self.starts[len..len + 2 * LANES].fill(list.len() as u8);
        self.len = len;
        self.next_layer = 0;
        self.next_start = 0;
    }

    pub fn layers(&self) -> usize {
        self.len.div_ceil(LANES)
    }

    /// Does for the next layer what `Masks::slice` does. Gives the bits that stand for placements,
    /// and the cell of each lane.
    #[inline(always)]
    pub fn slice_next(
        &mut self,
        kernel: Avx512,
        list: &Planes,
        holders: &mut [Mask; 64],
    ) -> [Mask; 2] {
        let layer = self.next_layer;
        let mut start = self.next_start;
        let starts = &self.starts[layer * LANES..][..=LANES];
        let cells = &self.cells[layer * LANES..][..LANES];
        // SAFETY: the CPU. The loads take 64 bytes of slices that long, or from within a plane.
        unsafe {
            let these = _mm512_loadu_si512(starts.as_ptr().cast());
            let next = _mm512_loadu_si512(starts[1..].as_ptr().cast());
            // Eight lanes lie within 64 placements, so one permutation spreads them out. GFNI wants
            // each backwards.
            let mut picks = [these; 8];
            let mut windows = [0; 8];
            for (eight, (picks, window)) in picks.iter_mut().zip(&mut windows).enumerate() {
                let lanes =
                    _mm512_add_epi8(const { counting(0, 1, 3) }, _mm512_set1_epi8(8 * eight as i8));
                let offsets = _mm512_sub_epi8(
                    _mm512_permutexvar_epi8(lanes, these),
                    _mm512_set1_epi8(starts[8 * eight] as i8),
                );
                *picks = _mm512_add_epi8(offsets, kernel.splat(0x0001_0203_0405_0607u64));
                *window = start;
                start += usize::from(starts[8 * eight + 8].wrapping_sub(starts[8 * eight]));
            }
            assert!(start <= list.len(), "the lanes were dealt from this list");
            self.next_layer = layer + 1;
            self.next_start = start;

            let transposing = kernel.splat(0x8040_2010_0804_0201u64);
            for (byte, holders) in
                holders.as_chunks_mut::<8>().0[..list.bytes].iter_mut().enumerate()
            {
                let plane = list.masks.as_ptr().add((1 + byte) * list.stride).cast::<u8>();
                let mut eights = picks;
                for (eight, window) in eights.iter_mut().zip(windows) {
                    let lanes = _mm512_permutexvar_epi8(
                        *eight,
                        _mm512_loadu_si512(plane.add(window).cast()),
                    );
                    *eight = _mm512_gf2p8affine_epi64_epi8::<0>(transposing, lanes);
                }
                *holders = transmute::<[__m512i; 8], [Mask; 8]>(deal_bytes(kernel, eights));
            }
            let first_bits = _mm512_broadcast_i32x4(_mm_setr_epi8(
                0, 1, 3, 7, 15, 31, 63, 127, -1, 0, 0, 0, 0, 0, 0, 0,
            ));
            let present = _mm512_shuffle_epi8(first_bits, _mm512_sub_epi8(next, these));
            transmute([present, _mm512_loadu_si512(cells.as_ptr().cast())])
        }
    }
}
