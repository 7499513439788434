//! Counts shards: lists their quarters, multiplies those into halves and joins the halves, and
//! splits whatever would not fit in memory.
//!
//! A half's list that is too long is cut on a diagonal before it is listed, which costs only the
//! repeated listing. A quarter's table that is too long is split by the rows open to one of its
//! columns. Each such halving adds about a quarter to the shard's join.

use super::join::count_disjoint;
use super::quarter::{Placements, TICK_EVERY};
use super::sieve::{Filter, SignatureList};
use super::ties::RankedJoin;
use super::workspace::{JoinRoom, SideTables, SizeLimits, Workspace};
use crate::solver::kernel::Vectors;
use crate::solver::plan::work::halves::{
    BOTTOM, ByQuarter, LEFT, Layout, Quarter, RIGHT, Shard, TOP,
};
use crate::solver::runtime::clock::{Clock, Phase};
use crate::solver::runtime::pace::{Pace, Stopped};

/// Counts shards of one layout on one kernel.
pub struct ShardCounter<'a, K> {
    pub kernel: K,
    pub layout: &'a Layout,
    /// Whether to count a board twice in place of its transpose.
    pub transposes: bool,
    pub limits: SizeLimits,
    pub pace: &'a dyn Pace,
    pub clock: &'a Clock,
}

/// A shard whose quarters have been listed.
struct ListedShard<'a> {
    /// The tables by side, and then by half.
    tables: [&'a SideTables; 2],
    columns: ByQuarter<u32>,
}

impl<K: Vectors> ShardCounter<'_, K> {
    /// The count of each shard. Those with the same left set, or right set, share its tables.
    pub fn count(&self, shards: &[Shard], room: &mut Workspace) -> Result<Vec<u128>, Stopped> {
        let quarters = &self.layout.quarters;
        let mut counts = vec![None; shards.len()];
        let mut right_sets: Vec<u32> = shards.iter().map(|shard| shard.bottom_right).collect();
        right_sets.sort_unstable();
        right_sets.dedup();
        let mut right_sets = right_sets.into_iter().peekable();
        while right_sets.peek().is_some() {
            let listed_rights = self.list_rights(&mut right_sets, room)?;
            // The left set that was listed last, and whether its tables fitted.
            let mut left_set = None;
            let mut left_fits = false;
            for (&shard, count) in shards.iter().zip(&mut counts) {
                let Some(right) = listed_rights.iter().position(|&set| set == shard.bottom_right)
                else {
                    continue;
                };
                let columns = shard.columns(self.layout);
                if left_set != Some(shard.top_left) {
                    let overflow =
                        self.list_side(quarters, columns, LEFT, &mut room.left, &mut room.spare)?;
                    left_set = Some(shard.top_left);
                    left_fits = overflow.is_none();
                }
                if left_fits {
                    let listed = ListedShard { tables: [&room.left, &room.rights[right]], columns };
                    *count = self.join_all(&listed, &mut room.join)?;
                }
            }
        }
        // A shard that has no count yet did not fit in memory.
        let finish = |(shard, count): (&Shard, Option<u128>)| match count {
            Some(count) => Ok(count),
            None => self.count_in_parts(quarters, shard.columns(self.layout), room),
        };
        shards.iter().zip(counts).map(finish).collect()
    }

    /// Lists the tables of as many of `sets` as there is memory for, and returns those sets.
    fn list_rights(
        &self,
        sets: &mut impl Iterator<Item = u32>,
        room: &mut Workspace,
    ) -> Result<Vec<u32>, Stopped> {
        let mut listed = Vec::new();
        let mut used = 0;
        for bottom_right in sets {
            if room.rights.len() == listed.len() {
                room.rights.push(SideTables::default());
            }
            let tables = &mut room.rights[listed.len()];
            let columns = Shard { top_left: 0, bottom_right }.columns(self.layout);
            let overflow =
                self.list_side(&self.layout.quarters, columns, RIGHT, tables, &mut room.spare)?;
            if overflow.is_none() {
                listed.push(bottom_right);
                used += tables.iter().map(Placements::room).sum::<usize>();
            }
            if used > 2 * self.limits.table {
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
        spare: &mut Placements,
    ) -> Result<Option<usize>, Stopped> {
        self.pace.tick()?;
        self.clock.enter(Phase::Quarters);
        for (half, table) in tables.iter_mut().enumerate() {
            let quarter = &quarters[half][side];
            let columns = columns[half][side];
            if !quarter.list(self.kernel, columns, table, spare, self.limits.table, self.pace)? {
                return Ok(Some(half));
            }
        }
        Ok(None)
    }

    /// Counts a shard that is too large as it is, by sharing out the squares of a column.
    fn count_in_parts(
        &self,
        quarters: &ByQuarter<Quarter>,
        columns: ByQuarter<u32>,
        room: &mut Workspace,
    ) -> Result<u128, Stopped> {
        room.rights.resize_with(1, SideTables::default);
        let Workspace { left, rights, spare, join } = room;
        // The half and the side of each quarter that it would help to split.
        let too_large = if let Some(half) = self.list_side(quarters, columns, LEFT, left, spare)? {
            vec![(half, LEFT)]
        } else if let Some(half) =
            self.list_side(quarters, columns, RIGHT, &mut rights[0], spare)?
        {
            vec![(half, RIGHT)]
        } else {
            let listed = ListedShard { tables: [left, &rights[0]], columns };
            if let Some(count) = self.join_all(&listed, join)? {
                return Ok(count);
            }
            vec![(TOP, LEFT), (BOTTOM, LEFT), (TOP, RIGHT), (BOTTOM, RIGHT)]
        };
        for (half, side) in too_large {
            let Some(parts) = quarters[half][side].split(columns[half][side]) else { continue };
            let mut count = 0;
            for part in parts {
                let mut quarters = Box::new(quarters.clone());
                quarters[half][side] = part;
                count += self.count_in_parts(&quarters, columns, room)?;
            }
            return Ok(count);
        }
        panic!("one placement fits any limit")
    }

    /// The shard's count, or None if no cut on diagonals makes its halves fit.
    fn join_all(&self, listed: &ListedShard, room: &mut JoinRoom) -> Result<Option<u128>, Stopped> {
        let joins = if self.transposes {
            RankedJoin::up_to_transposition(self.layout.column_ranks(listed.columns))
        } else {
            RankedJoin::all()
        };
        self.pace.tick()?;
        let mut count = 0;
        for ranked in joins {
            let uncut = self.layout.diagonal_bits;
            let Some(pairs) = self.join(listed, &ranked, [Filter::default(); 2], uncut, room)?
            else {
                return Ok(None);
            };
            count += u128::from(ranked.weight) * pairs;
        }
        Ok(Some(count))
    }

    /// Joins the halves that pass `filters`. A list that is too long is cut as the join would cut
    /// it, on one of the `uncut` diagonals, and each part is listed on its own. Returns None if no
    /// diagonal is left to cut on.
    fn join(
        &self,
        listed: &ListedShard,
        ranked: &RankedJoin,
        filters: [Filter; 2],
        uncut: u64,
        room: &mut JoinRoom,
    ) -> Result<Option<u128>, Stopped> {
        self.clock.enter(Phase::Halves);
        for (half, list) in room.lists.iter_mut().enumerate() {
            if self.list_half(listed, ranked, half, filters[half], list)? {
                if list.len() == 0 {
                    return Ok(Some(0));
                }
                continue;
            }
            let Some(bit) = uncut.checked_ilog2().map(|top| 1 << top) else { return Ok(None) };
            let mut lacking = filters;
            let mut holding = filters;
            lacking[half] = filters[half].and(Filter::lacking(bit));
            holding[half] = filters[half].and(Filter::holding(bit));
            holding[1 - half] = filters[1 - half].and(Filter::lacking(bit));
            let Some(first) = self.join(listed, ranked, lacking, uncut ^ bit, room)? else {
                return Ok(None);
            };
            let second = self.join(listed, ranked, holding, uncut ^ bit, room)?;
            return Ok(second.map(|second| first + second));
        }
        let [top, bottom] = room.lists.each_mut().map(SignatureList::as_mut_slice);
        let pairs =
            count_disjoint(self.kernel, top, bottom, &mut room.scratch, self.pace, self.clock)?;
        Ok(Some(pairs.into()))
    }

    /// Lists a half: for each set of rows, the placements on the left of those rows that fit the
    /// placements on the right of the others. Returns false if the list outgrows its limit.
    fn list_half(
        &self,
        listed: &ListedShard,
        ranked: &RankedJoin,
        half: usize,
        filter: Filter,
        list: &mut SignatureList,
    ) -> Result<bool, Stopped> {
        let patterns = self.layout.patterns(half, listed.columns, &ranked.ranks[half]);
        let all_rows = (1 << self.layout.rows[half].len()) - 1;
        let [left, right] = listed.tables.map(|tables| &tables[half]);
        list.clear();
        self.kernel.vectorize(
            #[inline(always)]
            || {
                let mut untimed = 0;
                for pattern in patterns {
                    let left = left.on_rows(pattern.rows);
                    let right = right.on_rows(all_rows ^ pattern.rows);
                    let (few, many) =
                        if left.len() < right.len() { (left, right) } else { (right, left) };
                    let marks = ranked.marks(half, pattern.rank);
                    for &placement in few {
                        // Skip a placement that holds a bit which the filter forbids.
                        if placement & filter.mask & !filter.value != 0 {
                            continue;
                        }
                        // Its partner shares no bit with it, and has the rest of those wanted.
                        let fitting = Filter {
                            mask: filter.mask | placement,
                            value: filter.value & !placement,
                        };
                        list.extend(self.kernel, many, fitting, placement | marks);
                        if list.len() > self.limits.list {
                            return Ok(false);
                        }
                        untimed += many.len();
                        if untimed > 4 * TICK_EVERY {
                            self.pace.tick()?;
                            untimed = 0;
                        }
                    }
                }
                Ok(true)
            },
        )
    }
}
