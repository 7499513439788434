//! One colour's programs and lists, which the row sets of a stage share.

pub mod cache;

use self::cache::{Cache, Take};
use super::classes::class::{Opening, class};
use super::classes::list::List;
use super::classes::lister::Lister;
use super::classes::program::Program;
use super::classes::writer::{NO_CELL, Source, write_programs};
use super::pairing::kernels::Joiner;
use super::pairing::slicer::{Join, Operands, Output, Room, Task};
use super::schedule::budget::Budget;
use super::schedule::bundles::{Member, ProgramRows};
use super::tables::weights::Counts;
use super::tuning::Tuning;
use crate::solver::kernel::LANES;
use crate::solver::plan::work::{Cell, Columns, Grid, LIGHT};
use crate::solver::runtime::clock::Phase;
use crate::solver::runtime::pace::{Stopped, Ticker};

pub struct Colour<'a, M> {
    join: Join<'a, M>,
    grid: &'a Grid,
    /// The parity of the columns of the class that is listed.
    listed: usize,
    counter_limit: u16,
    /// By parity, what turns the heavy colour's columns into this colour's.
    flips: [Columns; 2],
    opening: Opening,
    /// This colour's columns in each listed cell.
    block: Vec<Columns>,
    /// The number of each programmed cell, by the heavy colour's columns.
    cell_of: Vec<u16>,
    cells: usize,
    /// Tells that set of cells from others.
    first_cell: Columns,
    programs: Cache<(Columns, ProgramRows), Program>,
    lists: Cache<u32, List>,
    listers: Cache<u32, Lister>,
    /// The most bytes in one list, which sieving needs twice again.
    list_limit: usize,
}

impl<'a, M: Joiner> Colour<'a, M> {
    pub fn new(
        join: Join<'a, M>,
        grid: &'a Grid,
        colour: usize,
        tuning: Tuning,
        budget: Budget,
    ) -> Self {
        let Tuning { listed, counter_limit, .. } = tuning;
        let program_bytes = budget.programs[colour];
        let list_bytes = budget.lists[colour];
        Self {
            join,
            grid,
            listed,
            counter_limit,
            flips: grid.columns.each_ref().map(|half| if colour == LIGHT { half.all() } else { 0 }),
            opening: Opening::ANY,
            block: Vec::new(),
            cell_of: Vec::new(),
            cells: 0,
            first_cell: 0,
            programs: Cache::new(program_bytes, Program::bytes),
            lists: Cache::new(list_bytes, List::bytes),
            listers: Cache::new(list_bytes / 2, Lister::bytes),
            list_limit: list_bytes / 2,
        }
    }

    /// Drops the programs. The next ones begin with `opening`.
    pub fn start_stage(&mut self, opening: Opening) {
        self.opening = opening;
        self.programs.clear();
    }

    pub fn set_listed_cells(&mut self, cells: &[Cell]) {
        self.block = cells.iter().map(|cell| cell.heavy ^ self.flips[self.listed]).collect();
        self.lists.clear();
    }

    pub fn set_programmed_cells(&mut self, cells: &[Cell]) {
        self.cell_of = vec![NO_CELL; 1 << self.grid.columns[1 - self.listed].len()];
        (0..).zip(cells).for_each(|(number, cell)| self.cell_of[usize::from(cell.heavy)] = number);
        (self.cells, self.first_cell) = (cells.len(), cells.first().map_or(0, |cell| cell.heavy));
    }

    pub fn ticker(&self) -> &'a Ticker<'a> {
        self.join.ticker
    }

    /// Runs one pass over tables of so many `cells`, as vector code and on this colour's clock.
    #[inline(always)]
    pub fn on_tables<R>(&self, cells: usize, pass: impl FnOnce() -> R) -> Result<R, Stopped> {
        self.join.clock.enter(Phase::Weights);
        let result = self.join.kernel.vectorize(pass);
        self.join.clock.leave();
        self.join.ticker.add_cycles(32 * cells)?;
        Ok(result)
    }

    /// Counts each of `members` into its table.
    pub fn tabulate(
        &mut self,
        (list, members): (u32, &[Member]),
        room: &mut Room<M::Lists>,
        tables: &mut [Counts],
    ) -> Result<(), Stopped> {
        let cells = self.cells;
        let halves = self.block.len().div_ceil(LANES);
        let limit = self.counter_limit;
        self.on_tables(cells, || tables.iter_mut().for_each(|table| table.reset(cells, halves)))?;
        self.count(
            (list, members),
            room,
            &mut Vec::from_iter(tables.iter_mut().map(Output::Counts)),
        )?;
        for (&member, table) in members.iter().zip(tables) {
            if self.on_tables(
                cells,
                #[inline(always)]
                || table.has_reached(limit),
            )? {
                table.reset(cells, halves);
                self.count((list, &[member]), room, &mut [Output::Wide { table, most: 0, limit }])?;
            }
        }
        Ok(())
    }

    /// Sends the placements of each of `members`, which share `list` and a prefix, to its output.
    pub fn count(
        &mut self,
        (list, members): (u32, &[Member]),
        room: &mut Room<M::Lists>,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        let Self { join, grid, listed, opening, cells, first_cell, list_limit, .. } = *self;
        let Self { flips, block, cell_of, programs, lists, listers, .. } = self;
        let key = |at: usize| (first_cell, members[at].program);
        let source = |&at: &usize| {
            let ProgramRows { all, prefix } = members[at].program;
            let mut rows = class(grid, prefix, 1 - listed);
            rows.extend(class(grid, all ^ prefix, 1 - listed));
            rows.iter_mut().zip(opening.0).for_each(|(row, columns)| row.open &= columns);
            let depth = prefix.count_ones() as usize;
            Source { rows, depth, cell_of, flip: flips[1 - listed], cells }
        };
        let make_list = |limit: usize, take: Take<List>| {
            join.clock.enter(Phase::Lists);
            let limit = limit.min(list_limit) / size_of::<u64>();
            let lister = || Lister::new(&class(grid, list, listed), grid.columns[listed].len());
            listers.visit(
                list,
                |_, keep| keep(lister(), true),
                |lister| {
                    lister.list(join.kernel, block, limit, join.ticker, &mut |list, is_whole| {
                        take(list, is_whole).inspect(|()| join.clock.enter(Phase::Lists))
                    })
                },
            )
        };
        lists.visit(list, make_list, |list| {
            let mut run = |programs: Vec<(usize, &Program)>| {
                join.clock.enter(Phase::Sieve);
                let task = |(output, program): (usize, _)| Task {
                    program,
                    shift: members[output].shift,
                    output,
                };
                let tasks = &Vec::from_iter(programs.into_iter().map(task));
                M::join(join, Operands { list, tasks }, room, outputs)
            };
            let (mut cached, missing): (Vec<_>, Vec<_>) =
                (0..members.len()).partition(|&at| programs.get(key(at)).is_some());
            if !missing.is_empty() {
                join.clock.enter(Phase::Programs);
                let sources = missing.iter().map(source).collect();
                let limit = programs.free();
                write_programs(
                    join.kernel,
                    sources,
                    limit,
                    join.ticker,
                    &mut |pieces, is_whole| {
                        let mut all = Vec::from_iter(missing.iter().copied().zip(&pieces));
                        if is_whole {
                            all.extend(
                                cached
                                    .drain(..)
                                    .filter_map(|at| Some((at, programs.get(key(at))?))),
                            );
                        }
                        run(all)?;
                        if is_whole {
                            missing
                                .iter()
                                .zip(pieces)
                                .for_each(|(&at, it)| programs.offer(key(at), it));
                        }
                        join.clock.enter(Phase::Programs);
                        Ok(())
                    },
                )?;
            }
            let cached =
                Vec::from_iter(cached.iter().filter_map(|&at| Some((at, programs.get(key(at))?))));
            if cached.is_empty() { Ok(()) } else { run(cached) }
        })?;
        join.clock.leave();
        Ok(())
    }
}
