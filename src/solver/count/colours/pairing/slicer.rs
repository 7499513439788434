//! Joins the two classes of one colour: runs programs of one on a list of the other.

use super::endings::{self, Layered, MAX_SIDE_BY_SIDE};
use super::layers::{Fixed, Lanes, Layer, Layers, Packed};
use crate::solver::count::colours::classes::list::{Bounds, List, Sieved};
use crate::solver::count::colours::classes::program::{Program, Step, column_on};
use crate::solver::count::colours::squares::SquareCounts;
use crate::solver::count::colours::tables::weights::{Counts, Weights};
use crate::solver::kernel::{LANES, Mask, Masks, Slots};
use crate::solver::runtime::clock::{Clock, Phase};
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The memory that joins work in. `own` is for a kernel's own form of lists.
#[derive(Default)]
pub struct Room<O> {
    /// What is left of the list after each queen of the prefix.
    pub sieved: Vec<List>,
    pub lanes: Lanes,
    pub slots: Vec<Slots>,
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only AVX-512 has one"))]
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
    BySquare {
        weights: &'a Weights,
        squares: SquareCounts<'a>,
    },
}

impl Output<'_> {
    pub fn is_weighted(&self) -> bool {
        matches!(self, Self::Weighted { .. } | Self::BySquare { .. })
    }
}

/// A list, and the programs to run on it. There is at least one, and they have the same prefixes.
pub struct Operands<'a, L = List> {
    pub list: &'a L,
    pub tasks: &'a [Task<'a>],
}

pub struct Task<'a> {
    pub program: &'a Program,
    /// How much more a signature bit of the program is in the list, modulo 64.
    pub shift: u32,
    /// The number of its output.
    pub output: usize,
}

#[derive(Clone, Copy)]
pub struct Join<'a, M> {
    pub kernel: M,
    pub ticker: &'a Ticker<'a>,
    pub clock: &'a Clock,
}

impl<M: Masks> Join<'_, M> {
    /// The join that every kernel has.
    #[inline(never)]
    pub fn run<O>(
        self,
        operands: Operands,
        room: &mut Room<O>,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        let kernel = self.kernel;
        let Room { sieved, lanes, slots, .. } = room;
        let packs = M::PACKS_LANES && outputs[0].is_weighted();
        let mut slicer = Slicer::new(self, operands.tasks, slots);
        let bounds = &mut { Bounds::EMPTY };
        for_each_prefix(self, operands, sieved, |steps, list| {
            kernel.vectorize(
                #[inline(always)]
                || {
                    list.find_bounds(kernel, bounds);
                    if packs {
                        return slicer.count(
                            steps,
                            Packed::new(kernel, list, bounds, lanes),
                            outputs,
                        );
                    }
                    for first_cell in (0..bounds.cells).step_by(LANES / M::PARTS) {
                        slicer.count(
                            steps,
                            Fixed::new(kernel, list, bounds, first_cell),
                            outputs,
                        )?;
                    }
                    Ok(())
                },
            )
        })
    }
}

/// Visits each prefix that has an ending: the step of each task, and the placements of the list that fit,
/// if there are any.
#[inline(always)]
pub fn for_each_prefix<M: Copy, L: Sieved<M>>(
    Join { kernel, ticker, clock }: Join<M>,
    Operands { list, tasks }: Operands<L>,
    sieved: &mut Vec<L>,
    mut visit: impl FnMut(&[Step], &L) -> Result<(), Stopped>,
) -> Result<(), Stopped> {
    let Task { program, shift, .. } = tasks[0];
    sieved.resize_with(sieved.len().max(program.prefix_rows.len()), L::default);
    let mut programs = Vec::from_iter(tasks.iter().map(|task| task.program.steps()));
    // The first `done` of `sieved` are those of the prefix `path`.
    let mut path = 0;
    let mut done = 0;
    let mut steps = Vec::new();
    for prefix in &program.prefixes {
        steps.clear();
        for program in &mut programs {
            let step = program.next().filter(|step| step.path == prefix.path);
            steps.push(step.expect("the programs have the same prefixes"));
        }
        if steps.iter().all(|step| step.endings.is_empty()) {
            continue;
        }
        done = done.min((prefix.path ^ path).trailing_zeros() as usize / 4);
        path = prefix.path;
        loop {
            let (before, after) = sieved.split_at_mut(done);
            let left = before.last().unwrap_or(list);
            if left.placements() == 0 {
                break ticker.add_cycles(16)?;
            }
            let Some(row) = program.prefix_rows.get(done) else {
                clock.enter(Phase::Slices);
                break visit(&steps, left)?;
            };
            clock.enter(Phase::Sieve);
            clock.sieved.update(|sum| sum + left.placements() as u64);
            let queen = row.squares[column_on(path, done)].rotate_left(shift);
            left.sieve(kernel, queen, &mut after[0], ticker)?;
            done += 1;
        }
    }
    Ok(())
}

/// Slices a sieved list, some layers side by side, and counts each task's endings on them.
pub struct Slicer<'a, M> {
    join: Join<'a, M>,
    tasks: &'a [Task<'a>],
    /// By layer, the placements that use each diagonal. Those past the list's width stay empty.
    holders: [[Mask; 64]; MAX_SIDE_BY_SIDE],
    layers: [Layer; MAX_SIDE_BY_SIDE],
    slots: &'a mut Layered,
    /// For counts by square.
    by_slot: Vec<u64>,
}

impl<'a, M: Masks> Slicer<'a, M> {
    pub fn new(join: Join<'a, M>, tasks: &'a [Task<'a>], slots: &'a mut Vec<Slots>) -> Self {
        slots.resize_with(MAX_SIDE_BY_SIDE, || Slots::EMPTY);
        let slots = slots.first_chunk_mut().expect("slots for each layer");
        let layers = [Layer { present: Mask::ZERO, cells: Mask::ZERO }; _];
        Self { join, tasks, holders: [[Mask::ZERO; _]; _], layers, slots, by_slot: Vec::new() }
    }

    #[inline(always)]
    pub fn count(
        &mut self,
        steps: &[Step],
        mut list: impl Layers,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        let Join { ticker, clock, .. } = self.join;
        let endings: usize = steps.iter().map(|step| step.endings.len()).sum();
        let mut left = list.lanes().div_ceil(LANES / M::PARTS);
        clock.ending_masks.update(|sum| sum + (left * endings / M::PARTS) as u64);
        while left > 0 {
            let layers = left.div_ceil(M::PARTS);
            let layers = layers.div_ceil(layers.div_ceil(M::SIDE_BY_SIDE));
            clock.enter(Phase::Slices);
            for (layer, holders) in self.layers[..layers].iter_mut().zip(&mut self.holders) {
                *layer = list.slice_next(holders);
            }
            let parts = left.min(layers * M::PARTS);
            let most = M::SIDE_BY_SIDE * M::PARTS;
            for (step, task) in steps.iter().zip(self.tasks).filter(|it| !it.0.endings.is_empty()) {
                let output = &mut outputs[task.output];
                match parts {
                    4 if most >= 4 => self.count_endings::<4>(step, task, output),
                    3 if most >= 3 => self.count_endings::<3>(step, task, output),
                    2 if most >= 2 => self.count_endings::<2>(step, task, output),
                    _ => self.count_endings::<1>(step, task, output),
                }
            }
            ticker.add_cycles(layers * (1000 + 4 * endings))?;
            left -= parts;
        }
        Ok(())
    }

    #[inline(always)]
    fn count_endings<const V: usize>(&mut self, step: &Step, task: &Task, output: &mut Output) {
        let kernel = self.join.kernel;
        let layers = &self.layers;
        let slots = &mut *self.slots;
        self.join.clock.enter(Phase::Bands);
        endings::build_masks::<M, V>(kernel, step, (&self.holders, task.shift), layers, slots);
        self.join.clock.enter(Phase::Endings);
        let first_cell = usize::from(layers[0].cells.0[0]);
        let half = first_cell / LANES;
        let part = first_cell / (LANES / M::PARTS) % M::PARTS;
        match output {
            Output::Counts(table) => {
                endings::tabulate::<M, V>(kernel, step, slots, (table.half(half), part))
            }
            Output::Wide { table, most, limit } => {
                // Five rows have at most 120 endings in one cell.
                let more = 8 * V * step.endings.len().min(120);
                if *most + more >= usize::from(*limit) {
                    table.spill();
                    *most = 0;
                }
                *most += more;
                endings::tabulate::<M, V>(kernel, step, slots, (table.half(half), part));
            }
            Output::BySquare { weights, squares } => {
                let by_slot = &mut self.by_slot;
                by_slot.clear();
                by_slot.resize(1 + step.squares.len() + step.ands.len(), 0);
                endings::weigh_by_slot::<M, V>(kernel, step, (slots, layers), weights, by_slot);
                let rows = task.program.prefix_rows.iter().enumerate();
                let prefix = rows.map(|(depth, row)| row.squares[column_on(step.path, depth)]);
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
