//! Groups row sets so that they share a sieve.
//!
//! Sieving and slicing depend only on the list and on the rows of the prefix. Any consecutive rows
//! of a program may be its prefix, though those amid the list's rows sieve best. A *bundle* is row
//! sets with the same list and the same prefix, which differ only in the rows of their endings.
//!
//! ```text
//!     the list's rows     . x . x . . . x . x . . .
//!     one program         e . . . p . p . . . e . .      p: prefix
//!     another             . . e . p . p . . . . . e      e: ending
//! ```

use std::collections::BTreeMap;

use crate::board::lines;
use crate::solver::plan::work::{Grid, Rows};

/// The most row sets in a bundle. Each needs a table or weights of its own at the same time.
pub const MAX_MEMBERS: usize = 8;

/// Row sets of one colour that share a list and a prefix.
#[derive(Clone)]
pub struct Bundle {
    /// The shape of the listed class.
    pub list: u32,
    pub members: Vec<Member>,
}

impl Bundle {
    /// A bundle of just the member with this `number`.
    pub fn only(&self, number: usize) -> Self {
        let members = self.members.iter().copied().filter(|member| member.number == number);
        Self { list: self.list, members: members.collect() }
    }
}

/// One row set of a bundle.
#[derive(Clone, Copy)]
pub struct Member {
    /// Its place among the row sets that were bundled.
    pub number: usize,
    pub program: ProgramRows,
    /// A diagonal's bit in the list is its bit in the program plus this, modulo 64.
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
    /// The number of rows in a prefix.
    pub depth: usize,
    /// The cost of a sieve with its slices, where one member's endings cost 1.
    pub sieve_cost: f64,
    /// Whether any consecutive rows of a program may be its prefix, and not only the middle ones.
    /// That makes more programs to write, which pays only if they are used often.
    pub has_free_prefixes: bool,
    /// Whether a row set may be turned upside down. That keeps the counts of an empty board, and
    /// lets lists that are each other's image be one.
    pub may_flip: bool,
}

impl Bundling {
    /// Bundles `row_sets`. The bundles come in the order of their first row sets.
    pub fn bundle(self, grid: &Grid, row_sets: &[Rows]) -> Vec<Bundle> {
        let mut by_list = BTreeMap::<u32, Vec<Member>>::new();
        for (number, &rows) in row_sets.iter().enumerate() {
            let rows = self.upright(grid, rows);
            let list = grid.shape(rows[self.listed]);
            let program = grid.shape(rows[1 - self.listed]);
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

    /// `rows` or their flipped image, whichever has the lesser list, if they may be flipped.
    fn upright(self, grid: &Grid, rows: Rows) -> Rows {
        let flipped = rows.map(|rows| grid.reversed(rows));
        let list = |rows: Rows| grid.shape(rows[self.listed]).rows;
        if self.may_flip && list(flipped) < list(rows) { flipped } else { rows }
    }

    /// Bundles all `members` of one list. It is greedy: the prefix that costs least for each member
    /// goes first.
    fn cover(self, n: u32, list: u32, members: &[Member], bundles: &mut Vec<Bundle>) {
        let mut candidates = self.candidates(n, list, members);
        while let Some(best) = self.cheapest(&candidates) {
            // If the takers need several bundles, those are of equal size.
            let bundles_needed = best.takers.len().div_ceil(MAX_MEMBERS);
            let taken = best.takers[..best.takers.len().div_ceil(bundles_needed)].to_vec();
            let mut bundle = Bundle { list, members: Vec::new() };
            for &place in &taken {
                let mut member = members[place];
                member.program.prefix = best.prefix.rotate_right(member.shift) as u32;
                bundle.members.push(member);
            }
            bundles.push(bundle);
            for candidate in &mut candidates {
                candidate.takers.retain(|place| !taken.contains(place));
            }
            candidates.retain(|candidate| !candidate.takers.is_empty());
        }
    }

    /// Every prefix that one of `members` could have, in order.
    fn candidates(self, n: u32, list: u32, members: &[Member]) -> Vec<Candidate> {
        let mut takers = BTreeMap::<u64, Vec<usize>>::new();
        for (place, member) in members.iter().enumerate() {
            for prefix in self.prefixes(member.program.all) {
                takers.entry(u64::from(prefix).rotate_left(member.shift)).or_default().push(place);
            }
        }
        let mut candidates = Vec::new();
        for (prefix, takers) in takers {
            candidates.push(Candidate { prefix, survival: survival(n, list, prefix), takers });
        }
        candidates
    }

    /// The first of the candidates that cost least for each member.
    fn cheapest(self, candidates: &[Candidate]) -> Option<&Candidate> {
        let cost_each = |candidate: &Candidate| {
            let sharing = candidate.takers.len().min(MAX_MEMBERS);
            candidate.survival * (1.0 + self.sieve_cost / sharing as f64)
        };
        candidates.iter().min_by(|a, b| cost_each(a).total_cmp(&cost_each(b)))
    }

    /// The prefixes that a program on `rows` may have.
    fn prefixes(self, rows: u32) -> Vec<u32> {
        let rows = Vec::from_iter(lines(rows.into()).map(|row| 1u32 << row));
        let depth = self.depth;
        let endings = rows.len() - depth;
        let firsts =
            if self.has_free_prefixes { 0..=endings } else { endings / 2..=endings.div_ceil(2) };
        let mut prefixes = Vec::from_iter(firsts.map(|first| rows[first..][..depth].iter().sum()));
        prefixes.dedup();
        prefixes
    }
}

/// A prefix that some members of one list could share.
struct Candidate {
    /// Its rows, counted as the list's rows are, modulo 64.
    prefix: u64,
    /// A figure in proportion to how much of the list it leaves.
    survival: f64,
    /// The places of the members that could have it, and that are not yet in a bundle.
    takers: Vec<usize>,
}

/// A figure in proportion to how much of a list the queens of `prefix` leave. Two queens are the
/// likelier to share a diagonal the nearer their rows are.
fn survival(n: u32, list: u32, prefix: u64) -> f64 {
    let mut distances = 0;
    for row in lines(prefix) {
        // The high bits are rows above the list's first.
        let row = (row as i32 + 32) % 64 - 32;
        for listed in lines(list.into()) {
            distances += row.abs_diff(listed as i32);
        }
    }
    // This raises `step` to that power by squaring, since `powi` may round differently on another
    // machine.
    let step = 1.0 + 5.0 / f64::from(n * n);
    let mut power = 1.0;
    for bit in (0..16).rev() {
        power *= power;
        if distances >> bit & 1 == 1 {
            power *= step;
        }
    }
    power
}
