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
use crate::solver::count::colours::classes::program::Step;
use crate::solver::count::colours::tables::weights::Weights;
use crate::solver::kernel::{Counters, Mask, Masks, Slot, Slots};

pub const MAX_SIDE_BY_SIDE: usize = 3;
/// A bundle's weights outgrow the CPU's cache, so those of a group are asked for so many groups early.
const LOOK_AHEAD: usize = 4;

/// The tables of the layers that are counted side by side. A constant `V` below says how many parts of
/// them are in use.
pub type Layered = [Slots; MAX_SIDE_BY_SIDE];

/// Builds the masks of the squares of `step`, and from them those of its bands. `holders` has the
/// placements that use each diagonal, and a signature bit of the program is `shift` more there.
#[inline(never)]
pub fn build_masks<M: Masks, const V: usize>(
    kernel: M,
    step: &Step,
    (holders, shift): (&[[Mask; 64]; MAX_SIDE_BY_SIDE], u32),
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

#[inline(always)]
fn intersect<M: Masks>(kernel: M, slots: &Layered, [a, b]: &[Slot; 2], part: usize) -> M::Bytes {
    let slots = &slots[part / M::PARTS];
    let part = part % M::PARTS;
    kernel.both(kernel.read(slots.get(a), part), kernel.read(slots.get(b), part))
}

/// Takes the count for each lane of a group of `SIZE` endings.
trait Sink<M: Masks, const V: usize> {
    fn add<const SIZE: usize>(&mut self, kernel: M, cell: usize, counts: [M::Bytes; V]);

    /// Hears of a cell that will soon come.
    fn expect(&self, _: M, _cell: usize) {}
}

/// One part of each row of a table.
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

/// Adds the fits to one `part` of the rows of `table`. The layers have fixed lanes.
#[inline(never)]
pub fn tabulate<M: Masks, const V: usize>(
    kernel: M,
    step: &Step,
    slots: &Layered,
    (table, part): (&mut [Counters], usize),
) {
    kernel.vectorize(
        #[inline(always)]
        move || count_groups::<M, V>(kernel, step, slots, &mut Tabulating { table, part }),
    )
}

/// The sum of the weights of the fits, where a weight has `P` bytes.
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

/// Adds the weight of each ending's fits to both of the masks that it names.
#[inline(never)]
pub fn weigh_by_slot<M: Masks, const V: usize>(
    kernel: M,
    step: &Step,
    (slots, layers): (&Layered, &[Layer; MAX_SIDE_BY_SIDE]),
    Weights { planes, bytes }: &Weights,
    by_slot: &mut [u64],
) {
    kernel.vectorize(
        #[inline(always)]
        || {
            let (positions, mut rest) = (positions::<M, V>(kernel, layers), *step);
            for (size, &groups) in (1..).zip(step.groups) {
                let (cells, endings);
                (cells, rest.cells) = rest.cells.split_at(groups.into());
                (endings, rest.endings) = rest.endings.split_at(size * cells.len());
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
                        ending.iter().for_each(|slot| by_slot[slot.number()] += weight);
                    }
                }
            }
        },
    )
}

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

/// Takes the groups of `SIZE` endings off the front of `rest`.
#[inline(always)]
fn count_groups_of<M: Masks, const V: usize, const SIZE: usize>(
    kernel: M,
    rest: &mut Step,
    slots: &Layered,
    sink: &mut impl Sink<M, V>,
) {
    let groups = usize::from(rest.groups[SIZE - 1]);
    let (later, cells, endings);
    later = rest.cells;
    (cells, rest.cells) = rest.cells.split_at(groups);
    (endings, rest.endings) = rest.endings.split_at(groups * SIZE);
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
