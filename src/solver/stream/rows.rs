//! Lists boards in order by the bitmask search, row by row, with a placement to each vector lane.
//!
//! The search runs breadth first in blocks that stay in cache. A placement points to its parent in
//! the block above, so only solutions pay for knowing their queens. They come out of order, as keys
//! that sort like the boards: four bits to a row.

use super::halt::Halt;
use crate::board::{Matrix, lines};
use crate::solver::kernel::{Kernel, SLACK, Vectors, dispatch};
use crate::solver::runtime::pace::{Pace, Stopped};

/// The widest board whose columns fit in a 32-bit lane.
pub const MAX_N: usize = 32;
/// The rows that a key holds. Those above are walked one placement at a time.
const KEYED_ROWS: usize = 16;
/// A block is searched further as soon as it has this many placements.
const BLOCK: usize = 512;
/// The length of a block's arrays. One vector of parents may add all its children to a block that
/// is nearly full.
const ROOM: usize = BLOCK + (KEYED_ROWS + 1) * SLACK;
/// With no more rows left than this, checking them all costs less than the dead ends do.
const CHECKED_ROWS: usize = 5;
const BLOCKS_PER_TICK: u32 = 32;

/// All the solutions of a board that has few, packed in order. Its n is from 1 to `MAX_N`.
pub fn list_by_rows(kernel: Kernel, matrix: &Matrix, pace: &dyn Pace) -> Result<Vec<u8>, Stopped> {
    let listed = dispatch!(kernel, |kernel| Rows::list(kernel, matrix.rows(), 0, usize::MAX, pace));
    listed.map_err(|_| Stopped)
}

/// Queens in the top rows, as the columns that they leave free, and the columns that their
/// diagonals attack in the next row.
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

/// Placements with the same number of queens, with an array for each field so that vectors can load
/// them.
#[derive(Clone)]
struct Block {
    free: [u32; ROOM],
    rightward: [u32; ROOM],
    leftward: [u32; ROOM],
    /// Where the placement's parent is in the block above.
    parent: [u32; ROOM],
}

/// The state of one listing.
pub struct Rows<'a, K> {
    kernel: K,
    /// The open columns of each row.
    open: Vec<u32>,
    max_boards: usize,
    pace: &'a dyn Pace,
    /// A block for the root, and then one for each keyed row. The last holds solutions.
    blocks: Vec<Block>,
    blocks_done: u32,
    /// The solutions below the present root, in the order in which they were found.
    keys: Vec<u64>,
    /// The solutions below the earlier roots, as boards in order.
    packed: Vec<u8>,
}

impl<'a, K: Vectors> Rows<'a, K> {
    /// The solutions of the board with the open columns `open`, whose first `placed` rows have one
    /// each.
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

    /// Tries each queen of the rows above the keyed ones, in order, and lists the solutions below
    /// each such placement. `board` has the queens above `row`.
    fn walk(
        &mut self,
        row: usize,
        placement: Placement,
        board: &mut [u8; MAX_N],
    ) -> Result<(), Halt> {
        let Placement { free, rightward, leftward } = placement;
        if row == self.first_keyed_row() {
            let root = &mut self.blocks[0];
            root.free[0] = free;
            root.rightward[0] = rightward;
            root.leftward[0] = leftward;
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
        if self.blocks_done.is_multiple_of(BLOCKS_PER_TICK) {
            self.pace.tick().map_err(|Stopped| Halt::Stopped)?;
        }
        if depth + 1 == self.blocks.len() {
            self.kernel.vectorize(
                #[inline(always)]
                || self.add_keys(len),
            );
            let boards = self.packed.len() / self.open.len() + self.keys.len();
            return if boards > self.max_boards { Err(Halt::TooLarge) } else { Ok(()) };
        }
        // Lanes past the end have no free column, and so no children.
        self.blocks[depth].free[len..len + SLACK].fill(0);
        let row = self.first_keyed_row() + depth;
        let mut done = 0;
        while done < len {
            let kernel = self.kernel;
            let [from, to] = self.blocks.get_disjoint_mut([depth, depth + 1]).expect("two blocks");
            let filled = kernel.vectorize(
                #[inline(always)]
                || expand(kernel, from, &mut done, len, &self.open[row..], to),
            );
            if filled > 0 {
                self.descend(depth + 1, filled)?;
            }
        }
        Ok(())
    }

    /// Makes keys of the first `len` solutions in the last block, by following their parents up. A
    /// row's queen is the column that its parent still had free, and its digit is that column's
    /// place among the columns free at the root.
    #[inline(always)]
    fn add_keys(&mut self, len: usize) {
        let (last, above) = self.blocks.split_last().expect("a block for the root");
        let root = self.blocks[0].free[0];
        // It takes four solutions at a time, because each one is a chain of dependent loads.
        for parents in last.parent[..len].chunks(4) {
            let mut places: [u32; 4] = std::array::from_fn(|at| parents[at.min(parents.len() - 1)]);
            let mut free = [0; 4];
            let mut keys = [0u64; 4];
            for (depth, block) in above.iter().enumerate().rev() {
                for at in 0..4 {
                    let queen = block.free[places[at] as usize] ^ free[at];
                    keys[at] |= u64::from((root & (queen - 1)).count_ones()) << (60 - 4 * depth);
                    free[at] |= queen;
                    places[at] = block.parent[places[at] as usize];
                }
            }
            self.keys.extend(keys.into_iter().take(parents.len()));
        }
    }

    /// Sorts the keys, and moves them to `packed` as boards. `free` and `board` are the root's free
    /// columns and its queens.
    fn unpack_keys(&mut self, free: u32, board: &[u8; MAX_N]) {
        let n = self.open.len();
        let first = self.first_keyed_row();
        let mut columns = [0; KEYED_ROWS];
        columns.iter_mut().zip(lines(free.into())).for_each(|(slot, column)| *slot = column as u8);
        self.keys.sort_unstable();
        let mut at = self.packed.len();
        // Copies of a fixed length are the fastest. Each overshoots, and the next one mends that.
        self.packed.resize(at + n * self.keys.len() + MAX_N + KEYED_ROWS, 0);
        for key in self.keys.drain(..) {
            self.packed[at..][..MAX_N].copy_from_slice(board);
            let pairs = self.packed[at + first..][..KEYED_ROWS].as_chunks_mut().0;
            for (pair, digits) in pairs.iter_mut().zip(key.to_be_bytes()) {
                *pair = [columns[usize::from(digits >> 4)], columns[usize::from(digits & 15)]];
            }
            at += n;
        }
        self.packed.truncate(at);
    }
}

/// Puts a queen on each open square in the first of `rows`, for the placements from `done` on,
/// until `to` holds a block of viable children. Returns how many there are.
#[inline(always)]
fn expand<K: Vectors>(
    kernel: K,
    from: &Block,
    done: &mut usize,
    len: usize,
    rows: &[u32],
    to: &mut Block,
) -> usize {
    const LANE_NUMBERS: [u32; SLACK] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    let open = kernel.splat(rows[0]);
    let minus_one = kernel.splat(u32::MAX);
    let mut at = *done;
    let mut filled = 0;
    while at < len && filled < BLOCK {
        let free = kernel.load(&from.free[at..]);
        let rightward = kernel.load(&from.rightward[at..]);
        let leftward = kernel.load(&from.leftward[at..]);
        let parent = kernel.add(kernel.load(&LANE_NUMBERS), kernel.splat(at as u32));
        let mut untried = kernel.without(kernel.and(free, open), kernel.or(rightward, leftward));
        let mut lanes = kernel.nonzero::<u32>(untried);
        while lanes != 0 {
            // Each lane takes the lowest of its untried columns.
            let below = kernel.add(untried, minus_one);
            let queen = kernel.without(untried, below);
            untried = kernel.and(untried, below);

            let free = kernel.without(free, queen);
            let rightward = kernel.or(rightward, queen);
            let rightward = kernel.add(rightward, rightward);
            let leftward = kernel.halve(kernel.or(leftward, queen));
            let kept = lanes & viable(kernel, free, rightward, leftward, &rows[1..]);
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

/// The lanes whose next row has an open square. With few `rows` left, where most placements are
/// dead ends, every row and every free column must have one.
#[inline(always)]
fn viable<K: Vectors>(
    kernel: K,
    free: K::Vector,
    mut rightward: K::Vector,
    mut leftward: K::Vector,
    rows: &[u32],
) -> u32 {
    let mut lanes = u32::MAX;
    let mut unreached = free;
    for &open in rows {
        let open =
            kernel.without(kernel.and(free, kernel.splat(open)), kernel.or(rightward, leftward));
        lanes &= kernel.nonzero::<u32>(open);
        if rows.len() > CHECKED_ROWS {
            return lanes;
        }
        unreached = kernel.without(unreached, open);
        rightward = kernel.add(rightward, rightward);
        leftward = kernel.halve(leftward);
    }
    lanes & !kernel.nonzero::<u32>(unreached)
}
