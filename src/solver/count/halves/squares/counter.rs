//! Takes the shards of a tile through a pass, and splits whatever would not fit in memory.
//!
//! A half's list that is too long comes in several parts, and each meets every part of the other
//! half's. A quarter's table that is too long is split by the rows open to one of its columns.

use std::hint::select_unpredictable;

use super::half::{Half, MAX_PLACEMENTS, numbers};
use super::leaf::Leaf;
use super::pairs::{PairFinder, room_wanted};
use super::table::{Lister, Table};
use crate::board::Square;
use crate::solver::count::square_counts::SquareCounts;
use crate::solver::kernel::Vectors;
use crate::solver::plan::work::halves::{
    BOTTOM, ByQuarter, Halves, LEFT, Quarter, RIGHT, Shard, TOP,
};
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The tables of one side's two quarters, by half.
type SideTables = [Table; 2];

/// The memory of one thread. It is kept from unit to unit.
#[derive(Default)]
pub struct Workspace {
    /// The tables of the left set in hand.
    left: SideTables,
    /// The tables of several right sets of a tile.
    rights: Vec<SideTables>,
    /// Holds every other step while a table is listed.
    spare: Table,
    join: JoinRoom,
}

/// The memory for joining the two halves of a shard.
#[derive(Default)]
struct JoinRoom {
    /// The words of each half.
    lists: [Vec<u64>; 2],
    cuts: Vec<u64>,
    leaf: Box<Leaf>,
}

/// The most placements in one table, and in one half's list.
#[derive(Clone, Copy)]
pub struct SizeLimits {
    table: usize,
    /// The most in the tables of a tile's right sets together, but for the last set's.
    rights: usize,
    list: usize,
}

impl SizeLimits {
    /// Tables take three words for a placement, and get half of `memory`: the room of four for the
    /// right sets, and of five for the last of those, the left set and the spare. The rest is for
    /// two lists, and for the cuts, which take four times as much.
    pub fn within(memory: usize) -> Self {
        let words = memory / size_of::<u64>();
        let table = words / 2 / (3 * 9);
        Self { table: table.min(MAX_PLACEMENTS), rights: 4 * table, list: words / 2 / 10 }
    }
}

/// Adds the solutions of shards to `counts`, on one kernel.
pub struct SquareCounter<'a, K> {
    pub kernel: K,
    pub halves: &'a Halves,
    pub limits: SizeLimits,
    pub ticker: &'a Ticker<'a>,
    pub counts: &'a mut SquareCounts,
}

impl<K: Vectors> SquareCounter<'_, K> {
    /// Counts `shards`. Those with the same right set share its tables, and so do neighbours with
    /// the same left set.
    pub fn count(&mut self, shards: &[Shard], room: &mut Workspace) -> Result<(), Stopped> {
        let layout = &self.halves.layout;
        let mut is_counted = vec![false; shards.len()];
        let mut right_sets: Vec<u32> = shards.iter().map(|shard| shard.bottom_right).collect();
        right_sets.sort_unstable();
        right_sets.dedup();
        let mut right_sets = right_sets.into_iter().peekable();
        while right_sets.peek().is_some() {
            let listed_rights = self.list_rights(&mut right_sets, room)?;
            let Workspace { left, rights, spare, join } = room;
            let mut first = 0;
            for same_left in shards.chunk_by(|a, b| a.top_left == b.top_left) {
                let columns = same_left[0].columns(layout);
                if self.list_side(&layout.quarters, columns, LEFT, left, spare)?.is_none() {
                    for (&shard, is_counted) in same_left.iter().zip(&mut is_counted[first..]) {
                        if let Ok(right) = listed_rights.binary_search(&shard.bottom_right) {
                            self.join(shard, [left, &rights[right]], join)?;
                            *is_counted = true;
                        }
                    }
                    self.book(LEFT, left)?;
                }
                first += same_left.len();
            }
            for tables in &rights[..listed_rights.len()] {
                self.book(RIGHT, tables)?;
            }
        }
        // A shard that is not counted yet did not fit in memory.
        for (&shard, is_counted) in shards.iter().zip(is_counted) {
            if !is_counted {
                self.count_in_parts(&layout.quarters, shard, room)?;
            }
        }
        Ok(())
    }

    /// Lists the tables of as many of `sets` as there is memory for, and returns those sets.
    fn list_rights(
        &self,
        sets: &mut impl Iterator<Item = u32>,
        room: &mut Workspace,
    ) -> Result<Vec<u32>, Stopped> {
        let layout = &self.halves.layout;
        let mut listed = Vec::new();
        let mut used = 0;
        for bottom_right in sets {
            if room.rights.len() == listed.len() {
                room.rights.push(SideTables::default());
            }
            let tables = &mut room.rights[listed.len()];
            let columns = Shard { top_left: 0, bottom_right }.columns(layout);
            if self.list_side(&layout.quarters, columns, RIGHT, tables, &mut room.spare)?.is_none()
            {
                listed.push(bottom_right);
                used += tables.iter().map(Table::room).sum::<usize>();
            }
            if used > self.limits.rights {
                room.rights.truncate(listed.len());
                break;
            }
        }
        Ok(listed)
    }

    /// Lists both quarters of `side`. Returns the half whose table outgrew its limit, if one did.
    fn list_side(
        &self,
        quarters: &ByQuarter<Quarter>,
        columns: ByQuarter<u32>,
        side: usize,
        tables: &mut SideTables,
        spare: &mut Table,
    ) -> Result<Option<usize>, Stopped> {
        let lister = Lister {
            kernel: self.kernel,
            limit: self.limits.table,
            // This brings the diagonals that collide most often to the top of a word.
            rotation: self.halves.layout.diagonal_bits.leading_zeros(),
            ticker: self.ticker,
        };
        for (half, table) in tables.iter_mut().enumerate() {
            if !lister.list(&quarters[half][side], columns[half][side], table, spare)? {
                return Ok(Some(half));
            }
        }
        Ok(None)
    }

    /// Counts a shard with a table that is too long, by sharing out the squares of a column.
    fn count_in_parts(
        &mut self,
        quarters: &ByQuarter<Quarter>,
        shard: Shard,
        room: &mut Workspace,
    ) -> Result<(), Stopped> {
        let columns = shard.columns(&self.halves.layout);
        room.rights.resize_with(1, SideTables::default);
        for side in [LEFT, RIGHT] {
            let tables = if side == LEFT { &mut room.left } else { &mut room.rights[0] };
            let Some(half) = self.list_side(quarters, columns, side, tables, &mut room.spare)?
            else {
                continue;
            };
            let parts = quarters[half][side].split(columns[half][side]);
            for part in parts.expect("one placement fits any limit") {
                let mut quarters = Box::new(quarters.clone());
                quarters[half][side] = part;
                self.count_in_parts(&quarters, shard, room)?;
            }
            return Ok(());
        }
        self.join(shard, [&room.left, &room.rights[0]], &mut room.join)?;
        self.book(LEFT, &room.left)?;
        self.book(RIGHT, &room.rights[0])
    }

    /// Adds each solution of `shard` to the total, and to its four placements in `tables`, which
    /// come by side.
    fn join(
        &mut self,
        shard: Shard,
        tables: [&SideTables; 2],
        room: &mut JoinRoom,
    ) -> Result<(), Stopped> {
        let Self { kernel, halves, limits, ticker, .. } = *self;
        let layout = &halves.layout;
        let columns = shard.columns(layout);
        let [top, bottom] = [TOP, BOTTOM].map(|half| Half {
            tables: tables.map(|tables| &tables[half]),
            patterns: layout.patterns(half, columns, &(0..=u32::MAX)),
            rows: (1 << layout.rows[half].len()) - 1,
        });
        let weight = halves.weight(shard) as u64;
        let JoinRoom { lists: [tops, bottoms], cuts, leaf } = room;
        let mut total = 0;
        let mut finder = PairFinder {
            kernel,
            leaf,
            ticker,
            visit: crediting([top.tables, bottom.tables], weight, &mut total),
        };
        top.list(kernel, limits.list, tops, ticker, &mut |tops| {
            bottom.list(kernel, limits.list, bottoms, ticker, &mut |bottoms| {
                let wanted = room_wanted([tops, bottoms]);
                if cuts.len() < wanted {
                    cuts.resize(wanted, 0);
                }
                finder.visit_pairs([tops, bottoms], cuts)
            })
        })?;
        drop(finder);
        self.counts.total += u128::from(total);
        ticker.add(top.patterns.len() + bottom.patterns.len())
    }

    /// Adds the solutions of the placements in the `tables` of `side` to their queens' squares.
    fn book(&mut self, side: usize, tables: &SideTables) -> Result<(), Stopped> {
        let layout = &self.halves.layout;
        for (table, rows) in tables.iter().zip(&layout.rows) {
            for (&column, counts) in layout.columns[side].iter().zip(&table.counts()) {
                for (&row, &count) in rows.iter().zip(counts) {
                    let square = layout.residue.locate(Square::new(row as u32, column as u32));
                    self.counts.add(square, count.into());
                }
            }
            self.ticker.add(table.solutions.len())?;
        }
        Ok(())
    }
}

/// The visitor of a top word and a bottom word. If their whole signatures fit, it adds `weight` to
/// `total`, and to their placements in `tables`.
#[inline(always)]
fn crediting(tables: ByQuarter<&Table>, weight: u64, total: &mut u64) -> impl FnMut(u64, u64) {
    let solutions = tables.map(|half| half.map(|table| &table.solutions[..]));
    let signatures =
        tables.map(|half| half.map(|table| &table.signatures[..table.solutions.len()]));
    #[inline(always)]
    move |top, bottom| {
        let numbers = [numbers(top), numbers(bottom)];
        let signature = |half: usize| {
            signatures[half][LEFT][numbers[half][LEFT]]
                | signatures[half][RIGHT][numbers[half][RIGHT]]
        };
        // A branch here would often be mispredicted.
        let credit = select_unpredictable(signature(TOP) & signature(BOTTOM) == 0, weight, 0);
        *total += credit;
        for half in [TOP, BOTTOM] {
            for side in [LEFT, RIGHT] {
                solutions[half][side][numbers[half][side]].update(|sum| sum + credit);
            }
        }
    }
}
