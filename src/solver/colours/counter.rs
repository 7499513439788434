//! Counts a unit's work.
//!
//! ```text
//! for each piece, which is a bundle of runs on a block of cells:
//!     for each run: weights = the sum of its light tables, times what each pair of cells stands for
//!     total += the weights of all placements of the runs' heavy colours
//! ```

use super::blocks::{Block, blocks};
use super::budget::Budget;
use super::bundles::{MAX_MEMBERS, Member};
use super::colour::Colour;
use super::join::{Join, Output, Room};
use super::joiner::Joiner;
use super::lights::Lights;
use super::schedule::{Schedule, Stage};
use super::sliding::{Fold, Moves, Sliding};
use super::tables::{Multiplicity, Sums, Weights};
use super::tuning::Tuning;
use crate::solver::clock::Clock;
use crate::solver::kernel::{Kernel, LANES, dispatch};
use crate::solver::pace::{Pace, Stopped, Ticker};
use crate::solver::work::{Grid, HEAVY, LIGHT, Run, Work, least_moment};

/// The solutions that `work` stands for.
pub fn count(
    kernel: Kernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    pace: &dyn Pace,
    clock: &Clock,
) -> Result<u128, Stopped> {
    pace.tick()?;
    let Some(schedule) = &Schedule::new(grid, work, tuning) else { return Ok(0) };
    let (ticker, mut total) = (&Ticker::new(pace), 0);
    dispatch!(kernel, |kernel| {
        let mut counter = Counter::new([Join { kernel, ticker, clock }; 2], schedule);
        for stage in &schedule.stages() {
            counter.start(stage);
            for block in 0..schedule.blocks.len() {
                for bundle in 0..stage.bundles.len() {
                    total += counter.count(stage, block, bundle)?;
                }
            }
        }
    });
    Ok(total)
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
    /// The solutions of one piece: bundle `number` of the current stage, on a listed block.
    pub fn count(&mut self, stage: &Stage, block: usize, number: usize) -> Result<u128, Stopped> {
        let (bundle, runs, mut total) = (&stage.bundles[number], &self.schedule.work.runs, 0);
        for programmed in 0..self.programmed.len() {
            let widest = self.schedule.blocks[block].cells[0].moment
                + self.programmed[programmed].cells[0].moment;
            let mut members = Vec::<Member>::new();
            for &member in
                bundle.members.iter().filter(|it| widest >= least_moment(runs[it.number].heavy))
            {
                self.move_to(block, programmed)?;
                self.sum_lights(&runs[member.number], (stage, number))?;
                if self.make_weights(&runs[member.number], (block, programmed), members.len())? {
                    members.push(member);
                }
            }
            let mut counts = vec![0; members.len()];
            let outputs = self.weights.iter().zip(&mut counts);
            let outputs = &mut Vec::from_iter(
                outputs.map(|(weights, total)| Output::Weighted { weights, total }),
            );
            if !members.is_empty() {
                self.colours[HEAVY].count((bundle.list, &members), &mut self.room, outputs)?;
            }
            for (member, count) in members.iter().zip(counts) {
                total += count * u128::from(runs[member.number].weight);
            }
        }
        Ok(total)
    }

    /// `joins` are by colour, and differ only in their clocks.
    pub fn new(joins: [Join<'a, M>; 2], schedule: &'a Schedule<'a>) -> Self {
        let &Schedule { grid, work, tuning: Tuning { listed, memory, counter_limit, .. }, .. } =
            schedule;
        let budget = Budget::new(memory);
        let colours = [HEAVY, LIGHT].map(|colour| {
            Colour::new(
                joins[colour],
                grid,
                (colour, listed),
                budget.programs[colour],
                budget.lists[colour],
            )
        });
        let programmed = blocks(grid, 1 - listed, &work.cells[1 - listed], budget.cells());
        let lights = Lights::new(counter_limit);
        let fold = Sliding::of(grid).map(|sliding| (sliding.moves(), Fold::default()));
        let (blocks, sums, weights, room) = Default::default();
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
        let (lanes, rows) = (&self.schedule.blocks[listed], &self.programmed[programmed]);
        for (at, colour) in self.colours.iter_mut().enumerate() {
            if before[0] != Some(listed) {
                colour.set_listed_cells(&lanes.kept[at]);
            }
            if before[1] != Some(programmed) {
                colour.set_programmed_cells(&rows.kept[at]);
            }
        }
        let (cells, halves) = (rows.kept[LIGHT].len(), lanes.kept[LIGHT].len().div_ceil(LANES));
        self.lights.reset((cells, halves), self.budget.tables(cells));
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

    fn sum_lights(&mut self, run: &Run, bundle: (&Stage, usize)) -> Result<(), Stopped> {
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
        run: &Run,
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
