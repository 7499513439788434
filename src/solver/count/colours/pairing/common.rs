//! The pairing that every kernel has.

use super::layers::{Fixed, Packed};
use super::operands::{Operands, Output, Pairing, Room};
use super::prefixes::for_each_prefix;
use super::slicer::Slicer;
use crate::solver::count::colours::classes::Bounds;
use crate::solver::kernel::{LANES, Masks};
use crate::solver::runtime::pace::Stopped;

/// Pairs the list with each program, and puts the pairs that fit in that program's output.
#[inline(never)]
pub fn pair<M: Masks, O>(
    pairing: Pairing<M>,
    operands: Operands,
    room: &mut Room<O>,
    outputs: &mut [Output],
) -> Result<(), Stopped> {
    let kernel = pairing.kernel;
    let Room { sieved, lanes, slots, .. } = room;
    // A table needs each cell in a fixed lane. Weights can be looked up for any lane.
    let packs = M::PACKS_LANES && outputs[0].is_weighted();
    let mut slicer = Slicer::new(pairing, operands.partners, slots);
    let bounds = &mut { Bounds::EMPTY };
    for_each_prefix(pairing, operands, sieved, |steps, list| {
        kernel.vectorize(
            #[inline(always)]
            || {
                list.find_bounds(kernel, bounds);
                if packs {
                    return slicer.count(steps, Packed::new(kernel, list, bounds, lanes), outputs);
                }
                for first_cell in (0..bounds.cells).step_by(LANES / M::PARTS) {
                    slicer.count(steps, Fixed::new(kernel, list, bounds, first_cell), outputs)?;
                }
                Ok(())
            },
        )
    })
}
