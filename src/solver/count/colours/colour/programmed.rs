//! The class of a colour that is programmed. It writes the programs of a bundle, keeps those that
//! fit, and has them paired with a list.

use super::cache::Cache;
use crate::solver::count::colours::classes::{
    List, NO_CELL, Opening, Program, Source, class_rows, write_programs,
};
use crate::solver::count::colours::pairing::{
    Operands, Output, Pairing, PairingKernel, Partner, Room,
};
use crate::solver::count::colours::schedule::{Member, ProgramRows};
use crate::solver::plan::work::{Cell, Columns, Grid};
use crate::solver::runtime::clock::Phase;
use crate::solver::runtime::pace::Stopped;

/// The programs of one class in one stage.
pub struct ProgrammedClass<'a, M> {
    pairing: Pairing<'a, M>,
    scope: Scope<'a>,
    programs: Cache<ProgramKey, Program>,
}

/// All that decides which placements a program has, but for its rows.
struct Scope<'a> {
    grid: &'a Grid,
    /// The parity of the class's columns.
    parity: usize,
    /// An exclusive or with this turns the heavy colour's columns into this colour's.
    flip: Columns,
    opening: Opening,
    /// The number of each cell of the block, by the heavy colour's columns.
    cell_of: Vec<u16>,
    cells: usize,
    /// The first cell of the block. No two blocks share a cell, so it names the block.
    first_cell: Columns,
}

/// Tells the programs of one stage apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ProgramKey {
    first_cell: Columns,
    rows: ProgramRows,
}

impl<'a, M: PairingKernel> ProgrammedClass<'a, M> {
    /// A class with no cells yet, whose programs may take so many `bytes`.
    pub fn new(
        pairing: Pairing<'a, M>,
        grid: &'a Grid,
        parity: usize,
        flip: Columns,
        bytes: usize,
    ) -> Self {
        let scope = Scope {
            grid,
            parity,
            flip,
            opening: Opening::ANY,
            cell_of: Vec::new(),
            cells: 0,
            first_cell: 0,
        };
        Self { pairing, scope, programs: Cache::new(bytes, Program::bytes) }
    }

    pub fn cells(&self) -> usize {
        self.scope.cells
    }

    /// Drops the programs. The next ones begin with `opening`.
    pub fn start_stage(&mut self, opening: Opening) {
        self.scope.opening = opening;
        self.programs.clear();
    }

    /// Moves on to another block. The programs of the others stay, since every piece goes through
    /// all of the programmed blocks.
    pub fn set_cells(&mut self, cells: &[Cell]) {
        let scope = &mut self.scope;
        scope.cell_of = vec![NO_CELL; 1 << scope.grid.columns[scope.parity].len()];
        for (number, cell) in (0..).zip(cells) {
            scope.cell_of[usize::from(cell.heavy)] = number;
        }
        scope.cells = cells.len();
        scope.first_cell = cells.first().map_or(0, |cell| cell.heavy);
    }

    /// Pairs the program of each of `members` with `list`, into the member's own one of `outputs`.
    pub fn pair_with(
        &mut self,
        list: &List,
        members: &[Member],
        room: &mut Room<M::Lists>,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        let pairing = self.pairing;
        let Pairing { kernel, ticker, clock } = pairing;
        let Self { scope, programs, .. } = self;

        // These are places in `members`.
        let mut cached = Vec::new();
        let mut missing = Vec::new();
        for (place, member) in members.iter().enumerate() {
            match programs.get(scope.key(member)) {
                Some(_) => cached.push(place),
                None => missing.push(place),
            }
        }

        if !missing.is_empty() {
            clock.enter(Phase::Programs);
            let sources = missing.iter().map(|&place| scope.source(&members[place])).collect();
            write_programs(kernel, sources, programs.free(), ticker, &mut |written, is_whole| {
                let mut partners = Vec::new();
                for (&place, program) in missing.iter().zip(&written) {
                    partners.push(Partner { program, shift: members[place].shift, output: place });
                }
                // Whole programs keep in step with the cached ones, so all can share one sieve.
                if is_whole {
                    partners.extend(cached_partners(programs, scope, members, &cached));
                    cached.clear();
                }
                pairing.pair(Operands { list, partners: &partners }, room, outputs)?;
                if is_whole {
                    for (&place, program) in missing.iter().zip(written) {
                        programs.offer(scope.key(&members[place]), program);
                    }
                }
                clock.enter(Phase::Programs);
                Ok(())
            })?;
        }

        let partners = cached_partners(programs, scope, members, &cached);
        if !partners.is_empty() {
            pairing.pair(Operands { list, partners: &partners }, room, outputs)?;
        }
        Ok(())
    }
}

/// The cached programs of the members at `places`.
fn cached_partners<'p>(
    programs: &'p Cache<ProgramKey, Program>,
    scope: &Scope,
    members: &[Member],
    places: &[usize],
) -> Vec<Partner<'p>> {
    let mut partners = Vec::new();
    for &place in places {
        let member = &members[place];
        if let Some(program) = programs.get(scope.key(member)) {
            partners.push(Partner { program, shift: member.shift, output: place });
        }
    }
    partners
}

impl Scope<'_> {
    fn key(&self, member: &Member) -> ProgramKey {
        ProgramKey { first_cell: self.first_cell, rows: member.program }
    }

    /// What the program of `member` is to cover. The rows of its prefix come first.
    fn source(&self, member: &Member) -> Source<'_> {
        let ProgramRows { all, prefix } = member.program;
        let mut rows = class_rows(self.grid, prefix, self.parity);
        rows.extend(class_rows(self.grid, all ^ prefix, self.parity));
        for (row, columns) in rows.iter_mut().zip(self.opening.0) {
            row.open &= columns;
        }
        Source {
            rows,
            depth: prefix.count_ones() as usize,
            cell_of: &self.cell_of,
            flip: self.flip,
            cells: self.cells,
        }
    }
}
