//! Groups row sets so that they share a sieve.
//!
//! Sieving and slicing depend only on the list and on the rows of the prefix. Any rows of a program may be
//! its prefix, though those amid the list's rows sieve best. A *bundle* is row sets with the same list
//! and the same prefix, which differ only in the rows of their endings.
//!
//! ```text
//!     the list's rows     . x . x . . . x . x . . .
//!     one program         e . . . p . p . . . e . .      p: prefix
//!     another             . . e . p . p . . . . . e      e: ending
//! ```

use std::collections::BTreeMap;

use crate::board::lines;
use crate::solver::plan::work::{Grid, Rows};

/// Each member needs a table or weights of its own at the same time.
pub const MAX_MEMBERS: usize = 8;

pub struct Bundle {
    /// The shape of the listed class.
    pub list: u32,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy)]
pub struct Member {
    /// Which of the row sets it is.
    pub number: usize,
    pub program: ProgramRows,
    /// How much more a signature bit of the program is in the list, modulo 64.
    pub shift: u32,
}

/// The shape of a programmed class, and those of its rows that are the prefix.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ProgramRows {
    pub all: u32,
    pub prefix: u32,
}

/// How to bundle the row sets of one colour.
#[derive(Clone, Copy)]
pub struct Bundling {
    /// The parity of the listed class.
    pub listed: usize,
    /// The rows in a prefix.
    pub depth: usize,
    /// The cost of a sieve with its slices, where one member's endings cost 1.
    pub sieve_cost: f64,
    /// Whether programs are used so often that it pays to write more of them. Otherwise a prefix is the
    /// middle rows of its program.
    pub is_free: bool,
    /// A flip keeps the counts of an empty board, so lists that are each other's image can be one.
    pub may_flip: bool,
}

impl Bundling {
    /// Bundles in the order of their first row sets.
    pub fn bundle(self, grid: &Grid, row_sets: &[Rows]) -> Vec<Bundle> {
        let mut by_list = BTreeMap::<u32, Vec<Member>>::new();
        for (number, &rows) in row_sets.iter().enumerate() {
            let rows = self.upright(grid, rows);
            let [list, program] = [self.listed, 1 - self.listed].map(|at| grid.shape(rows[at]));
            let shift = program.offset.wrapping_sub(list.offset) % 64;
            let program = ProgramRows { all: program.rows, prefix: 0 };
            by_list.entry(list.rows).or_default().push(Member { number, program, shift });
        }
        let mut bundles = Vec::new();
        for (list, members) in by_list {
            self.cover(grid.n(), list, &members, &mut bundles);
        }
        bundles.sort_by_key(|bundle| bundle.members[0].number);
        bundles
    }

    fn upright(self, grid: &Grid, rows: Rows) -> Rows {
        let flipped = rows.map(|rows| grid.reversed(rows));
        let list = |rows: Rows| grid.shape(rows[self.listed]).rows;
        if self.may_flip && list(flipped) < list(rows) { flipped } else { rows }
    }

    /// Bundles all `members` of one list. It is greedy: the prefix that costs least for each member goes first.
    fn cover(self, n: u32, list: u32, members: &[Member], bundles: &mut Vec<Bundle>) {
        // The members that could have each prefix, which is by the list's rows, modulo 64.
        let mut takers = BTreeMap::<u64, Vec<usize>>::new();
        for (at, member) in members.iter().enumerate() {
            for prefix in self.prefixes(member.program.all) {
                takers.entry(u64::from(prefix).rotate_left(member.shift)).or_default().push(at);
            }
        }
        let mut prefixes = Vec::from_iter(
            takers.into_iter().map(|(prefix, takers)| (prefix, survival(n, list, prefix), takers)),
        );
        let cost_each = |(_, left, takers): &(u64, f64, Vec<usize>)| {
            left * (1.0 + self.sieve_cost / takers.len().min(MAX_MEMBERS) as f64)
        };
        while let Some(best) = prefixes.iter().min_by(|a, b| cost_each(a).total_cmp(&cost_each(b)))
        {
            let (prefix, _, takers) = best;
            // Bundles of equal size, if there must be several.
            let size = takers.len().div_ceil(takers.len().div_ceil(MAX_MEMBERS));
            let taken = takers[..size].to_vec();
            let with_prefix = |&at: &usize| {
                let mut member = members[at];
                member.program.prefix = prefix.rotate_right(member.shift) as u32;
                member
            };
            bundles.push(Bundle { list, members: taken.iter().map(with_prefix).collect() });
            prefixes.retain_mut(|(_, _, takers)| {
                takers.retain(|at| !taken.contains(at));
                !takers.is_empty()
            });
        }
    }

    /// The prefixes that a program on `rows` may have.
    fn prefixes(self, rows: u32) -> Vec<u32> {
        let rows = Vec::from_iter(lines(rows.into()).map(|row| 1u32 << row));
        let depth = self.depth;
        let endings = rows.len() - depth;
        let firsts = if self.is_free { 0..=endings } else { endings / 2..=endings.div_ceil(2) };
        let mut prefixes = Vec::from_iter(firsts.map(|first| rows[first..][..depth].iter().sum()));
        prefixes.dedup();
        prefixes
    }
}

/// In proportion to how much of a list the queens of `prefix` leave. Two queens are the likelier to share
/// a diagonal the nearer their rows are.
fn survival(n: u32, list: u32, prefix: u64) -> f64 {
    let distance = |row: usize| {
        let row = (row as i32 + 32) % 64 - 32;
        lines(list.into()).map(move |listed| row.abs_diff(listed as i32))
    };
    let distances: u32 = lines(prefix).flat_map(distance).sum();
    // By squaring, since `powi` may round differently on another machine.
    let step = 1.0 + 5.0 / f64::from(n * n);
    (0..16)
        .rev()
        .fold(1.0, |power, bit| power * power * if distances >> bit & 1 == 1 { step } else { 1.0 })
}
