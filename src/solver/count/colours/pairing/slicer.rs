//! Slices a sieved list into masks, and counts the endings of each program on them.

use super::endings::{self, Layered, MAX_SIDE_BY_SIDE};
use super::layers::{Layer, Layers};
use super::operands::{Output, Pairing, Partner};
use crate::solver::count::colours::classes::{Step, column_on};
use crate::solver::kernel::{LANES, Mask, Masks, Slots};
use crate::solver::runtime::clock::Phase;
use crate::solver::runtime::pace::Stopped;

/// Holds the masks of a few layers at a time. Those are counted side by side, so that one pass over
/// a program's endings serves them all.
pub struct Slicer<'a, M> {
    pairing: Pairing<'a, M>,
    partners: &'a [Partner<'a>],
    /// For each layer, the placements that use each diagonal. The masks past the list's width stay
    /// empty.
    holders: [[Mask; 64]; MAX_SIDE_BY_SIDE],
    layers: [Layer; MAX_SIDE_BY_SIDE],
    slots: &'a mut Layered,
    /// The weight of the endings that name each mask. Only counts by square use it.
    by_slot: Vec<u64>,
}

impl<'a, M: Masks> Slicer<'a, M> {
    pub fn new(
        pairing: Pairing<'a, M>,
        partners: &'a [Partner<'a>],
        slots: &'a mut Vec<Slots>,
    ) -> Self {
        slots.resize_with(MAX_SIDE_BY_SIDE, || Slots::EMPTY);
        let slots = slots.first_chunk_mut().expect("slots for each layer");
        let layers = [Layer { present: Mask::ZERO, cells: Mask::ZERO }; _];
        Self {
            pairing,
            partners,
            holders: [[Mask::ZERO; _]; _],
            layers,
            slots,
            by_slot: Vec::new(),
        }
    }

    /// Counts the endings of `steps`, one step for each partner, on all the layers of `list`.
    #[inline(always)]
    pub fn count(
        &mut self,
        steps: &[Step],
        mut list: impl Layers,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        let Pairing { ticker, clock, .. } = self.pairing;
        let endings: usize = steps.iter().map(|step| step.endings.len()).sum();
        // A kernel takes a layer in `M::PARTS` parts, and `left` is in parts too.
        let mut left = list.lanes().div_ceil(LANES / M::PARTS);
        clock.ending_masks.update(|sum| sum + (left * endings / M::PARTS) as u64);
        while left > 0 {
            // Spread the layers evenly over as few rounds as they need.
            let layers = left.div_ceil(M::PARTS);
            let layers = layers.div_ceil(layers.div_ceil(M::SIDE_BY_SIDE));
            clock.enter(Phase::Slices);
            for (layer, holders) in self.layers[..layers].iter_mut().zip(&mut self.holders) {
                *layer = list.slice_next(holders);
            }
            let parts = left.min(layers * M::PARTS);
            let most = M::SIDE_BY_SIDE * M::PARTS;
            for (step, partner) in steps.iter().zip(self.partners) {
                if step.endings.is_empty() {
                    continue;
                }
                let output = &mut outputs[partner.output];
                match parts {
                    4 if most >= 4 => self.count_endings::<4>(step, partner, output),
                    3 if most >= 3 => self.count_endings::<3>(step, partner, output),
                    2 if most >= 2 => self.count_endings::<2>(step, partner, output),
                    _ => self.count_endings::<1>(step, partner, output),
                }
            }
            ticker.add_cycles(layers * (1000 + 4 * endings))?;
            left -= parts;
        }
        Ok(())
    }

    /// Counts the endings of one step on the first `V` parts of the layers at hand.
    #[inline(always)]
    fn count_endings<const V: usize>(
        &mut self,
        step: &Step,
        partner: &Partner,
        output: &mut Output,
    ) {
        let kernel = self.pairing.kernel;
        let layers = &self.layers;
        let slots = &mut *self.slots;
        self.pairing.clock.enter(Phase::Bands);
        endings::build_masks::<M, V>(kernel, step, &self.holders, partner.shift, layers, slots);
        self.pairing.clock.enter(Phase::Endings);
        let first_cell = usize::from(layers[0].cells.0[0]);
        let half = first_cell / LANES;
        let part = first_cell / (LANES / M::PARTS) % M::PARTS;
        match output {
            Output::Counts(table) => {
                endings::tabulate::<M, V>(kernel, step, slots, table.half(half), part)
            }
            Output::Wide { table, most, limit } => {
                // Five rows have at most 120 endings in one cell.
                let more = 8 * V * step.endings.len().min(120);
                if *most + more >= usize::from(*limit) {
                    table.spill();
                    *most = 0;
                }
                *most += more;
                endings::tabulate::<M, V>(kernel, step, slots, table.half(half), part);
            }
            Output::BySquare { weights, squares } => {
                let by_slot = &mut self.by_slot;
                by_slot.clear();
                by_slot.resize(1 + step.squares.len() + step.ands.len(), 0);
                endings::weigh_by_slot::<M, V>(kernel, step, slots, layers, weights, by_slot);
                let rows = partner.program.prefix_rows.iter().enumerate();
                let prefix = rows.map(|(depth, row)| row.signatures[column_on(step.path, depth)]);
                squares.add(step, by_slot, prefix);
            }
            Output::Weighted { weights, total } => {
                let planes = &weights.planes;
                **total += match weights.bytes {
                    0 => 0,
                    1 => endings::weigh::<M, V, 1>(kernel, step, slots, layers, planes),
                    2 => endings::weigh::<M, V, 2>(kernel, step, slots, layers, planes),
                    3 => endings::weigh::<M, V, 3>(kernel, step, slots, layers, planes),
                    _ => endings::weigh::<M, V, 4>(kernel, step, slots, layers, planes),
                }
            }
        }
    }
}
