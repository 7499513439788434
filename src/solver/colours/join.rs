//! Joins the two classes of one colour: runs a program of one on a list of the other.

use super::endings;
use super::layers::{Fixed, Lanes, Layer, Layers, Packed};
use super::list::{Bounds, List, Sieved};
use super::program::{Program, Step};
use super::tables::{Table, Weights};
use super::ticker::Ticker;
use crate::solver::Stopped;
use crate::solver::clock::{Clock, Phase};
use crate::solver::kernel::{LANES, Mask, Masks, Slots};

/// The memory that joins work in.
#[derive(Default)]
pub struct Room {
    /// What is left of the list after each queen of the prefix.
    sieved: Vec<List>,
    lanes: Lanes,
    slots: Vec<Slots>,
    #[cfg(target_arch = "x86_64")]
    planar: super::planar::Room,
}

/// Where a join puts the pairs that fit.
pub enum Output<'a> {
    Table(&'a mut Table),
    /// A table whose counters are spilled before they can reach `limit`. `most` bounds them.
    WideTable {
        table: &'a mut Table,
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
    /// A signature bit of `program` is `shift` more in `list`, modulo 64.
    #[inline(never)]
    pub fn run(
        self,
        program: &Program,
        list: &List,
        shift: u32,
        room: &mut Room,
        output: &mut Output,
    ) -> Result<(), Stopped> {
        let kernel = self.kernel;
        self.clock.enter(Phase::Sieve);
        room.slots.resize_with(room.slots.len().max(M::SIDE_BY_SIDE), || Slots::EMPTY);
        let packs = M::PACKS_LANES && matches!(output, Output::Weighted { .. });
        #[cfg(target_arch = "x86_64")]
        if let Some(kernel) =
            kernel.as_avx512().filter(|_| packs && !program.prefix_rows.is_empty())
        {
            let room = (&mut room.planar, &mut room.slots[..]);
            return super::planar::run(
                Join { kernel, ticker: self.ticker, clock: self.clock },
                (program, list, shift),
                room,
                output,
            );
        }
        let (mut slicer, bounds) =
            (Slicer::new(self, shift, &mut room.slots), &mut { Bounds::EMPTY });
        for_each_prefix(self, (program, list, shift), &mut room.sieved, |step, list| {
            kernel.vectorize(
                #[inline(always)]
                || {
                    list.find_bounds(kernel, bounds);
                    if packs {
                        return slicer.count(
                            step,
                            Packed::new(kernel, list, bounds, &mut room.lanes),
                            output,
                        );
                    }
                    for half in 0..bounds.cells.div_ceil(LANES) {
                        slicer.count(step, Fixed::new(kernel, list, bounds, half), output)?;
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
                break ticker.add(16)?;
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

/// Turns layers of a sieved list into masks, and counts a step's endings on them.
pub struct Slicer<'a, M> {
    join: Join<'a, M>,
    shift: u32,
    /// The placements that use each diagonal. Those past the list's width stay empty.
    holders: [Mask; 64],
    /// For the layers that are counted side by side, the cell of each lane, and the masks.
    cells: [Mask; 3],
    slots: &'a mut [Slots],
}

impl<'a, M: Masks> Slicer<'a, M> {
    pub fn new(join: Join<'a, M>, shift: u32, slots: &'a mut [Slots]) -> Self {
        Self { join, shift, holders: [Mask::ZERO; 64], cells: [Mask::ZERO; 3], slots }
    }

    #[inline(always)]
    pub fn count(
        &mut self,
        step: &Step,
        mut layers: impl Layers,
        output: &mut Output,
    ) -> Result<(), Stopped> {
        let Join { kernel, ticker, clock } = self.join;
        let mut left = layers.count();
        clock.ending_masks.update(|sum| sum + (left * step.endings.len()) as u64);
        while left > 0 {
            let count = left.div_ceil(left.div_ceil(M::SIDE_BY_SIDE));
            for (to, slots) in self.cells[..count].iter_mut().zip(&mut *self.slots) {
                clock.enter(Phase::Slices);
                let Layer { present, cells } = layers.slice_next(&mut self.holders);
                *to = cells;
                clock.enter(Phase::Bands);
                endings::build_squares(kernel, step, (&self.holders, self.shift), &present, slots);
            }
            match count {
                3 if M::SIDE_BY_SIDE >= 3 => self.count_endings::<3>(step, output),
                2 if M::SIDE_BY_SIDE >= 2 => self.count_endings::<2>(step, output),
                _ => self.count_endings::<1>(step, output),
            }
            ticker.add(count * (1000 + 4 * step.endings.len()))?;
            left -= count;
        }
        Ok(())
    }

    #[inline(always)]
    fn count_endings<const L: usize>(&mut self, step: &Step, output: &mut Output) {
        let (kernel, cells) = (self.join.kernel, &self.cells);
        let slots = self.slots.first_chunk_mut::<L>().expect("slots for each layer");
        endings::build_bands(kernel, step, slots);
        self.join.clock.enter(Phase::Endings);
        let half = usize::from(cells[0].0[0]) / LANES;
        match output {
            Output::Table(table) => endings::tabulate(kernel, step, slots, table.half(half)),
            Output::WideTable { table, most, limit } => {
                // Five rows have at most 120 endings in one cell.
                let more = 8 * L * step.endings.len().min(120);
                if *most + more >= usize::from(*limit) {
                    table.spill();
                    *most = 0;
                }
                *most += more;
                endings::tabulate(kernel, step, slots, table.half(half));
            }
            Output::Weighted { weights, total } => {
                let planes = weights.planes();
                **total += match planes.len() {
                    0 => 0,
                    1 => endings::weigh::<M, L, 1>(kernel, step, slots, cells, planes),
                    2 => endings::weigh::<M, L, 2>(kernel, step, slots, cells, planes),
                    3 => endings::weigh::<M, L, 3>(kernel, step, slots, cells, planes),
                    _ => endings::weigh::<M, L, 4>(kernel, step, slots, cells, planes),
                }
            }
        }
    }
}
