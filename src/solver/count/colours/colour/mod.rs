//! Counts the placements of one colour, for a bundle of row sets and many column sets at once.
//!
//! A placement of a colour is a pair of signatures, one from each of its classes, that share no
//! bit. `listed` makes a list of the one class, and `programmed` makes programs of the other and
//! has them paired with that list. Both keep what they make in a `cache`, since the row sets of a
//! stage share their classes.

mod cache;
mod listed;
mod programmed;

use self::listed::ListedClass;
use self::programmed::ProgrammedClass;
use super::classes::Opening;
use super::pairing::{Output, Pairing, PairingKernel, Room};
use super::schedule::{Budget, Bundle};
use super::tables::Counts;
use super::tuning::Tuning;
use crate::solver::kernel::LANES;
use crate::solver::plan::work::{Cell, Grid, LIGHT};
use crate::solver::runtime::clock::Phase;
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The heavy or the light colour, set to some listed cells and some programmed cells.
pub struct Colour<'a, M> {
    pairing: Pairing<'a, M>,
    listed: ListedClass<'a, M>,
    programmed: ProgrammedClass<'a, M>,
    /// The value at which a counter of a table is taken to be full.
    counter_limit: u16,
}

impl<'a, M: PairingKernel> Colour<'a, M> {
    pub fn new(
        pairing: Pairing<'a, M>,
        grid: &'a Grid,
        colour: usize,
        tuning: Tuning,
        budget: Budget,
    ) -> Self {
        // A cell names the columns of the heavy colour. The light colour has the others.
        let flips = grid.columns.each_ref().map(|it| if colour == LIGHT { it.all() } else { 0 });
        let listed = tuning.listed;
        let programmed = tuning.programmed();
        Self {
            pairing,
            listed: ListedClass::new(pairing, grid, listed, flips[listed], budget.lists[colour]),
            programmed: ProgrammedClass::new(
                pairing,
                grid,
                programmed,
                flips[programmed],
                budget.programs[colour],
            ),
            counter_limit: tuning.counter_limit,
        }
    }

    /// Sends the placements of each member of `bundle` to its own one of `outputs`.
    pub fn count(
        &mut self,
        bundle: &Bundle,
        room: &mut Room<M::Lists>,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        self.listed.for_each_portion(bundle.list, |list| {
            self.programmed.pair_with(list, &bundle.members, room, outputs)
        })?;
        self.pairing.clock.leave();
        Ok(())
    }

    /// Counts the placements of each member of `bundle` into its own one of `tables`.
    pub fn tabulate(
        &mut self,
        bundle: &Bundle,
        room: &mut Room<M::Lists>,
        tables: &mut [Counts],
    ) -> Result<(), Stopped> {
        let cells = self.programmed.cells();
        let halves = self.listed.cells().div_ceil(LANES);
        self.on_tables(cells, || {
            for table in tables.iter_mut() {
                table.reset(cells, halves);
            }
        })?;
        let mut outputs = Vec::from_iter(tables.iter_mut().map(Output::Counts));
        self.count(bundle, room, &mut outputs)?;

        // A table in which a 16-bit counter has filled up is counted again, into wider ones.
        let limit = self.counter_limit;
        for (member, table) in bundle.members.iter().zip(tables) {
            let has_filled_up = self.on_tables(
                cells,
                #[inline(always)]
                || table.has_reached(limit),
            )?;
            if has_filled_up {
                table.reset(cells, halves);
                let output = Output::Wide { table, most: 0, limit };
                self.count(&bundle.only(member.number), room, &mut [output])?;
            }
        }
        Ok(())
    }

    /// Drops the programs. The next ones begin with `opening`.
    pub fn start_stage(&mut self, opening: Opening) {
        self.programmed.start_stage(opening);
    }

    pub fn set_listed_cells(&mut self, cells: &[Cell]) {
        self.listed.set_cells(cells);
    }

    pub fn set_programmed_cells(&mut self, cells: &[Cell]) {
        self.programmed.set_cells(cells);
    }

    pub fn ticker(&self) -> &'a Ticker<'a> {
        self.pairing.ticker
    }

    /// Runs one pass over tables of so many `cells`, as vector code and on this colour's clock.
    #[inline(always)]
    pub fn on_tables<R>(&self, cells: usize, pass: impl FnOnce() -> R) -> Result<R, Stopped> {
        let Pairing { kernel, ticker, clock } = self.pairing;
        clock.enter(Phase::Weights);
        let result = kernel.vectorize(pass);
        clock.leave();
        ticker.add_cycles(32 * cells)?;
        Ok(result)
    }
}
