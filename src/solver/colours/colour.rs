//! One colour's programs and lists, which the row sets of a unit share.

use super::cache::{Cache, Take};
use super::class::Columns;
use super::grid::Grid;
use super::join::{Join, Output, Room};
use super::list::List;
use super::lister::Lister;
use super::program::Program;
use super::work::{Opening, Rows};
use super::writer::{Source, write_program};
use crate::solver::Stopped;
use crate::solver::clock::Phase;
use crate::solver::kernel::Masks;

/// What a colour's programs cover, and how.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The parity of the columns of the class that is listed.
    pub listed: usize,
    /// The number of each cell, by the heavy colour's columns.
    pub cell_of: &'a [u16],
    pub cells: usize,
    /// By parity, what turns the heavy colour's columns into this colour's.
    pub flips: [Columns; 2],
    pub depth: usize,
    pub opening: Opening,
}

pub struct Colour<'a, M> {
    join: Join<'a, M>,
    grid: &'a Grid,
    scope: Scope<'a>,
    programs: Cache<Program>,
    lists: Cache<List>,
    listers: Cache<Lister>,
    /// The most bytes in one list, which sieving needs twice again.
    list_limit: usize,
    block: Vec<Columns>,
}

impl<'a, M: Masks> Colour<'a, M> {
    pub fn new(
        join: Join<'a, M>,
        grid: &'a Grid,
        scope: Scope<'a>,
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
        room: &mut Room,
        output: &mut Output,
    ) -> Result<(), Stopped> {
        let Self { join, grid, scope, programs, lists, listers, list_limit, block } = self;
        let Scope { listed, cell_of, cells, flips, depth, opening } = *scope;
        let [of_list, of_program] = [listed, 1 - listed].map(|parity| grid.shape(rows[parity]));
        let shift = of_program.offset.wrapping_sub(of_list.offset) % 64;
        let make_program = |limit, take: Take<Program>| {
            join.clock.enter(Phase::Programs);
            let mut rows = grid.class(of_program.rows, 1 - listed);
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
                        Lister::new(&grid.class(of_list.rows, listed), grid.columns[listed].len()),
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
                join.run(program, list, shift, room, output)
            })
        })?;
        join.clock.leave();
        Ok(())
    }
}
