//! Counts a unit's work.
//!
//! ```text
//! for each piece, which is a bundle of runs on a block of cells:
//!     for each run: weights = the sum of its light tables, times what each pair of cells stands for
//!     total += the weights of all placements of the runs' heavy colours
//! ```

use std::cell::Cell;
use std::ops::ControlFlow;

use super::colour::Colour;
use super::lights::Lights;
use super::pairing::kernels::Joiner;
use super::pairing::slicer::{Join, Output, Room};
use super::schedule::blocks::{Block, blocks};
use super::schedule::budget::Budget;
use super::schedule::bundles::{MAX_MEMBERS, Member};
use super::schedule::{Schedule, Stage};
use super::sliding::{Fold, Moves};
use super::squares::SquareCounts;
use super::tables::weights::{Multiplicity, Sums, Weights};
use super::tuning::Tuning;
use crate::solver::kernel::{CpuKernel, dispatch};
use crate::solver::plan::work::{Grid, HEAVY, LIGHT, Segment, Work, least_moment};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};

/// The solutions that each run of `work` stands for.
pub fn count(
    kernel: CpuKernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    pace: &dyn Pace,
    clock: &Clock,
) -> Result<Vec<u128>, Stopped> {
    let mut counts = vec![0; work.segments.len()];
    count_into(kernel, tuning, grid, work, (pace, clock), &mut Totals::BySegment(&mut counts))?;
    Ok(counts)
}

pub fn count_into(
    kernel: CpuKernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    (pace, clock): (&dyn Pace, &Clock),
    totals: &mut Totals,
) -> Result<(), Stopped> {
    pace.tick()?;
    let Some(schedule) = &Schedule::new(grid, work, tuning) else { return Ok(()) };
    count_pieces(kernel, (schedule, &schedule.stages(), 0), (pace, clock), &mut |count| {
        count(totals).map(ControlFlow::Continue)
    })
}

/// Counts one piece into some totals.
type Piece<'a> = &'a mut dyn FnMut(&mut Totals) -> Result<(), Stopped>;

/// Gives `take` each piece after the first `done`, until it breaks off.
pub fn count_pieces(
    kernel: CpuKernel,
    (schedule, stages, mut done): (&Schedule, &[Stage], u64),
    (pace, clock): (&dyn Pace, &Clock),
    take: &mut dyn FnMut(Piece) -> Result<ControlFlow<()>, Stopped>,
) -> Result<(), Stopped> {
    let ticker = &Ticker::new(pace);
    dispatch!(kernel, |kernel| {
        let mut counter = Counter::new([Join { kernel, ticker, clock }; 2], schedule);
        for stage in stages {
            counter.start(stage);
            let bundles = stage.bundles.len();
            let pieces = (schedule.blocks.len() * bundles) as u64;
            for piece in done.min(pieces) as usize..pieces as usize {
                let block = piece / bundles;
                let bundle = piece % bundles;
                if take(&mut |totals| counter.count(stage, block, bundle, totals))?.is_break() {
                    return Ok(());
                }
            }
            done = done.saturating_sub(pieces);
        }
    });
    Ok(())
}

/// Where solutions are added up.
pub enum Totals<'a> {
    BySegment(&'a mut [u128]),
    /// Row by row, on the squares of the heavy colour's programmed class.
    BySquare(&'a [Cell<u128>]),
}

pub struct Counter<'a, M: Joiner> {
    schedule: &'a Schedule<'a>,
    budget: Budget,
    colours: [Colour<'a, M>; 2],
    /// The programs' cells. With enough memory they are one block.
    programmed: Vec<Block>,
    /// The listed and the programmed block that everything below is of.
    blocks: [Option<usize>; 2],
    lights: Lights,
    /// None unless columns slide.
    fold: Option<(Moves, Fold)>,
    sums: Sums,
    weights: [Weights; MAX_MEMBERS],
    room: Room<M::Lists>,
}

impl<'a, M: Joiner> Counter<'a, M> {
    /// Counts one piece: bundle `number` of the current stage, on a listed block.
    pub fn count(
        &mut self,
        stage: &Stage,
        block: usize,
        number: usize,
        totals: &mut Totals,
    ) -> Result<(), Stopped> {
        let bundle = &stage.bundles[number];
        let segments = &self.schedule.work.segments;
        for programmed in 0..self.programmed.len() {
            let widest = self.schedule.blocks[block].cells[0].moment
                + self.programmed[programmed].cells[0].moment;
            let mut members = Vec::<Member>::new();
            for &member in
                bundle.members.iter().filter(|it| widest >= least_moment(segments[it.number].heavy))
            {
                self.move_to(block, programmed)?;
                self.sum_lights(&segments[member.number], (stage, number))?;
                if self.make_weights(
                    &segments[member.number],
                    (block, programmed),
                    members.len(),
                )? {
                    members.push(member);
                }
            }
            if !members.is_empty() {
                self.weigh_heavy((bundle.list, &members), totals)?;
            }
        }
        Ok(())
    }

    fn weigh_heavy(
        &mut self,
        bundle: (u32, &[Member]),
        totals: &mut Totals,
    ) -> Result<(), Stopped> {
        let &Schedule { grid, work, tuning, .. } = self.schedule;
        let mut counts = [0; MAX_MEMBERS];
        let segments = bundle.1.iter().map(|member| &work.segments[member.number]);
        let outputs = self.weights.iter().zip(segments.clone()).zip(&mut counts).map(
            |((weights, run), total)| match *totals {
                Totals::BySegment(_) => Output::Weighted { weights, total },
                Totals::BySquare(counts) => {
                    let parity = 1 - tuning.listed;
                    let weight = run.weight;
                    let offset = grid.shape(run.heavy[parity]).offset;
                    Output::BySquare {
                        weights,
                        squares: SquareCounts { counts, n: grid.n(), parity, offset, weight },
                    }
                }
            },
        );
        self.colours[HEAVY].count(bundle, &mut self.room, &mut Vec::from_iter(outputs))?;
        if let Totals::BySegment(totals) = totals {
            for ((member, run), count) in bundle.1.iter().zip(segments).zip(counts) {
                totals[member.number] += count * u128::from(run.weight);
            }
        }
        Ok(())
    }

    /// `joins` are by colour, and differ only in their clocks.
    pub fn new(joins: [Join<'a, M>; 2], schedule: &'a Schedule<'a>) -> Self {
        let &Schedule { grid, work, tuning, .. } = schedule;
        let budget = Budget::new(tuning.memory);
        let sliding = tuning.sliding(grid);
        let parity = 1 - tuning.listed;
        let colours =
            [HEAVY, LIGHT].map(|colour| Colour::new(joins[colour], grid, colour, tuning, budget));
        let programmed = blocks(sliding, parity, &work.cells[parity], budget.cells());
        let fold = sliding.map(|sliding| (sliding.moves(), Fold::default()));
        let (blocks, lights, sums, weights, room) = Default::default();
        Self { schedule, budget, colours, programmed, blocks, lights, fold, sums, weights, room }
    }

    pub fn start(&mut self, stage: &Stage) {
        self.colours
            .iter_mut()
            .zip(stage.openings)
            .for_each(|(colour, opening)| colour.start_stage(opening));
        self.blocks = [None; 2];
    }

    fn move_to(&mut self, listed: usize, programmed: usize) -> Result<(), Stopped> {
        let before = std::mem::replace(&mut self.blocks, [Some(listed), Some(programmed)]);
        if before == self.blocks {
            return Ok(());
        }
        let lanes = &self.schedule.blocks[listed];
        let rows = &self.programmed[programmed];
        for (at, colour) in self.colours.iter_mut().enumerate() {
            if before[0] != Some(listed) {
                colour.set_listed_cells(&lanes.kept[at]);
            }
            if before[1] != Some(programmed) {
                colour.set_programmed_cells(&rows.kept[at]);
            }
        }
        self.lights.reset(self.budget.tables(rows.kept[LIGHT].len()));
        let Some((moves, fold)) = &mut self.fold else { return Ok(()) };
        let listed = self.schedule.tuning.listed;
        fold.set(
            moves,
            listed,
            (&lanes.cells, &lanes.kept),
            (&rows.cells, &rows.kept),
            self.colours[HEAVY].ticker(),
        )
    }

    fn sum_lights(&mut self, run: &Segment, bundle: (&Stage, usize)) -> Result<(), Stopped> {
        let Self { colours: [_, light], lights, sums, room, .. } = self;
        sums.clear();
        for &rows in &run.lights {
            let table = lights.table(bundle, bundle.0.tables[&rows], light, room)?;
            light.on_tables(
                table.cells(),
                #[inline(always)]
                || sums.add(table),
            )?;
        }
        Ok(())
    }

    /// Turns the sums into the weights of one member. False if they are all 0.
    fn make_weights(
        &mut self,
        run: &Segment,
        (listed, programmed): (usize, usize),
        member: usize,
    ) -> Result<bool, Stopped> {
        let Self { schedule, colours: [heavy, _], sums, fold, weights, .. } = self;
        let multiplicity = |cell| Multiplicity::of(cell, run.rank);
        let rows = Vec::from_iter(self.programmed[programmed].kept[HEAVY].iter().map(multiplicity));
        let lanes = std::array::from_fn(|lane| {
            schedule.blocks[listed].kept[HEAVY].get(lane).map(multiplicity).unwrap_or_default()
        });
        if let Some((_, fold)) = fold {
            heavy.on_tables(8 * rows.len(), || sums.fold(fold))?;
        }
        heavy.on_tables(
            rows.len(),
            #[inline(always)]
            || sums.finish(&rows, &lanes, &mut weights[member]),
        )?;
        Ok(weights[member].bytes > 0)
    }
}
