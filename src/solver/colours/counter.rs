//! Counts a unit's work.
//!
//! ```text
//! for block of listed cells, run of row sets:
//!     weights = the sum of the run's light tables, times what each pair of cells stands for
//!     total += the weights of all placements of the run's heavy colour
//! ```
//!
//! The loops around those two only keep to the memory budget.

use super::budget::Budget;
use super::class::Columns;
use super::colour::{Colour, Scope};
use super::grid::Grid;
use super::join::{Join, Output, Room};
use super::list::BLOCK;
use super::sizes::Sizes;
use super::tables::{Multiplicity, Table, Weights};
use super::work::{Cell, HEAVY, LIGHT, Rows, Run, Work, least_moment};
use super::writer::NO_CELL;
use crate::solver::Stopped;
use crate::solver::clock::Phase;
use crate::solver::kernel::{LANES, Masks};

/// How to count. The result is the same whatever this says.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    /// The parity of the columns whose classes are listed. The others' are programs.
    pub listed: usize,
    pub memory: usize,
    /// Overrides the depth of the sieve, so that small boards can test it.
    pub ending_rows: Option<usize>,
    /// The value at which a counter is taken to be full.
    pub counter_limit: u16,
}

pub struct Counter<'a, M> {
    /// By colour. They differ only in their clocks.
    pub joins: [Join<'a, M>; 2],
    pub grid: &'a Grid,
    pub route: Route,
    pub work: &'a Work,
}

#[derive(Default)]
pub struct Tables {
    room: Room,
    lights: Lights,
    weights: Weights,
}

/// The light colour's latest table and its chain's first, with which the chain ends, by their rows.
#[derive(Default)]
struct Lights {
    first: (Option<Rows>, Table),
    latest: (Option<Rows>, Table),
}

impl<M: Masks> Counter<'_, M> {
    pub fn count(&self, tables: &mut Tables) -> Result<u128, Stopped> {
        let chunks =
            self.work.cells[1 - self.route.listed].chunks(Budget::cells(self.route.memory));
        chunks.map(|cells| self.count_cells(cells, tables)).sum()
    }

    /// Counts some of the programs' cells against all of the listed ones.
    fn count_cells(&self, cells: &[Cell], tables: &mut Tables) -> Result<u128, Stopped> {
        let Self { grid, work, route: Route { listed, memory, .. }, .. } = *self;
        let (Some(run), programmed) = (work.runs.first(), 1 - listed) else { return Ok(0) };
        let mut cell_of = vec![NO_CELL; 1 << grid.columns[programmed].len()];
        (0..).zip(cells).for_each(|(number, cell)| cell_of[usize::from(cell.heavy)] = number);

        // The sizes of the first run stand for all.
        let sizes = [HEAVY, LIGHT].map(|colour| {
            let class = |parity: usize| grid.class(run.rows_of(colour)[0][parity], parity);
            [0, 1].map(|parity| Sizes::of(grid.n(), &class(parity), grid.columns[parity].len()))
        });
        let program_bytes = |colour: usize| {
            work.openings[colour].share() * sizes[colour][programmed].program_bytes(cells.len())
        };
        let light_programs = self.shapes(LIGHT, programmed).len() as f64;
        let budget = Budget::new(memory, 1.5 * light_programs * program_bytes(LIGHT));
        let colour = |colour: usize, slice: Columns| {
            let (program, list) = (&sizes[colour][programmed], &sizes[colour][listed]);
            let is_packed = colour == HEAVY && M::PACKS_LANES;
            let depth = match self.route.ending_rows {
                Some(ending_rows) => program.rows().saturating_sub(ending_rows),
                None => program.best_depth(grid.n(), cells.len(), list, is_packed),
            };
            let flips =
                grid.columns.each_ref().map(|half| if colour == LIGHT { half.all() } else { 0 });
            let mut opening = work.openings[colour];
            opening.0[0] &= slice;
            let scope =
                Scope { listed, cell_of: &cell_of, cells: cells.len(), flips, depth, opening };
            Colour::new(
                self.joins[colour],
                grid,
                scope,
                budget.programs[colour],
                budget.lists[colour],
            )
        };

        let (mut light, mut total) = (colour(LIGHT, Columns::MAX), 0);
        let list_bytes =
            sizes[HEAVY][listed].list_bytes() * self.shapes(HEAVY, listed).len() as f64;
        for batch in
            self.shapes(HEAVY, programmed).chunks(budget.programs_at_a_time(program_bytes(HEAVY)))
        {
            let shape = |run: &Run, parity: usize| grid.shape(run.heavy[parity]).rows;
            let mut runs = Vec::from_iter(
                work.runs.iter().filter(|run| batch.contains(&shape(run, programmed))),
            );
            // The order of chains saves light tables, but they cost less than lists this long.
            if list_bytes > budget.lists[HEAVY] as f64 {
                runs.sort_by_key(|run| shape(run, listed));
            }
            for slice in budget.slices(program_bytes(HEAVY)) {
                let mut heavy = colour(HEAVY, slice);
                for block in work.cells[listed].chunks(BLOCK) {
                    total +=
                        self.count_block([&mut heavy, &mut light], cells, block, &runs, tables)?;
                }
            }
        }
        Ok(total)
    }

    /// The distinct shapes of one class, in the order of their first use.
    fn shapes(&self, colour: usize, parity: usize) -> Vec<u32> {
        let mut shapes = Vec::new();
        for rows in self.work.runs.iter().flat_map(|run| run.rows_of(colour)) {
            let shape = self.grid.shape(rows[parity]).rows;
            if !shapes.contains(&shape) {
                shapes.push(shape);
            }
        }
        shapes
    }

    fn count_block(
        &self,
        [heavy, light]: [&mut Colour<M>; 2],
        cells: &[Cell],
        block: &[Cell],
        runs: &[&Run],
        Tables { room, lights, weights }: &mut Tables,
    ) -> Result<u128, Stopped> {
        heavy.start_block(block.iter().map(|cell| cell.heavy));
        light.start_block(block.iter().map(|cell| cell.heavy));
        (lights.first.0, lights.latest.0) = (None, None);
        let (size, mut total) = ((cells.len(), block.len().div_ceil(LANES)), 0);
        for run in
            runs.iter().filter(|run| cells[0].moment + block[0].moment >= least_moment(run.heavy))
        {
            weights.clear();
            for &rows in &run.lights {
                let table = self.light_table(light, rows, size, lights, room)?;
                self.on_tables(
                    LIGHT,
                    #[inline(always)]
                    || weights.add(table),
                )?;
            }
            let rows: Vec<_> = cells.iter().map(|cell| cell.multiplicity(run.rank)).collect();
            let lanes = std::array::from_fn(|lane| {
                block.get(lane).map_or(Multiplicity::default(), |cell| cell.multiplicity(run.rank))
            });
            self.on_tables(
                HEAVY,
                #[inline(always)]
                || weights.finish(&rows, &lanes),
            )?;
            if !weights.planes().is_empty() {
                let mut sum = 0;
                heavy.count(run.heavy, room, &mut Output::Weighted { weights, total: &mut sum })?;
                total += sum * u128::from(run.weight);
            }
        }
        Ok(total)
    }

    fn light_table<'t>(
        &self,
        light: &mut Colour<M>,
        rows: Rows,
        (cells, halves): (usize, usize),
        Lights { first, latest }: &'t mut Lights,
        room: &mut Room,
    ) -> Result<&'t Table, Stopped> {
        let offset = self.grid.shape(rows[0] | rows[1]).offset;
        let key = Some(rows.map(|rows| rows >> offset));
        if latest.0 == key {
            return Ok(&latest.1);
        }
        if first.0 == key {
            // Its chain is at an end, so the next table is the first of another.
            std::mem::swap(first, latest);
            first.0 = None;
            return Ok(&latest.1);
        }
        if first.0.is_none() {
            std::mem::swap(first, latest);
        }
        let (table, limit) = (&mut latest.1, self.route.counter_limit);
        self.on_tables(LIGHT, || table.reset(cells, halves))?;
        light.count(rows, room, &mut Output::Table(table))?;
        let is_full = self.on_tables(
            LIGHT,
            #[inline(always)]
            || table.has_reached(limit),
        )?;
        if is_full {
            table.reset(cells, halves);
            light.count(rows, room, &mut Output::WideTable { table, most: 0, limit })?;
        }
        latest.0 = key;
        Ok(table)
    }

    /// Runs one pass over the tables, as vector code and on the clock of `colour`.
    #[inline(always)]
    fn on_tables<R>(&self, colour: usize, pass: impl FnOnce() -> R) -> Result<R, Stopped> {
        let Join { kernel, clock, ticker } = self.joins[colour];
        clock.enter(Phase::Weights);
        let result = kernel.vectorize(pass);
        clock.leave();
        ticker.add(32 * self.work.cells[1 - self.route.listed].len())?;
        Ok(result)
    }
}
