//! Counts shards: lists their quarters, multiplies those into halves and joins the halves, and
//! splits whatever would not fit in memory.
//!
//! A half's list that is too long is cut on a diagonal before it is listed, which costs only the repeated
//! listing. A quarter's table that is too long is split by the rows open to one of its columns. Each such
//! halving adds about a quarter to the shard's join.

use super::join::count_disjoint;
use super::quarter::{Placements, Quarter, TICK_EVERY};
use super::sieve::{Filter, List};
use super::ties::Pairing;
use super::workspace::{JoinRoom, Limits, SideTables, Workspace};
use crate::solver::kernel::Vectors;
use crate::solver::plan::work::halves::layout::{BOTTOM, ByQuarter, LEFT, Layout, RIGHT, TOP};
use crate::solver::plan::work::halves::shards::Shard;
use crate::solver::runtime::clock::{Clock, Phase};
use crate::solver::runtime::pace::{Pace, Stopped};

pub struct Counter<'a, K> {
    pub kernel: K,
    pub layout: &'a Layout,
    /// Whether to count a board twice in place of its transpose.
    pub transposes: bool,
    pub limits: Limits,
    pub pace: &'a dyn Pace,
    pub clock: &'a Clock,
}

/// A shard's tables, by side and half, with its columns.
struct Listed<'a> {
    tables: [&'a SideTables; 2],
    columns: ByQuarter<u32>,
}

impl<K: Vectors> Counter<'_, K> {
    /// The count of each shard. Those with the same left set, or right set, share its tables.
    pub fn count(&self, shards: &[Shard], room: &mut Workspace) -> Result<Vec<u128>, Stopped> {
        let mut counts = vec![None; shards.len()];
        let mut right_sets: Vec<u32> = shards.iter().map(|shard| shard.bottom_right).collect();
        right_sets.sort_unstable();
        right_sets.dedup();
        let mut right_sets = right_sets.into_iter().peekable();
        while right_sets.peek().is_some() {
            let listed = self.list_rights(&mut right_sets, room)?;
            let mut left = None;
            for (&shard, count) in shards.iter().zip(&mut counts) {
                let Some(right) = listed.iter().position(|&set| set == shard.bottom_right) else {
                    continue;
                };
                let columns = shard.columns(self.layout);
                if left.is_none_or(|(set, _)| set != shard.top_left) {
                    let overflow = self.list_side(
                        &self.layout.quarters,
                        columns,
                        LEFT,
                        &mut room.left,
                        &mut room.spare,
                    )?;
                    left = Some((shard.top_left, overflow));
                }
                if let Some((_, None)) = left {
                    let listed = Listed { tables: [&room.left, &room.rights[right]], columns };
                    *count = self.join_all(&listed, &mut room.join)?;
                }
            }
        }
        let mut count_in_parts = |shard: &Shard| {
            self.count_in_parts(&self.layout.quarters, shard.columns(self.layout), room)
        };
        shards
            .iter()
            .zip(counts)
            .map(|(shard, count)| count.map_or_else(|| count_in_parts(shard), Ok))
            .collect()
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
            if self
                .list_side(&self.layout.quarters, columns, RIGHT, tables, &mut room.spare)?
                .is_none()
            {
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
            if !quarter.list(self.kernel, columns, [table, spare], self.limits.table, self.pace)? {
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
        let mut too_large = Vec::new();
        for (side, tables) in [(LEFT, &mut room.left), (RIGHT, &mut room.rights[0])] {
            if too_large.is_empty() {
                let half = self.list_side(quarters, columns, side, tables, &mut room.spare)?;
                too_large.extend(half.map(|half| (half, side)));
            }
        }
        if too_large.is_empty() {
            let listed = Listed { tables: [&room.left, &room.rights[0]], columns };
            if let Some(count) = self.join_all(&listed, &mut room.join)? {
                return Ok(count);
            }
            too_large = vec![(TOP, LEFT), (BOTTOM, LEFT), (TOP, RIGHT), (BOTTOM, RIGHT)];
        }
        let split = |&(half, side): &(usize, usize)| {
            quarters[half][side].split(columns[half][side]).map(|parts| (half, side, parts))
        };
        let (half, side, parts) =
            too_large.iter().find_map(split).expect("one placement fits any limit");
        let mut count = 0;
        for part in parts {
            let mut quarters = Box::new(quarters.clone());
            quarters[half][side] = part;
            count += self.count_in_parts(&quarters, columns, room)?;
        }
        Ok(count)
    }

    /// The shard's count, or None if no cut on diagonals makes its halves fit.
    fn join_all(&self, listed: &Listed, room: &mut JoinRoom) -> Result<Option<u128>, Stopped> {
        let pairings = if self.transposes {
            Pairing::up_to_transposition(self.layout.column_ranks(listed.columns))
        } else {
            Pairing::all()
        };
        self.pace.tick()?;
        let mut count = 0;
        for pairing in pairings {
            let uncut = self.layout.diagonal_bits;
            let Some(pairs) = self.join(listed, &pairing, [Filter::default(); 2], uncut, room)?
            else {
                return Ok(None);
            };
            count += u128::from(pairing.weight) * pairs;
        }
        Ok(Some(count))
    }

    /// Joins the halves that pass `filters`. A list that is too long is cut as the join would cut
    /// it, on one of the `uncut` diagonals, and each part is listed on its own.
    fn join(
        &self,
        listed: &Listed,
        pairing: &Pairing,
        filters: [Filter; 2],
        uncut: u64,
        room: &mut JoinRoom,
    ) -> Result<Option<u128>, Stopped> {
        self.clock.enter(Phase::Halves);
        for (half, list) in room.lists.iter_mut().enumerate() {
            if self.list_half(listed, pairing, half, filters[half], list)? {
                if list.len() == 0 {
                    return Ok(Some(0));
                }
                continue;
            }
            let Some(bit) = uncut.checked_ilog2().map(|top| 1 << top) else { return Ok(None) };
            let mut lacking = filters;
            let mut holding = filters;
            lacking[half] = filters[half].and(Filter::lacking(bit));
            holding[half] = filters[half].and(Filter { mask: bit, value: bit });
            holding[1 - half] = filters[1 - half].and(Filter::lacking(bit));
            let Some(first) = self.join(listed, pairing, lacking, uncut ^ bit, room)? else {
                return Ok(None);
            };
            return Ok(self
                .join(listed, pairing, holding, uncut ^ bit, room)?
                .map(|second| first + second));
        }
        let lists = room.lists.each_mut().map(List::as_mut_slice);
        let pairs = count_disjoint(self.kernel, lists, &mut room.scratch, self.pace, self.clock)?;
        Ok(Some(pairs.into()))
    }

    /// Lists a half: for each set of rows, the placements on the left of those rows that fit the
    /// placements on the right of the others. False if the list outgrows its limit.
    fn list_half(
        &self,
        listed: &Listed,
        pairing: &Pairing,
        half: usize,
        filter: Filter,
        list: &mut List,
    ) -> Result<bool, Stopped> {
        let patterns = self.layout.patterns(half, listed.columns, &pairing.ranks[half]);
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
                    let marks = pairing.marks(half, pattern.rank);
                    for &placement in few {
                        if placement & filter.mask & !filter.value != 0 {
                            continue;
                        }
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
