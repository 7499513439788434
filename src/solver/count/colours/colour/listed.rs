//! The class of a colour that is listed. It makes the list for any rows, and keeps those that fit.

use super::cache::Cache;
use crate::solver::count::colours::classes::{List, Lister, class_rows};
use crate::solver::count::colours::pairing::Pairing;
use crate::solver::kernel::Masks;
use crate::solver::plan::work::{Cell, Columns, Grid};
use crate::solver::runtime::clock::Phase;
use crate::solver::runtime::pace::Stopped;

/// The lists of one class on one block of cells.
pub struct ListedClass<'a, M> {
    pairing: Pairing<'a, M>,
    grid: &'a Grid,
    /// The parity of the class's columns.
    parity: usize,
    /// An exclusive or with this turns the heavy colour's columns into this colour's.
    flip: Columns,
    /// This colour's columns in each cell of the block.
    block: Vec<Columns>,
    /// The lists of this block, by their rows.
    lists: Cache<u32, List>,
    /// The listers, by their rows. They serve every block.
    listers: Cache<u32, Lister>,
    /// The most bytes in one list. Sieving it needs twice as many again.
    most_list_bytes: usize,
}

impl<'a, M: Masks> ListedClass<'a, M> {
    /// A class with no cells yet, whose lists may take so many `bytes`.
    pub fn new(
        pairing: Pairing<'a, M>,
        grid: &'a Grid,
        parity: usize,
        flip: Columns,
        bytes: usize,
    ) -> Self {
        Self {
            pairing,
            grid,
            parity,
            flip,
            block: Vec::new(),
            lists: Cache::new(bytes, List::bytes),
            listers: Cache::new(bytes / 2, Lister::bytes),
            most_list_bytes: bytes / 2,
        }
    }

    pub fn cells(&self) -> usize {
        self.block.len()
    }

    /// Moves on to another block, and drops the lists of the one before.
    pub fn set_cells(&mut self, cells: &[Cell]) {
        self.block = cells.iter().map(|cell| cell.heavy ^ self.flip).collect();
        self.lists.clear();
    }

    /// Visits the list of the class on `rows`: all at once, or in portions if memory is short.
    pub fn for_each_portion(
        &mut self,
        rows: u32,
        mut visit: impl FnMut(&List) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        if let Some(list) = self.lists.get(rows) {
            return visit(list);
        }
        let Pairing { kernel, ticker, clock } = self.pairing;
        clock.enter(Phase::Lists);
        let mut new_lister = None;
        let lister = match self.listers.get(rows) {
            Some(lister) => lister,
            None => {
                let class = class_rows(self.grid, rows, self.parity);
                &*new_lister.insert(Lister::new(&class, self.grid.columns[self.parity].len()))
            }
        };
        let most_signatures = self.lists.free().min(self.most_list_bytes) / size_of::<u64>();
        lister.list(kernel, &self.block, most_signatures, ticker, &mut |list, is_whole| {
            visit(&list)?;
            if is_whole {
                self.lists.offer(rows, list);
            }
            clock.enter(Phase::Lists);
            Ok(())
        })?;
        if let Some(lister) = new_lister {
            self.listers.offer(rows, lister);
        }
        Ok(())
    }
}
