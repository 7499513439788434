//! One colour's programs and lists, which the row sets of a unit share.

use super::cache::{Cache, Take};
use super::class::{Opening, class};
use super::join::{Join, Output, Room};
use super::joiner::Joiner;
use super::list::List;
use super::lister::Lister;
use super::program::Program;
use super::writer::{Source, write_program};
use crate::solver::clock::Phase;
use crate::solver::pace::Stopped;
use crate::solver::work::{Columns, Grid, Rows};

/// What a colour's programs cover, and how.
pub struct Scope {
    /// The parity of the columns of the class that is listed.
    pub listed: usize,
    /// The number of each cell, by the heavy colour's columns.
    pub cell_of: Vec<u16>,
    pub cells: usize,
    /// By parity, what turns the heavy colour's columns into this colour's.
    pub flips: [Columns; 2],
    pub depth: usize,
    pub opening: Opening,
}

pub struct Colour<'a, M> {
    join: Join<'a, M>,
    grid: &'a Grid,
    scope: Scope,
    programs: Cache<Program>,
    lists: Cache<List>,
    listers: Cache<Lister>,
    /// The most bytes in one list, which sieving needs twice again.
    list_limit: usize,
    block: Vec<Columns>,
}

impl<'a, M: Joiner> Colour<'a, M> {
    pub fn new(
        join: Join<'a, M>,
        grid: &'a Grid,
        scope: Scope,
        program_bytes: usize,
        list_bytes: usize,
    ) -> Self {
        Self {
            join,
            grid,
            scope,
            programs: Cache::new(program_bytes, Program::bytes),
            lists: Cache::new(list_bytes, List::bytes),
            listers: Cache::new(list_bytes / 8, Lister::bytes),
            list_limit: list_bytes / 2,
            block: Vec::new(),
        }
    }

    /// Moves on to the cells that have these heavy columns.
    pub fn start_block(&mut self, heavy: impl Iterator<Item = Columns>) {
        self.block = heavy.map(|columns| columns ^ self.scope.flips[self.scope.listed]).collect();
        self.lists.clear();
    }

    /// Sends the placements on `rows`, within the block, to `output`.
    pub fn count(
        &mut self,
        rows: Rows,
        room: &mut Room<M::Lists>,
        output: &mut Output,
    ) -> Result<(), Stopped> {
        let Self { join, grid, scope, programs, lists, listers, list_limit, block } = self;
        let Scope { listed, ref cell_of, cells, flips, depth, opening } = *scope;
        let [of_list, of_program] = [listed, 1 - listed].map(|parity| grid.shape(rows[parity]));
        let shift = of_program.offset.wrapping_sub(of_list.offset) % 64;
        let make_program = |limit, take: Take<Program>| {
            join.clock.enter(Phase::Programs);
            let mut rows = class(grid, of_program.rows, 1 - listed);
            rows.iter_mut().zip(opening.0).for_each(|(row, columns)| row.open &= columns);
            let source = Source { rows: &rows, depth, cell_of, flip: flips[1 - listed], cells };
            write_program(join.kernel, source, limit, join.ticker, &mut |program, is_whole| {
                take(program, is_whole).inspect(|()| join.clock.enter(Phase::Programs))
            })
        };
        let make_list = |limit: usize, take: Take<List>| {
            join.clock.enter(Phase::Lists);
            let limit = limit.min(*list_limit) / size_of::<u64>();
            listers.visit(
                of_list.rows,
                |_, keep| {
                    keep(
                        Lister::new(&class(grid, of_list.rows, listed), grid.columns[listed].len()),
                        true,
                    )
                },
                |lister| {
                    lister.list(join.kernel, block, limit, join.ticker, &mut |list, is_whole| {
                        take(list, is_whole).inspect(|()| join.clock.enter(Phase::Lists))
                    })
                },
            )
        };
        lists.visit(of_list.rows, make_list, |list| {
            programs.visit(of_program.rows, make_program, |program| {
                join.clock.enter(Phase::Sieve);
                M::join(*join, (program, list, shift), room, output)
            })
        })?;
        join.clock.leave();
        Ok(())
    }
}
