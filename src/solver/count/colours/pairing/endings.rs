//! The innermost loop: counts the placements of a list that fit with each ending of one prefix.
//!
//! ```text
//! for ending in endings, placement in list:
//!     if they share no diagonal: add 1 for (the ending's cell, the placement's cell)
//! ```
//!
//! The placements are bits of masks, so an ending takes an AND and a population count for 512 of
//! them. The endings of a group are summed in registers before anything is done with their count.

use super::layers::Layer;
use crate::solver::count::colours::classes::Step;
use crate::solver::count::colours::tables::Weights;
use crate::solver::kernel::{Counters, Mask, Masks, Slot, Slots};

/// The most layers that any kernel counts side by side.
pub const MAX_SIDE_BY_SIDE: usize = 3;
/// A bundle's weights outgrow the CPU's cache, so those of a group are asked for this many groups
/// early.
const LOOK_AHEAD: usize = 4;

/// The masks of the layers that are counted side by side. A constant `V` below says how many parts
/// of those layers are in use.
pub type Layered = [Slots; MAX_SIDE_BY_SIDE];

/// Builds the masks of the squares of `step`, and from them those of its bands. `holders` has the
/// placements that use each diagonal. A diagonal's number there is its bit in the program plus
/// `shift`.
#[inline(never)]
pub fn build_masks<M: Masks, const V: usize>(
    kernel: M,
    step: &Step,
    holders: &[[Mask; 64]; MAX_SIDE_BY_SIDE],
    shift: u32,
    layers: &[Layer; MAX_SIDE_BY_SIDE],
    slots: &mut Layered,
) {
    let squares = step.squares;
    let first = 1 + step.squares.len();
    let ands = step.ands;
    kernel.vectorize(
        #[inline(always)]
        move || {
            assert!(first + ands.len() <= slots[0].0.len());
            let mut present = [kernel.read(&Mask::ZERO, 0); V];
            for (at, present) in present.iter_mut().enumerate() {
                let layer = at / M::PARTS;
                let part = at % M::PARTS;
                *present = kernel.read(&layers[layer].present, part);
                kernel.write(*present, &mut slots[layer].0[0], part);
            }
            for (slot, bits) in (1..first).zip(squares) {
                let [sum, difference] = bits.map(|bit| (usize::from(bit) + shift as usize) % 64);
                for (at, &present) in present.iter().enumerate() {
                    let layer = at / M::PARTS;
                    let part = at % M::PARTS;
                    let sum = kernel.read(&holders[layer][sum], part);
                    let difference = kernel.read(&holders[layer][difference], part);
                    let open = kernel.neither(present, sum, difference);
                    kernel.write(open, &mut slots[layer].0[slot], part);
                }
            }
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

/// One part of the placements that are in both of two masks.
#[inline(always)]
fn intersect<M: Masks>(kernel: M, slots: &Layered, [a, b]: &[Slot; 2], part: usize) -> M::Bytes {
    let slots = &slots[part / M::PARTS];
    let part = part % M::PARTS;
    kernel.both(kernel.read(slots.get(a), part), kernel.read(slots.get(b), part))
}

/// Takes the count for each lane of a group of `SIZE` endings.
trait Sink<M: Masks, const V: usize> {
    fn add<const SIZE: usize>(&mut self, kernel: M, cell: usize, counts: [M::Bytes; V]);

    /// Announces a cell whose group will soon be added, so that its memory can be fetched.
    fn expect(&self, _: M, _cell: usize) {}
}

/// The sink that adds counts to a table, in one part of each cell's row.
struct Tabulating<'a> {
    table: &'a mut [Counters],
    part: usize,
}

impl<M: Masks, const V: usize> Sink<M, V> for Tabulating<'_> {
    #[inline(always)]
    fn add<const SIZE: usize>(&mut self, kernel: M, cell: usize, counts: [M::Bytes; V]) {
        // Four full groups could overflow a byte.
        for counts in counts.chunks(255 / (8 * SIZE)) {
            let mut sum = counts[0];
            for &more in &counts[1..] {
                sum = kernel.add_lanes(sum, more);
            }
            kernel.add_to_counters(sum, &mut self.table[cell], self.part % M::PARTS);
        }
    }
}

/// The sink that multiplies counts by weights of `P` bytes, and keeps a sum for each byte. `NARROW`
/// is what `Masks::are_narrow` says of the positions.
struct Weighing<'a, M: Masks, const V: usize, const P: usize, const NARROW: bool> {
    weights: &'a [[[Mask; 2]; P]],
    positions: [M::Positions; V],
    sums: [M::Sums; P],
}

impl<M: Masks, const V: usize, const P: usize, const NARROW: bool> Sink<M, V>
    for Weighing<'_, M, V, P, NARROW>
{
    #[inline(always)]
    fn add<const SIZE: usize>(&mut self, kernel: M, cell: usize, counts: [M::Bytes; V]) {
        for (sums, weights) in self.sums.iter_mut().zip(&self.weights[cell]) {
            *sums = kernel.weigh::<V, SIZE, NARROW>(*sums, &counts, weights, &self.positions);
        }
    }

    #[inline(always)]
    fn expect(&self, kernel: M, cell: usize) {
        let Some(planes) = self.weights.get(cell) else { return };
        for weights in planes {
            kernel.prefetch(weights, &self.positions[V / 2]);
        }
    }
}

/// Adds the pairs that fit to one `part` of the rows of `table`. The layers must have fixed lanes.
#[inline(never)]
pub fn tabulate<M: Masks, const V: usize>(
    kernel: M,
    step: &Step,
    slots: &Layered,
    table: &mut [Counters],
    part: usize,
) {
    kernel.vectorize(
        #[inline(always)]
        move || count_groups::<M, V>(kernel, step, slots, &mut Tabulating { table, part }),
    )
}

/// The sum of the weights of the pairs that fit, where a weight has `P` bytes.
#[inline(never)]
pub fn weigh<M: Masks, const V: usize, const P: usize>(
    kernel: M,
    step: &Step,
    slots: &Layered,
    layers: &[Layer; MAX_SIDE_BY_SIDE],
    weights: &[[Mask; 2]],
) -> u128 {
    kernel.vectorize(
        #[inline(always)]
        || {
            let weights = weights.as_chunks().0;
            let sums = [kernel.no_sums(); P];
            let positions = positions::<M, V>(kernel, layers);
            let sums = if positions.iter().all(|positions| kernel.are_narrow(positions)) {
                let mut weighing = Weighing::<M, V, P, true> { weights, positions, sums };
                count_groups(kernel, step, slots, &mut weighing);
                weighing.sums
            } else {
                let mut weighing = Weighing::<M, V, P, false> { weights, positions, sums };
                count_groups(kernel, step, slots, &mut weighing);
                weighing.sums
            };
            let mut total = 0;
            for (byte, sums) in sums.into_iter().enumerate() {
                total += u128::from(kernel.total(sums)) << (8 * byte);
            }
            total
        },
    )
}

/// Adds the weight of the pairs that fit each ending to both of the masks that it names.
#[inline(never)]
pub fn weigh_by_slot<M: Masks, const V: usize>(
    kernel: M,
    step: &Step,
    slots: &Layered,
    layers: &[Layer; MAX_SIDE_BY_SIDE],
    Weights { planes, bytes }: &Weights,
    by_slot: &mut [u64],
) {
    kernel.vectorize(
        #[inline(always)]
        || {
            let positions = positions::<M, V>(kernel, layers);
            let mut rest = *step;
            for (size, &groups) in (1..).zip(step.groups) {
                let cells = take_front(&mut rest.cells, groups.into());
                let endings = take_front(&mut rest.endings, size * cells.len());
                for (&cell, group) in cells.iter().zip(endings.chunks(size)) {
                    let planes = &planes[usize::from(cell) * bytes..][..*bytes];
                    for ending in group {
                        let mut counts = [kernel.read(&Mask::ZERO, 0); V];
                        let mut weight = 0;
                        for (part, count) in counts.iter_mut().enumerate() {
                            *count = kernel.ones(intersect(kernel, slots, ending, part));
                        }
                        for weights in planes.iter().rev() {
                            let sums = kernel.weigh::<V, 1, false>(
                                kernel.no_sums(),
                                &counts,
                                weights,
                                &positions,
                            );
                            weight = (weight << 8) + kernel.total(sums);
                        }
                        for slot in ending {
                            by_slot[slot.number()] += weight;
                        }
                    }
                }
            }
        },
    )
}

/// Where the kernel finds the weight of each lane, for each of the `V` parts.
#[inline(always)]
fn positions<M: Masks, const V: usize>(
    kernel: M,
    layers: &[Layer; MAX_SIDE_BY_SIDE],
) -> [M::Positions; V] {
    let mut positions = [kernel.positions(&layers[0].cells, 0); V];
    for part in 1..V {
        positions[part] = kernel.positions(&layers[part / M::PARTS].cells, part % M::PARTS);
    }
    positions
}

/// Counts every group of `step` into `sink`. Each size has a loop of its own, so that the loop over
/// the endings of a group has a constant length.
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
    assert!(rest.endings.is_empty(), "every ending is in a group");
}

/// Takes the groups of `SIZE` endings off the front of `rest`, and counts them into `sink`.
#[inline(always)]
fn count_groups_of<M: Masks, const V: usize, const SIZE: usize>(
    kernel: M,
    rest: &mut Step,
    slots: &Layered,
    sink: &mut impl Sink<M, V>,
) {
    let groups = usize::from(rest.groups[SIZE - 1]);
    let later = rest.cells;
    let cells = take_front(&mut rest.cells, groups);
    let endings = take_front(&mut rest.endings, groups * SIZE);
    for (at, (&cell, group)) in cells.iter().zip(endings.as_chunks::<SIZE>().0).enumerate() {
        if let Some(&cell) = later.get(at + LOOK_AHEAD) {
            sink.expect(kernel, cell.into());
        }
        let mut counts = [kernel.read(&Mask::ZERO, 0); V];
        for ending in group {
            for (part, count) in counts.iter_mut().enumerate() {
                *count =
                    kernel.add_lanes(*count, kernel.ones(intersect(kernel, slots, ending, part)));
            }
        }
        sink.add::<SIZE>(kernel, cell.into(), counts);
    }
}

/// Takes the first `len` items off `rest`.
#[inline(always)]
fn take_front<'a, T>(rest: &mut &'a [T], len: usize) -> &'a [T] {
    let (front, back) = rest.split_at(len);
    *rest = back;
    front
}
