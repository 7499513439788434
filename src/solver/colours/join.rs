//! Joins the two classes of one colour: runs a program of one on a list of the other.

use super::endings::{self, Layered, MAX_SIDE_BY_SIDE};
use super::layers::{Fixed, Lanes, Layers, Packed, Sliced};
use super::list::{Bounds, List, Sieved};
use super::program::{Program, Step};
use super::tables::{Counts, Weights};
use crate::solver::clock::{Clock, Phase};
use crate::solver::kernel::{LANES, Mask, Masks, Slots};
use crate::solver::pace::{Stopped, Ticker};

/// The memory that joins work in. `own` is for a kernel's own form of lists.
#[derive(Default)]
pub struct Room<O> {
    /// What is left of the list after each queen of the prefix.
    pub sieved: Vec<List>,
    pub lanes: Lanes,
    pub slots: Vec<Slots>,
    pub own: O,
}

/// Where a join puts the pairs that fit.
pub enum Output<'a> {
    Counts(&'a mut Counts),
    /// A table whose counters are spilled before they can reach `limit`. `most` bounds them.
    Wide {
        table: &'a mut Counts,
        most: usize,
        limit: u16,
    },
    Weighted {
        weights: &'a Weights,
        total: &'a mut u128,
    },
}

#[derive(Clone, Copy)]
pub struct Join<'a, M> {
    pub kernel: M,
    pub ticker: &'a Ticker<'a>,
    pub clock: &'a Clock,
}

impl<M: Masks> Join<'_, M> {
    /// The join that every kernel has. A signature bit of `program` is `shift` more in `list`, modulo 64.
    #[inline(never)]
    pub fn run<O>(
        self,
        (program, list, shift): (&Program, &List, u32),
        room: &mut Room<O>,
        output: &mut Output,
    ) -> Result<(), Stopped> {
        let (kernel, Room { sieved, lanes, slots, .. }) = (self.kernel, room);
        let packs = M::PACKS_LANES && matches!(output, Output::Weighted { .. });
        let mut slicer = Slicer::new(self, slots);
        let (bounds, holders) = (&mut { Bounds::EMPTY }, &mut [Mask::ZERO; 64]);
        for_each_prefix(self, (program, list, shift), sieved, |step, list| {
            kernel.vectorize(
                #[inline(always)]
                || {
                    list.find_bounds(kernel, bounds);
                    if packs {
                        let layers = Packed::new(kernel, list, bounds, lanes);
                        return slicer.count(
                            step,
                            Sliced { kernel, layers, shift, holders },
                            output,
                        );
                    }
                    for half in 0..bounds.cells.div_ceil(LANES) {
                        let layers = Fixed::new(kernel, list, bounds, half);
                        slicer.count(step, Sliced { kernel, layers, shift, holders }, output)?;
                    }
                    Ok(())
                },
            )
        })
    }
}

/// Visits each step of `program` with the placements of `list` that fit its prefix, if there are any.
#[inline(always)]
pub fn for_each_prefix<M: Copy, L: Sieved<M>>(
    Join { kernel, ticker, clock }: Join<M>,
    (program, list, shift): (&Program, &L, u32),
    sieved: &mut Vec<L>,
    mut visit: impl FnMut(&Step, &L) -> Result<(), Stopped>,
) -> Result<(), Stopped> {
    sieved.resize_with(sieved.len().max(program.prefix_rows.len()), L::default);
    // The first `done` of `sieved` are those of the prefix `path`.
    let (mut path, mut done) = (0, 0);
    for step in program.steps() {
        done = done.min((step.path ^ path).trailing_zeros() as usize / 4);
        path = step.path;
        loop {
            let (before, after) = sieved.split_at_mut(done);
            let left = before.last().unwrap_or(list);
            if left.placements() == 0 {
                break ticker.add_cycles(16)?;
            }
            let Some(row) = program.prefix_rows.get(done) else {
                clock.enter(Phase::Slices);
                break visit(&step, left)?;
            };
            clock.enter(Phase::Sieve);
            clock.sieved.update(|sum| sum + left.placements() as u64);
            let queen = row.squares[(path >> (4 * done)) as usize % 16].rotate_left(shift);
            left.sieve(kernel, queen, &mut after[0], ticker)?;
            done += 1;
        }
    }
    Ok(())
}

/// Counts a step's endings on the layers of a sieved list, some side by side.
pub struct Slicer<'a, M> {
    join: Join<'a, M>,
    /// By layer, the cell of each lane, and the masks.
    cells: [Mask; MAX_SIDE_BY_SIDE],
    slots: &'a mut Layered,
}

impl<'a, M: Masks> Slicer<'a, M> {
    pub fn new(join: Join<'a, M>, slots: &'a mut Vec<Slots>) -> Self {
        slots.resize_with(MAX_SIDE_BY_SIDE, || Slots::EMPTY);
        let slots = slots.first_chunk_mut().expect("slots for each layer");
        Self { join, cells: [Mask::ZERO; _], slots }
    }

    #[inline(always)]
    pub fn count(
        &mut self,
        step: &Step,
        mut sliced: Sliced<M, impl Layers>,
        output: &mut Output,
    ) -> Result<(), Stopped> {
        let Join { ticker, clock, .. } = self.join;
        let mut left = sliced.parts();
        clock.ending_masks.update(|sum| sum + (left * step.endings.len() / M::PARTS) as u64);
        while left > 0 {
            let layers = left.div_ceil(M::PARTS);
            let layers = layers.div_ceil(layers.div_ceil(M::SIDE_BY_SIDE));
            clock.enter(Phase::Slices);
            for (cells, slots) in self.cells[..layers].iter_mut().zip(&mut *self.slots) {
                *cells = sliced.fill_next(step, slots);
            }
            let (parts, most) = (left.min(layers * M::PARTS), M::SIDE_BY_SIDE * M::PARTS);
            match parts {
                4 if most >= 4 => self.count_endings::<4>(step, output),
                3 if most >= 3 => self.count_endings::<3>(step, output),
                2 if most >= 2 => self.count_endings::<2>(step, output),
                _ => self.count_endings::<1>(step, output),
            }
            ticker.add_cycles(layers * (1000 + 4 * step.endings.len()))?;
            left -= parts;
        }
        Ok(())
    }

    #[inline(always)]
    fn count_endings<const V: usize>(&mut self, step: &Step, output: &mut Output) {
        let (kernel, cells, slots) = (self.join.kernel, &self.cells, &mut *self.slots);
        self.join.clock.enter(Phase::Bands);
        endings::build_bands::<M, V>(kernel, step, slots);
        self.join.clock.enter(Phase::Endings);
        let half = usize::from(cells[0].0[0]) / LANES;
        match output {
            Output::Counts(table) => {
                endings::tabulate::<M, V>(kernel, step, slots, table.half(half))
            }
            Output::Wide { table, most, limit } => {
                // Five rows have at most 120 endings in one cell.
                let more = 8 * V.div_ceil(M::PARTS) * step.endings.len().min(120);
                if *most + more >= usize::from(*limit) {
                    table.spill();
                    *most = 0;
                }
                *most += more;
                endings::tabulate::<M, V>(kernel, step, slots, table.half(half));
            }
            Output::Weighted { weights, total } => {
                let planes = weights.planes();
                **total += match planes.len() {
                    0 => 0,
                    1 => endings::weigh::<M, V, 1>(kernel, step, slots, cells, planes),
                    2 => endings::weigh::<M, V, 2>(kernel, step, slots, cells, planes),
                    3 => endings::weigh::<M, V, 3>(kernel, step, slots, cells, planes),
                    _ => endings::weigh::<M, V, 4>(kernel, step, slots, cells, planes),
                }
            }
        }
    }
}
