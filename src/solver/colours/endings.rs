//! The innermost loop: counts the placements of a list that fit with each ending of one prefix.
//!
//! ```text
//! for ending in endings, placement in list:
//!     if they share no diagonal: add 1 for (the ending's cell, the placement's cell)
//! ```
//!
//! The placements are bits of masks, so an ending takes an AND and a population count for 512 of
//! them. The endings of a group are summed in registers before anything is done with their count.

use super::program::Step;
use crate::solver::kernel::{Counters, Mask, Masks, Slot, Slots};

/// Builds the masks of the squares of `step` from `holders`, which has the placements that use each
/// diagonal. A signature bit of the program is `shift` more in the list.
#[inline(always)]
pub fn build_squares<M: Masks>(
    kernel: M,
    step: &Step,
    (holders, shift): (&[Mask; 64], u32),
    present: &Mask,
    slots: &mut Slots,
) {
    slots.0[0] = *present;
    let present = kernel.read(present);
    for (slot, bits) in slots.0[1..].iter_mut().zip(step.squares) {
        let sum = kernel.read(&holders[(usize::from(bits[0]) + shift as usize) % 64]);
        let difference = kernel.read(&holders[(usize::from(bits[1]) + shift as usize) % 64]);
        kernel.write(kernel.neither(present, sum, difference), slot);
    }
}

/// Builds the masks of the bands from those of the squares.
#[inline(never)]
pub fn build_bands<M: Masks, const L: usize>(kernel: M, step: &Step, slots: &mut [Slots; L]) {
    let (first, ands) = (1 + step.squares.len(), step.ands);
    kernel.vectorize(
        #[inline(always)]
        move || {
            assert!(first + ands.len() <= slots[0].0.len());
            for (at, pair) in ands.iter().enumerate() {
                let pair = *pair;
                for slots in slots.iter_mut() {
                    kernel.write(intersect(kernel, slots, &pair), &mut slots.0[first + at]);
                }
            }
        },
    )
}

#[inline(always)]
fn intersect<M: Masks>(kernel: M, slots: &Slots, [a, b]: &[Slot; 2]) -> M::Bytes {
    kernel.both(kernel.read(slots.get(a)), kernel.read(slots.get(b)))
}

/// Takes a group's count for each lane of `L` layers.
trait Sink<M: Masks, const L: usize> {
    fn add(&mut self, kernel: M, cell: usize, counts: [M::Bytes; L]);
}

impl<M: Masks, const L: usize> Sink<M, L> for &mut [Counters] {
    #[inline(always)]
    fn add(&mut self, kernel: M, cell: usize, counts: [M::Bytes; L]) {
        let mut sum = counts[0];
        for &more in &counts[1..] {
            sum = kernel.add_lanes(sum, more);
        }
        kernel.add_to_counters(sum, &mut self[cell]);
    }
}

struct Weighing<'a, M: Masks, const L: usize, const P: usize> {
    planes: [&'a [[Mask; 2]]; P],
    positions: [M::Positions; L],
    sums: [[M::Sums; P]; L],
}

impl<M: Masks, const L: usize, const P: usize> Sink<M, L> for Weighing<'_, M, L, P> {
    #[inline(always)]
    fn add(&mut self, kernel: M, cell: usize, counts: [M::Bytes; L]) {
        for plane in 0..P {
            let weights = &self.planes[plane][cell];
            for (layer, &counts) in counts.iter().enumerate() {
                let sums = &mut self.sums[layer][plane];
                *sums = kernel.weigh(*sums, counts, weights, &self.positions[layer]);
            }
        }
    }
}

/// Adds the fits to `table`. The layers have fixed lanes.
#[inline(never)]
pub fn tabulate<M: Masks, const L: usize>(
    kernel: M,
    step: &Step,
    slots: &[Slots; L],
    mut table: &mut [Counters],
) {
    kernel.vectorize(
        #[inline(always)]
        move || count_groups(kernel, step, slots, &mut table),
    )
}

/// The sum of the weights of the fits, where a weight has `P` bytes.
#[inline(never)]
pub fn weigh<M: Masks, const L: usize, const P: usize>(
    kernel: M,
    step: &Step,
    slots: &[Slots; L],
    cells: &[Mask; 3],
    planes: &[Vec<[Mask; 2]>],
) -> u128 {
    kernel.vectorize(
        #[inline(always)]
        || {
            let mut weighing = Weighing::<M, L, P> {
                planes: std::array::from_fn(|plane| &planes[plane][..planes[0].len()]),
                positions: [kernel.positions(&cells[0]); L],
                sums: [[kernel.no_sums(); P]; L],
            };
            for (layer, cells) in cells[..L].iter().enumerate() {
                weighing.positions[layer] = kernel.positions(cells);
            }
            count_groups(kernel, step, slots, &mut weighing);
            let mut total = 0;
            for byte in 0..P {
                for layer in 0..L {
                    total += u128::from(kernel.total(weighing.sums[layer][byte])) << (8 * byte);
                }
            }
            total
        },
    )
}

#[inline(always)]
fn count_groups<M: Masks, const L: usize>(
    kernel: M,
    step: &Step,
    slots: &[Slots; L],
    sink: &mut impl Sink<M, L>,
) {
    let mut rest = *step;
    count_groups_of::<M, L, 1>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, L, 2>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, L, 3>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, L, 4>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, L, 5>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, L, 6>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, L, 7>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, L, 8>(kernel, &mut rest, slots, sink);
    debug_assert!(rest.endings.is_empty());
}

/// Takes the groups of `SIZE` endings off the front of `rest`.
#[inline(always)]
fn count_groups_of<M: Masks, const L: usize, const SIZE: usize>(
    kernel: M,
    rest: &mut Step,
    slots: &[Slots; L],
    sink: &mut impl Sink<M, L>,
) {
    let groups = usize::from(rest.groups[SIZE - 1]);
    let (cells, endings);
    (cells, rest.cells) = rest.cells.split_at(groups);
    (endings, rest.endings) = rest.endings.split_at(groups * SIZE);
    for (&cell, group) in cells.iter().zip(endings.as_chunks::<SIZE>().0) {
        let mut counts = [kernel.read(&Mask::ZERO); L];
        for ending in group {
            for (count, slots) in counts.iter_mut().zip(slots) {
                *count = kernel.add_lanes(*count, kernel.ones(intersect(kernel, slots, ending)));
            }
        }
        sink.add(kernel, cell.into(), counts);
    }
}
