//! Counts a unit's work.
//!
//! ```text
//! for each piece, which is a run of row sets on a block of cells:
//!     weights = the sum of the run's light tables, times what each pair of cells stands for
//!     total += the weights of all placements of the run's heavy colour
//! ```

use super::blocks::Block;
use super::colour::{Colour, Scope};
use super::join::{Join, Output, Room};
use super::joiner::Joiner;
use super::schedule::{Piece, Schedule, Stage};
use super::sliding::{Fold, Sliding};
use super::tables::{Counts, Multiplicity, Weights};
use super::tuning::Tuning;
use super::writer::NO_CELL;
use crate::solver::clock::{Clock, Phase};
use crate::solver::kernel::{Kernel, LANES, dispatch};
use crate::solver::pace::{Pace, Stopped, Ticker};
use crate::solver::work::{Grid, HEAVY, LIGHT, Rows, Run, Work};

/// The solutions that `work` stands for.
pub fn count(
    kernel: Kernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    pace: &dyn Pace,
    clock: &Clock,
) -> Result<u128, Stopped> {
    count_by_colour(kernel, tuning, grid, work, pace, [clock; 2])
}

/// The same, with a clock for each colour.
pub fn count_by_colour(
    kernel: Kernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    pace: &dyn Pace,
    clocks: [&Clock; 2],
) -> Result<u128, Stopped> {
    pace.tick()?;
    let Some(schedule) = &Schedule::new(grid, work, tuning) else { return Ok(0) };
    let (ticker, mut total) = (&Ticker::new(pace), 0);
    dispatch!(kernel, |kernel| {
        let (joins, memory) =
            (clocks.map(|clock| Join { kernel, ticker, clock }), &mut Memory::default());
        for stage in &schedule.stages {
            let mut counter = Counter::new(joins, grid, tuning, schedule, stage, memory);
            for piece in schedule.pieces(stage) {
                total += counter.count(piece)?;
            }
        }
    });
    Ok(total)
}

/// What the stages of a unit share.
#[derive(Default)]
struct Memory<L> {
    room: Room<L>,
    /// The light colour's latest table and its chain's first, with which the chain ends, by their rows.
    first: (Option<Rows>, Counts),
    latest: (Option<Rows>, Counts),
    weights: Weights,
    fold: Fold,
}

/// Counts the pieces of one stage.
struct Counter<'a, M: Joiner> {
    /// By colour. They differ only in their clocks.
    joins: [Join<'a, M>; 2],
    colours: [Colour<'a, M>; 2],
    grid: &'a Grid,
    tuning: Tuning,
    programmed: &'a Block,
    listed: &'a [Block],
    /// The block that the lists, the light tables and the fold are of.
    block: Option<usize>,
    memory: &'a mut Memory<M::Lists>,
}

impl<'a, M: Joiner> Counter<'a, M> {
    fn count(&mut self, Piece { block, run }: Piece) -> Result<u128, Stopped> {
        self.move_to(block)?;
        self.memory.weights.clear();
        for &rows in &run.lights {
            self.add_light_table(rows, block)?;
        }
        self.finish_weights(run, block)?;
        let (Memory { room, weights, .. }, mut total) = (&mut *self.memory, 0);
        if !weights.planes().is_empty() {
            self.colours[HEAVY].count(
                run.heavy,
                room,
                &mut Output::Weighted { weights, total: &mut total },
            )?;
        }
        Ok(total * u128::from(run.weight))
    }

    fn new(
        joins: [Join<'a, M>; 2],
        grid: &'a Grid,
        tuning: Tuning,
        schedule: &'a Schedule,
        stage: &Stage,
        memory: &'a mut Memory<M::Lists>,
    ) -> Self {
        let (listed, programmed) = (tuning.listed, &schedule.programmed[stage.cells]);
        let colours = [HEAVY, LIGHT].map(|colour| {
            let (sizes, cells) = (&schedule.sizes[colour], programmed.kept[colour].len());
            let is_packed = colour == HEAVY && M::PACKS_LANES;
            let depth = match tuning.ending_rows {
                Some(ending_rows) => sizes[1 - listed].rows().saturating_sub(ending_rows),
                None => sizes[1 - listed].best_depth(grid.n(), cells, &sizes[listed], is_packed),
            };
            let mut cell_of = vec![NO_CELL; 1 << grid.columns[1 - listed].len()];
            (0..)
                .zip(&programmed.kept[colour])
                .for_each(|(number, cell)| cell_of[usize::from(cell.heavy)] = number);
            let flips =
                grid.columns.each_ref().map(|half| if colour == LIGHT { half.all() } else { 0 });
            let scope =
                Scope { listed, cell_of, cells, flips, depth, opening: stage.openings[colour] };
            Colour::new(
                joins[colour],
                grid,
                scope,
                stage.budget.programs[colour],
                stage.budget.lists[colour],
            )
        });
        Self {
            joins,
            colours,
            grid,
            tuning,
            programmed,
            listed: &schedule.listed,
            block: None,
            memory,
        }
    }

    fn move_to(&mut self, block: usize) -> Result<(), Stopped> {
        if self.block.replace(block) == Some(block) {
            return Ok(());
        }
        let (Block { cells, kept }, rows) = (&self.listed[block], self.programmed);
        for (colour, kept) in self.colours.iter_mut().zip(kept) {
            colour.start_block(kept.iter().map(|cell| cell.heavy));
        }
        (self.memory.first.0, self.memory.latest.0) = (None, None);
        let Some(sliding) = Sliding::of(self.grid) else { return Ok(()) };
        self.memory.fold.set(
            sliding,
            self.tuning.listed,
            (cells, kept),
            (&rows.cells, &rows.kept),
            self.joins[HEAVY].ticker,
        )
    }

    fn add_light_table(&mut self, rows: Rows, block: usize) -> Result<(), Stopped> {
        let (Memory { room, first, latest, weights, .. }, join) =
            (&mut *self.memory, self.joins[LIGHT]);
        let (cells, halves) = (
            self.programmed.kept[LIGHT].len(),
            self.listed[block].kept[LIGHT].len().div_ceil(LANES),
        );
        let offset = self.grid.shape(rows[0] | rows[1]).offset;
        let key = Some(rows.map(|rows| rows >> offset));
        if latest.0 != key && first.0 == key {
            // Its chain is at an end, so the next table is the first of another.
            std::mem::swap(first, latest);
            first.0 = None;
        } else if latest.0 != key {
            if first.0.is_none() {
                std::mem::swap(first, latest);
            }
            let (light, table, limit) =
                (&mut self.colours[LIGHT], &mut latest.1, self.tuning.counter_limit);
            on_tables(join, cells, || table.reset(cells, halves))?;
            light.count(rows, room, &mut Output::Counts(table))?;
            if on_tables(
                join,
                cells,
                #[inline(always)]
                || table.has_reached(limit),
            )? {
                table.reset(cells, halves);
                light.count(rows, room, &mut Output::Wide { table, most: 0, limit })?;
            }
            latest.0 = key;
        }
        on_tables(
            join,
            cells,
            #[inline(always)]
            || weights.add(&latest.1),
        )
    }

    fn finish_weights(&mut self, run: &Run, block: usize) -> Result<(), Stopped> {
        let (Memory { weights, fold, .. }, join) = (&mut *self.memory, self.joins[HEAVY]);
        let multiplicity = |cell| Multiplicity::of(cell, run.rank);
        let rows = Vec::from_iter(self.programmed.kept[HEAVY].iter().map(multiplicity));
        let lanes = std::array::from_fn(|lane| {
            self.listed[block].kept[HEAVY].get(lane).map(multiplicity).unwrap_or_default()
        });
        if Sliding::of(self.grid).is_some() {
            on_tables(join, 8 * rows.len(), || weights.fold(fold))?;
        }
        on_tables(
            join,
            rows.len(),
            #[inline(always)]
            || weights.finish(&rows, &lanes),
        )
    }
}

/// Runs one pass over tables of so many `cells`, as vector code and on the clock of `join`.
#[inline(always)]
fn on_tables<M: Joiner, R>(
    join: Join<M>,
    cells: usize,
    pass: impl FnOnce() -> R,
) -> Result<R, Stopped> {
    join.clock.enter(Phase::Weights);
    let result = join.kernel.vectorize(pass);
    join.clock.leave();
    join.ticker.add_cycles(32 * cells)?;
    Ok(result)
}
