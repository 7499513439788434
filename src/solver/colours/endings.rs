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

pub const MAX_SIDE_BY_SIDE: usize = 3;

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
    let holders = |bit: u8| &holders[(usize::from(bit) + shift as usize) % 64];
    for (slot, bits) in slots.0[1..].iter_mut().zip(step.squares) {
        for part in 0..M::PARTS {
            let [sum, difference] =
                [kernel.read(holders(bits[0]), part), kernel.read(holders(bits[1]), part)];
            kernel.write(kernel.neither(kernel.read(present, part), sum, difference), slot, part);
        }
    }
}

/// The tables of the layers that are counted side by side. A constant `V` below says how many parts of
/// them are in use.
pub type Layered = [Slots; MAX_SIDE_BY_SIDE];

/// Builds the masks of the bands from those of the squares.
#[inline(never)]
pub fn build_bands<M: Masks, const V: usize>(kernel: M, step: &Step, slots: &mut Layered) {
    let (first, ands) = (1 + step.squares.len(), step.ands);
    kernel.vectorize(
        #[inline(always)]
        move || {
            assert!(first + ands.len() <= slots[0].0.len());
            for (at, pair) in ands.iter().enumerate() {
                let pair = *pair;
                for part in 0..V {
                    let both = intersect(kernel, slots, &pair, part);
                    kernel.write(both, &mut slots[part / M::PARTS].0[first + at], part % M::PARTS);
                }
            }
        },
    )
}

#[inline(always)]
fn intersect<M: Masks>(kernel: M, slots: &Layered, [a, b]: &[Slot; 2], part: usize) -> M::Bytes {
    let (slots, part) = (&slots[part / M::PARTS], part % M::PARTS);
    kernel.both(kernel.read(slots.get(a), part), kernel.read(slots.get(b), part))
}

/// Takes a group's count for each lane.
trait Sink<M: Masks, const V: usize> {
    fn add(&mut self, kernel: M, cell: usize, counts: [M::Bytes; V]);
}

impl<M: Masks, const V: usize> Sink<M, V> for &mut [Counters] {
    #[inline(always)]
    fn add(&mut self, kernel: M, cell: usize, mut counts: [M::Bytes; V]) {
        for part in M::PARTS..V {
            counts[part % M::PARTS] = kernel.add_lanes(counts[part % M::PARTS], counts[part]);
        }
        for (part, &sum) in counts.iter().enumerate().take(M::PARTS) {
            kernel.add_to_counters(sum, &mut self[cell], part);
        }
    }
}

struct Weighing<'a, M: Masks, const V: usize, const P: usize> {
    planes: [&'a [[Mask; 2]]; P],
    positions: [M::Positions; V],
    /// By layer.
    sums: [[M::Sums; P]; MAX_SIDE_BY_SIDE],
}

impl<M: Masks, const V: usize, const P: usize> Sink<M, V> for Weighing<'_, M, V, P> {
    #[inline(always)]
    fn add(&mut self, kernel: M, cell: usize, counts: [M::Bytes; V]) {
        for plane in 0..P {
            let weights = &self.planes[plane][cell];
            for (part, &counts) in counts.iter().enumerate() {
                let sums = &mut self.sums[part / M::PARTS][plane];
                *sums = kernel.weigh(*sums, counts, weights, &self.positions[part]);
            }
        }
    }
}

/// Adds the fits to `table`. The layers have fixed lanes.
#[inline(never)]
pub fn tabulate<M: Masks, const V: usize>(
    kernel: M,
    step: &Step,
    slots: &Layered,
    mut table: &mut [Counters],
) {
    kernel.vectorize(
        #[inline(always)]
        move || count_groups::<M, V>(kernel, step, slots, &mut table),
    )
}

/// The sum of the weights of the fits, where a weight has `P` bytes.
#[inline(never)]
pub fn weigh<M: Masks, const V: usize, const P: usize>(
    kernel: M,
    step: &Step,
    slots: &Layered,
    cells: &[Mask; MAX_SIDE_BY_SIDE],
    planes: &[Vec<[Mask; 2]>],
) -> u128 {
    kernel.vectorize(
        #[inline(always)]
        || {
            let mut weighing = Weighing::<M, V, P> {
                planes: std::array::from_fn(|plane| &planes[plane][..planes[0].len()]),
                positions: [kernel.positions(&cells[0], 0); V],
                sums: [[kernel.no_sums(); P]; MAX_SIDE_BY_SIDE],
            };
            for part in 1..V {
                weighing.positions[part] =
                    kernel.positions(&cells[part / M::PARTS], part % M::PARTS);
            }
            count_groups(kernel, step, slots, &mut weighing);
            let mut total = 0;
            for byte in 0..P {
                for layer in 0..V.div_ceil(M::PARTS) {
                    total += u128::from(kernel.total(weighing.sums[layer][byte])) << (8 * byte);
                }
            }
            total
        },
    )
}

#[inline(always)]
fn count_groups<M: Masks, const V: usize>(
    kernel: M,
    step: &Step,
    slots: &Layered,
    sink: &mut impl Sink<M, V>,
) {
    let mut rest = *step;
    count_groups_of::<M, V, 1>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, V, 2>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, V, 3>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, V, 4>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, V, 5>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, V, 6>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, V, 7>(kernel, &mut rest, slots, sink);
    count_groups_of::<M, V, 8>(kernel, &mut rest, slots, sink);
    debug_assert!(rest.endings.is_empty());
}

/// Takes the groups of `SIZE` endings off the front of `rest`.
#[inline(always)]
fn count_groups_of<M: Masks, const V: usize, const SIZE: usize>(
    kernel: M,
    rest: &mut Step,
    slots: &Layered,
    sink: &mut impl Sink<M, V>,
) {
    let groups = usize::from(rest.groups[SIZE - 1]);
    let (cells, endings);
    (cells, rest.cells) = rest.cells.split_at(groups);
    (endings, rest.endings) = rest.endings.split_at(groups * SIZE);
    for (&cell, group) in cells.iter().zip(endings.as_chunks::<SIZE>().0) {
        let mut counts = [kernel.read(&Mask::ZERO, 0); V];
        for ending in group {
            for (part, count) in counts.iter_mut().enumerate() {
                *count =
                    kernel.add_lanes(*count, kernel.ones(intersect(kernel, slots, ending, part)));
            }
        }
        sink.add(kernel, cell.into(), counts);
    }
}
