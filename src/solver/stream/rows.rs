//! Lists boards in order by the bitmask search, row by row, with a placement to each vector lane.
//!
//! The search runs breadth first in blocks that stay in cache. A placement points to its parent in
//! the block above, so only solutions pay for knowing their queens. They come out of order, as keys
//! that sort like the boards: four bits to a row.

use crate::board::lines;
use crate::solver::kernel::{SLACK, Vectors};
use crate::solver::{Pace, Stopped};

pub const MAX_N: usize = 32;
/// The rows that a key holds. Those above are walked one placement at a time.
const KEYED_ROWS: usize = 16;
const BLOCK: usize = 512;
/// A vector of parents may add this many children to a block that is nearly full.
const ROOM: usize = BLOCK + (KEYED_ROWS + 1) * SLACK;
const BLOCKS_PER_TICK: u32 = 32;

/// The free columns, and the columns that diagonals attack in the next row.
#[derive(Clone, Copy)]
struct Placement {
    free: u32,
    rightward: u32,
    leftward: u32,
}

impl Placement {
    fn with_queen(self, column: usize) -> Self {
        let queen = 1 << column;
        Self {
            free: self.free ^ queen,
            rightward: (self.rightward | queen) << 1,
            leftward: (self.leftward | queen) >> 1,
        }
    }
}

#[derive(Clone)]
struct Block {
    free: [u32; ROOM],
    rightward: [u32; ROOM],
    leftward: [u32; ROOM],
    parent: [u32; ROOM],
}

pub enum Halt {
    Stopped,
    /// There are more boards than were asked for.
    Full,
}

pub struct Rows<'a, K> {
    kernel: K,
    /// By row, the open columns.
    open: Vec<u32>,
    max_boards: usize,
    pace: &'a dyn Pace,
    blocks: Vec<Block>,
    blocks_done: u32,
    keys: Vec<u64>,
    packed: Vec<u8>,
}

impl<'a, K: Vectors> Rows<'a, K> {
    /// The solutions of the board with the open columns `open`, whose first `placed` rows have one each.
    pub fn list(
        kernel: K,
        open: &[u64],
        placed: usize,
        max_boards: usize,
        pace: &'a dyn Pace,
    ) -> Result<Vec<u8>, Halt> {
        let empty = Block { free: [0; _], rightward: [0; _], leftward: [0; _], parent: [0; _] };
        let keyed = KEYED_ROWS.min(open.len() - placed);
        let mut rows = Self {
            kernel,
            open: open.iter().map(|&open| open as u32).collect(),
            max_boards,
            pace,
            blocks: vec![empty; keyed + 1],
            blocks_done: 0,
            keys: Vec::new(),
            packed: Vec::new(),
        };
        let start = Placement { free: u32::MAX >> (32 - open.len()), rightward: 0, leftward: 0 };
        rows.walk(0, start, &mut [0; _])?;
        Ok(rows.packed)
    }

    fn first_keyed_row(&self) -> usize {
        self.open.len() + 1 - self.blocks.len()
    }

    fn walk(
        &mut self,
        row: usize,
        placement: Placement,
        board: &mut [u8; MAX_N + KEYED_ROWS],
    ) -> Result<(), Halt> {
        let Placement { free, rightward, leftward } = placement;
        if row == self.first_keyed_row() {
            let root = &mut self.blocks[0];
            (root.free[0], root.rightward[0], root.leftward[0]) = (free, rightward, leftward);
            self.descend(0, 1)?;
            self.unpack_keys(free, board);
            return Ok(());
        }
        for column in lines((self.open[row] & free & !(rightward | leftward)).into()) {
            board[row] = column as u8;
            self.walk(row + 1, placement.with_queen(column), board)?;
        }
        Ok(())
    }

    /// Finishes the first `len` placements of the block at `depth`.
    fn descend(&mut self, depth: usize, len: usize) -> Result<(), Halt> {
        self.blocks_done += 1;
        if self.blocks_done % BLOCKS_PER_TICK == 0 {
            self.pace.tick().map_err(|Stopped| Halt::Stopped)?;
        }
        if depth + 1 == self.blocks.len() {
            self.kernel.vectorize(
                #[inline(always)]
                || self.add_keys(len),
            );
            let boards = self.packed.len() / self.open.len() + self.keys.len();
            return if boards > self.max_boards { Err(Halt::Full) } else { Ok(()) };
        }
        // Lanes past the end have no free column, and so no children.
        self.blocks[depth].free[len..len + SLACK].fill(0);
        let row = self.first_keyed_row() + depth;
        let (open, next_open) = (self.open[row], self.open.get(row + 1).copied());
        let mut done = 0;
        while done < len {
            let (kernel, [from, to]) = (
                self.kernel,
                self.blocks.get_disjoint_mut([depth, depth + 1]).expect("two blocks"),
            );
            let filled = kernel.vectorize(
                #[inline(always)]
                || expand(kernel, from, &mut done, len, open, next_open, to),
            );
            if filled > 0 {
                self.descend(depth + 1, filled)?;
            }
        }
        Ok(())
    }

    /// Follows each solution's parents up. A row's queen is the column that its parent still had
    /// free, and its digit is that column's place among the columns free at the root.
    #[inline(always)]
    fn add_keys(&mut self, len: usize) {
        let (last, above) = self.blocks.split_last().expect("a block for the root");
        let root = self.blocks[0].free[0];
        for &parent in &last.parent[..len] {
            let (mut parent, mut free, mut key) = (parent as usize, 0, 0u64);
            for block in above.iter().rev() {
                let queen = block.free[parent] ^ free;
                key = key >> 4 | u64::from((root & (queen - 1)).count_ones()) << 60;
                (free, parent) = (free | queen, block.parent[parent] as usize);
            }
            self.keys.push(key);
        }
    }

    fn unpack_keys(&mut self, free: u32, board: &mut [u8; MAX_N + KEYED_ROWS]) {
        let (n, first) = (self.open.len(), self.first_keyed_row());
        let mut columns = [0; KEYED_ROWS];
        columns.iter_mut().zip(lines(free.into())).for_each(|(slot, column)| *slot = column as u8);
        self.keys.sort_unstable();
        let start = self.packed.len();
        self.packed.resize(start + n * self.keys.len(), 0);
        for (packed, key) in self.packed[start..].chunks_exact_mut(n).zip(self.keys.drain(..)) {
            for (slot, digits) in
                board[first..][..KEYED_ROWS].as_chunks_mut().0.iter_mut().zip(key.to_be_bytes())
            {
                *slot = [columns[usize::from(digits >> 4)], columns[usize::from(digits & 15)]];
            }
            packed.copy_from_slice(&board[..n]);
        }
    }
}

/// Puts a queen on each `open` square of the placements from `done` on, until `to` holds a block.
/// Keeps only the children that have a square in the next row. Returns how many there are.
#[inline(always)]
fn expand<K: Vectors>(
    kernel: K,
    from: &Block,
    done: &mut usize,
    len: usize,
    open: u32,
    next_open: Option<u32>,
    to: &mut Block,
) -> usize {
    const LANE_NUMBERS: [u32; SLACK] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    let (open, minus_one) = (kernel.splat(open), kernel.splat(u32::MAX));
    let is_last = if next_open.is_none() { u32::MAX } else { 0 };
    let next_open = kernel.splat(next_open.unwrap_or(0));
    let (mut at, mut filled) = (*done, 0);
    while at < len && filled < BLOCK {
        let free = kernel.load(&from.free[at..]);
        let (rightward, leftward) =
            (kernel.load(&from.rightward[at..]), kernel.load(&from.leftward[at..]));
        let parent = kernel.add(kernel.load(&LANE_NUMBERS), kernel.splat(at as u32));
        let mut untried = kernel.without(kernel.and(free, open), kernel.or(rightward, leftward));
        let mut lanes = kernel.nonzero::<u32>(untried);
        while lanes != 0 {
            let below = kernel.add(untried, minus_one);
            let queen = kernel.without(untried, below);
            untried = kernel.and(untried, below);

            let (free, rightward) = (kernel.without(free, queen), kernel.or(rightward, queen));
            let (rightward, leftward) =
                (kernel.add(rightward, rightward), kernel.halve(kernel.or(leftward, queen)));
            let next = kernel.without(kernel.and(free, next_open), kernel.or(rightward, leftward));
            let kept = lanes & (kernel.nonzero::<u32>(next) | is_last);
            kernel.store_packed(free, kept, &mut to.free, filled);
            kernel.store_packed(rightward, kept, &mut to.rightward, filled);
            kernel.store_packed(leftward, kept, &mut to.leftward, filled);
            kernel.store_packed(parent, kept, &mut to.parent, filled);
            filled += kept.count_ones() as usize;
            lanes = kernel.nonzero::<u32>(untried);
        }
        at += K::lanes::<u32>();
    }
    *done = at;
    filled
}
