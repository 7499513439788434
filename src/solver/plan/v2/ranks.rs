//! Ranks sets of lines, so that a board and its transpose are not both counted.
//!
//! A set's *rank* is the least number that rotating, reversing and complementing its bits can give.

use crate::solver::plan::work::{BLACK, Cell, EVEN, Grid, Lines, ODD};

/// Groups have at least this many sets, so that programs and lists are a small part of the time.
const GROUP: usize = 24;
/// Groups whose ranks matter are kept smaller, since a tile does the work that its lowest rank
/// needs.
const RANKED_GROUP: usize = 7;

/// A set of black rows of one parity, with its rank.
#[derive(Clone, Copy)]
pub struct RankedSet {
    pub rank: u16,
    pub set: u16,
}

/// Some sets of rows of one parity, in order of rank. It has all the sets of each of its ranks.
pub type Group = Vec<RankedSet>;

/// Which symmetries of a board are spent on ranks and on cells.
pub struct Ranking {
    /// Whether the board has a symmetry that swaps rows with columns.
    pub transposes: bool,
    pub is_odd_board: bool,
    /// Whether a cell stands for its mirror image too. An odd board's mirror leaves every row set
    /// as it is, so it is spent on the cells.
    pub mirrors: bool,
}

impl Ranking {
    /// The sets of `size` black rows of one parity, in groups and in order of rank.
    pub fn groups(&self, grid: &Grid, parity: usize, size: usize) -> Vec<Group> {
        let rows = &grid.rows[parity];
        let mut sets: Vec<_> =
            rows.black_sets(size).map(|set| RankedSet { rank: rank(rows, set), set }).collect();
        // Sets that lie one way round come first, so that a flip spares the programs of the others.
        sets.sort_by_cached_key(|ranked| (ranked.rank, least_rotation(rows, ranked.set)));
        let least = if self.is_ranked(parity) { RANKED_GROUP } else { GROUP };
        let mut groups: Vec<Group> = Vec::new();
        for of_rank in sets.chunk_by(|a, b| a.rank == b.rank) {
            match groups.last_mut() {
                Some(group) if group.len() < least => group.extend(of_rank),
                _ => groups.push(of_rank.to_vec()),
            }
        }
        groups
    }

    /// The cells with `size` black columns of one parity, greatest moment first.
    pub fn cells(&self, grid: &Grid, parity: usize, size: usize, heavy: usize) -> Vec<Cell> {
        let columns = &grid.columns[parity];
        let mirrors = self.mirrors && parity == EVEN;
        let cell = |black: u16| {
            let image = if mirrors { columns.reversed(black) } else { black };
            let heavy = if heavy == BLACK { black } else { black ^ columns.all() };
            (black <= image).then(|| Cell {
                heavy,
                moment: columns.moment(grid.n(), heavy),
                mirrored: 1 + u8::from(black != image),
                rank: self.rank_to_compare(parity, || rank(columns, black)),
            })
        };
        let mut cells: Vec<_> = columns.black_sets(size).filter_map(cell).collect();
        cells.sort_by_key(|cell| std::cmp::Reverse(cell.moment));
        cells
    }

    /// Whether the lines of `parity` have a say in the rank of a board's rows or columns. On an odd
    /// board no symmetry swaps even lines with odd ones, so the even ones alone can decide.
    fn is_ranked(&self, parity: usize) -> bool {
        self.transposes && (parity == EVEN || !self.is_odd_board)
    }

    /// A set's part in the rank of a board's rows or columns, which is the lesser of the parts of
    /// the two parities. Where neither parity has a say, that is 0.
    fn rank_to_compare(&self, parity: usize, rank: impl FnOnce() -> u16) -> u16 {
        match (self.is_ranked(parity), parity) {
            (true, _) => rank(),
            (false, EVEN) => 0,
            (false, _) => u16::MAX,
        }
    }

    /// The rank of a board's rows, from those of its even and its odd ones.
    pub fn of_rows(&self, ranks: [u16; 2]) -> u16 {
        let [even, odd] = [EVEN, ODD].map(|parity| self.rank_to_compare(parity, || ranks[parity]));
        even.min(odd)
    }
}

/// The least rotation of `set`, of its reverse or of their complements.
fn rank(lines: &Lines, set: u16) -> u16 {
    least_rotation(lines, set).min(least_rotation(lines, lines.reversed(set)))
}

/// The least rotation of `set` or of its complement.
fn least_rotation(lines: &Lines, set: u16) -> u16 {
    let width = lines.len();
    let all = u32::from(lines.all());
    let twice = u32::from(set) << width | u32::from(set);
    (0..width).map(|by| (twice >> by & all).min(!(twice >> by) & all)).min().unwrap_or(0) as u16
}
