//! A list of solutions in blocks, which counts those that pass a filter.

use super::block::Block;
use super::classes::PackedBoard;
use super::filter::Filter;
use crate::solver::kernel::{Kernel, Vectors, dispatch};
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};

/// The rough CPU cycles of passing a block through a filter, and then of counting its squares.
const CYCLES_TO_FILTER: usize = 200;
const CYCLES_TO_COUNT_SQUARES: usize = 4000;

/// Solutions of one size.
pub struct Table {
    n: usize,
    blocks: Vec<Block>,
}

/// A table that is being filled.
pub struct TableBuilder {
    table: Table,
    /// The boards of the next block.
    boards: Vec<PackedBoard>,
}

impl Table {
    pub fn builder(n: usize) -> TableBuilder {
        TableBuilder { table: Self { n, blocks: Vec::new() }, boards: Vec::new() }
    }

    /// The memory of a table with so many `solutions`, and with a block to spare.
    pub fn bytes_for(n: usize, solutions: usize) -> usize {
        (solutions.div_ceil(Block::SOLUTIONS) + 1) * Block::bytes(n)
    }

    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        self.blocks.len() * Block::bytes(self.n)
    }

    /// How many solutions pass each of `filters`.
    pub fn count(
        &self,
        kernel: Kernel,
        filters: &[Filter],
        pace: &dyn Pace,
    ) -> Result<Vec<u64>, Stopped> {
        let ticker = Ticker::new(pace);
        let mut counts = vec![0; filters.len()];
        // A large table is slow to read, so each block serves every filter while it is in cache.
        for block in &self.blocks {
            ticker.add_cycles(filters.len() * CYCLES_TO_FILTER)?;
            dispatch!(kernel, |vectors| vectors.vectorize(
                #[inline(always)]
                || block.count(filters, &mut counts)
            ));
        }
        Ok(counts)
    }

    /// For each of `filters`, how many solutions that pass it use each square, row by row.
    pub fn count_by_square(
        &self,
        kernel: Kernel,
        filters: &[Filter],
        pace: &dyn Pace,
    ) -> Result<Vec<Vec<u64>>, Stopped> {
        let ticker = Ticker::new(pace);
        let mut maps = vec![vec![0; self.n * self.n]; filters.len()];
        for block in &self.blocks {
            ticker.add_cycles(filters.len() * CYCLES_TO_COUNT_SQUARES)?;
            dispatch!(kernel, |vectors| vectors.vectorize(
                #[inline(always)]
                || block.count_by_square(filters, &mut maps)
            ));
        }
        Ok(maps)
    }
}

impl TableBuilder {
    pub fn add(&mut self, board: PackedBoard) {
        self.boards.push(board);
        if self.boards.len() == Block::SOLUTIONS {
            self.end_block();
        }
    }

    pub fn finish(mut self) -> Table {
        if !self.boards.is_empty() {
            self.end_block();
        }
        self.table
    }

    fn end_block(&mut self) {
        self.table.blocks.push(Block::new(self.table.n, &self.boards));
        self.boards.clear();
    }
}
