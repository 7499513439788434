//! Ranks sets of lines, so that a board and its transpose are not both counted.
//!
//! A set's *rank* is the least number that rotating, reversing and complementing its bits can give.

use crate::solver::plan::work::{BLACK, Cell, EVEN, Grid, Lines, ODD};

/// Groups have at least this many sets, so that programs and lists are a small part of the time.
const GROUP: usize = 24;
/// But a tile does the work that its lowest rank needs, so ranked groups are kept smaller.
const RANKED_GROUP: usize = 7;

pub struct Ranking {
    /// Whether the board has a symmetry that swaps rows with columns.
    pub transposes: bool,
    pub is_odd_board: bool,
    /// An odd board's mirror leaves every row set as it is, so it is spent on the cells.
    pub mirrors: bool,
}

impl Ranking {
    /// The sets of `size` black rows of one parity, with their ranks, in order of rank.
    pub fn groups(&self, grid: &Grid, parity: usize, size: usize) -> Vec<Vec<(u16, u16)>> {
        let rows = &grid.rows[parity];
        let mut sets: Vec<_> = rows.black_sets(size).map(|set| (rank(rows, set), set)).collect();
        // Sets that lie one way round come first, so that a flip spares the programs of the others.
        sets.sort_by_cached_key(|&(rank, set)| (rank, least_rotation(rows, set)));
        let least = if self.is_ranked(parity) { RANKED_GROUP } else { GROUP };
        let mut groups: Vec<Vec<_>> = Vec::new();
        for sets in sets.chunk_by(|a, b| a.0 == b.0) {
            match groups.last_mut() {
                Some(group) if group.len() < least => group.extend(sets),
                _ => groups.push(sets.to_vec()),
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

    /// Whether the lines of `parity` have a say in the rank of a board's rows or columns. On an odd board
    /// no symmetry swaps even lines with odd ones, so the even ones alone can decide.
    fn is_ranked(&self, parity: usize) -> bool {
        self.transposes && (parity == EVEN || !self.is_odd_board)
    }

    /// A set's part in the rank of a board's rows or columns, which is the lesser of two such.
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
