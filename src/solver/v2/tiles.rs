//! Numbers the units of a count by colours.
//!
//! A *balance* is a number of black queens on even rows, which fixes the size of all four classes. Within
//! it, the sets of even rows fall into groups, and so do those of odd rows. A *tile* is a group of each,
//! and its row sets share their programs and lists. A unit is a tile, or on the largest boards a share
//! of its chains.
//!
//! A set's *rank* is the least number that rotating, reversing and complementing its bits can give.
//! No symmetry of the board and no step of a chain changes a rank, and groups are made of whole ranks.
//! So each maps tiles to tiles, and just one tile of each orbit is kept.

use super::chains::Chains;
use super::cost::{self, Effort};
use crate::board::Symmetry;
use crate::solver::colours::{
    BLACK, Cell, EVEN, Grid, Lines, ODD, Opening, WHITE, Work, least_total_moment,
};

/// Groups have at least this many sets, so that programs and lists are a small part of the time.
const GROUP: usize = 24;
/// But a tile does the work that its lowest rank needs, so ranked groups are kept smaller.
const RANKED_GROUP: usize = 7;
/// A longer tile is split into shares, but each share writes the tile's programs again.
const UNIT_SECONDS: f64 = 120.0;
const MAX_SHARES: usize = 10;
const MAX_UNITS: usize = 1 << 20;

pub struct Tiles {
    /// Those that do not transpose.
    symmetries: Vec<Symmetry>,
    transposes: bool,
    balances: Vec<Balance>,
}

struct Balance {
    heavy: usize,
    queens: [[usize; 2]; 2],
    /// The black sets of the rows of each parity, with their ranks, in order of rank.
    groups: [Vec<Vec<(u16, u16)>>; 2],
    /// Whether a symmetry swaps the two groups, so that the odd one need never be the earlier.
    is_triangular: bool,
    cells: [Vec<Cell>; 2],
    /// The ranks of `cells`, in order.
    ranks: [Vec<u16>; 2],
    /// The units in each tile.
    shares: usize,
    effort: Effort,
}

/// What the units of one balance have in common.
pub struct Extent {
    /// No unit has more row sets than this, or more cells of each parity.
    pub row_sets: usize,
    pub cells: [usize; 2],
    pub row_set_seconds: f64,
    /// The heavy and the light queens, by the parity of their columns.
    pub queens: [[usize; 2]; 2],
}

/// The black queens on even and on odd lines, for each balance that a board may have.
pub fn balances(grid: &Grid) -> impl Iterator<Item = [usize; 2]> + '_ {
    let fits =
        |parity: usize, size| size <= grid.rows[parity].len().min(grid.columns[parity].len());
    // The other even rows have white queens, which take the other odd columns.
    let odd = |even: usize| (even + grid.columns[ODD].len()).checked_sub(grid.rows[EVEN].len());
    (0..=grid.rows[EVEN].len())
        .filter_map(move |even| Some([even, odd(even)?]))
        .filter(move |&[even, odd]| fits(EVEN, even) && fits(ODD, odd))
}

/// The colour with more queens, or black.
fn heavy_colour(grid: &Grid, black: [usize; 2]) -> usize {
    let all = grid.rows[EVEN].len() + grid.rows[ODD].len();
    if 2 * (black[EVEN] + black[ODD]) >= all { BLACK } else { WHITE }
}

fn rank(lines: &Lines, set: u16) -> u16 {
    least_rotation(lines, set).min(least_rotation(lines, lines.reversed(set)))
}

/// The least rotation of `set` or of its complement.
fn least_rotation(lines: &Lines, set: u16) -> u16 {
    let (width, all) = (lines.len(), u32::from(lines.all()));
    let twice = u32::from(set) << width | u32::from(set);
    (0..width).map(|by| (twice >> by & all).min(!(twice >> by) & all)).min().unwrap_or(0) as u16
}

impl Tiles {
    pub fn new(grid: &Grid) -> Self {
        let (transposing, symmetries): (Vec<_>, Vec<_>) =
            grid.matrix.symmetries().into_iter().partition(|symmetry| symmetry.transpose);
        let mut tiles =
            Self { symmetries, transposes: !transposing.is_empty(), balances: Vec::new() };
        tiles.balances = balances(grid).filter_map(|black| tiles.balance(grid, black)).collect();
        // The dearest units go first, so that threads finish together.
        tiles.balances.sort_by(|a, b| b.tile_seconds().total_cmp(&a.tile_seconds()));
        let room = MAX_UNITS / tiles.balances.iter().map(Balance::tiles).sum::<usize>().max(1);
        for balance in &mut tiles.balances {
            let wanted = (balance.tile_seconds() / UNIT_SECONDS) as usize;
            balance.shares = wanted.min(room).clamp(1, MAX_SHARES);
        }
        tiles
    }

    /// None if it has no solutions, or if another balance stands for it.
    fn balance(&self, grid: &Grid, black: [usize; 2]) -> Option<Balance> {
        let mut is_triangular = false;
        for symmetry in self.symmetries.iter().filter(|_| grid.n().is_multiple_of(2)) {
            let parity = usize::from(symmetry.flip);
            let swaps_colours = symmetry.flip != symmetry.mirror;
            let image =
                if swaps_colours { grid.rows[parity].len() - black[parity] } else { black[parity] };
            if image > black[EVEN] {
                return None;
            }
            is_triangular |= image == black[EVEN] && symmetry.flip;
        }
        let heavy = heavy_colour(grid, black);
        let groups = [EVEN, ODD].map(|parity| self.groups(grid, parity, black[parity]));
        let cells = [EVEN, ODD].map(|parity| self.cells(grid, parity, black[parity], heavy));

        let mut most = 0;
        for parity in [EVEN, ODD] {
            let rows = &grid.rows[parity];
            let of_heavy =
                |&(_, set): &(u16, u16)| if heavy == BLACK { set } else { set ^ rows.all() };
            let sets = groups[parity].iter().flatten().map(of_heavy);
            let widest = sets.max_by_key(|&set| rows.moment(grid.n(), set))?;
            most += rows.moment(grid.n(), widest) + cells[parity].first()?.moment;
        }
        let ranks = cells.each_ref().map(|cells| {
            let mut ranks: Vec<_> = cells.iter().map(|cell| cell.rank).collect();
            ranks.sort_unstable();
            ranks
        });
        let mut queens =
            [black, [EVEN, ODD].map(|parity| grid.columns[parity].len() - black[parity])];
        queens.rotate_left(heavy);
        let effort = cost::of_balance(grid, black);
        (most >= least_total_moment((queens[0][EVEN] + queens[0][ODD]) as u32)).then_some(Balance {
            heavy,
            queens,
            groups,
            is_triangular,
            cells,
            ranks,
            shares: 1,
            effort,
        })
    }

    fn groups(&self, grid: &Grid, parity: usize, size: usize) -> Vec<Vec<(u16, u16)>> {
        let rows = &grid.rows[parity];
        let mut sets: Vec<_> = rows.black_sets(size).map(|set| (rank(rows, set), set)).collect();
        // Sets that lie one way round come first, so that a flip spares the programs of the others.
        sets.sort_by_cached_key(|&(rank, set)| (rank, least_rotation(rows, set)));
        let least = if self.is_ranked(grid, parity) { RANKED_GROUP } else { GROUP };
        let mut groups: Vec<Vec<_>> = Vec::new();
        for sets in sets.chunk_by(|a, b| a.0 == b.0) {
            match groups.last_mut() {
                Some(group) if group.len() < least => group.extend(sets),
                _ => groups.push(sets.to_vec()),
            }
        }
        groups
    }

    fn cells(&self, grid: &Grid, parity: usize, size: usize, heavy: usize) -> Vec<Cell> {
        let (columns, is_odd_board) = (&grid.columns[parity], grid.n() % 2 == 1);
        // An odd board's mirror leaves every row set as it is, so it is spent on the cells.
        let mirrors = is_odd_board && parity == EVEN && self.symmetries.contains(&Symmetry::MIRROR);
        let cell = |black: u16| {
            let image = if mirrors { columns.reversed(black) } else { black };
            let heavy = if heavy == BLACK { black } else { black ^ columns.all() };
            (black <= image).then(|| Cell {
                heavy,
                moment: columns.moment(grid.n(), heavy),
                mirrored: 1 + u8::from(black != image),
                rank: self.rank_to_compare(grid, parity, || rank(columns, black)),
            })
        };
        let mut cells: Vec<_> = columns.black_sets(size).filter_map(cell).collect();
        cells.sort_by_key(|cell| std::cmp::Reverse(cell.moment));
        cells
    }

    /// Whether the lines of `parity` have a say in the rank of a board's rows or columns. On an odd board
    /// no symmetry swaps even lines with odd ones, so the even ones alone can decide.
    fn is_ranked(&self, grid: &Grid, parity: usize) -> bool {
        self.transposes && (parity == EVEN || grid.n().is_multiple_of(2))
    }

    /// A set's part in the rank of a board's rows or columns, which is the lesser of two such.
    fn rank_to_compare(&self, grid: &Grid, parity: usize, rank: impl FnOnce() -> u16) -> u16 {
        match (self.is_ranked(grid, parity), parity) {
            (true, _) => rank(),
            (false, EVEN) => 0,
            (false, _) => u16::MAX,
        }
    }

    fn rank_of_rows(&self, grid: &Grid, ranks: [u16; 2]) -> u16 {
        let [even, odd] =
            [EVEN, ODD].map(|parity| self.rank_to_compare(grid, parity, || ranks[parity]));
        even.min(odd)
    }

    pub fn units(&self) -> usize {
        self.balances.iter().map(|balance| balance.tiles() * balance.shares).sum()
    }

    /// The unit's balance, its two groups, and its number among the shares of that tile.
    fn locate(&self, mut unit: usize) -> (&Balance, [&[(u16, u16)]; 2], usize) {
        for balance in &self.balances {
            let (mut tile, share) = (unit / balance.shares, unit % balance.shares);
            if tile < balance.tiles() {
                let [even, odd] = &balance.groups;
                if !balance.is_triangular {
                    return (balance, [&even[tile / odd.len()], &odd[tile % odd.len()]], share);
                }
                // Count from the end, where the rows of the triangle have 1, 2, 3 ... tiles.
                tile = balance.tiles() - 1 - tile;
                let (row, last) = (((8 * tile + 1).isqrt() - 1) / 2, odd.len() - 1);
                return (
                    balance,
                    [&even[last - row], &odd[last - (tile - row * (row + 1) / 2)]],
                    share,
                );
            }
            unit -= balance.tiles() * balance.shares;
        }
        panic!("there is no such unit")
    }

    pub fn work(&self, grid: &Grid, unit: usize) -> Work {
        let (balance, [even, odd], share) = self.locate(unit);
        let (mut chains, mut all) = (Chains::new(grid, &self.symmetries), Vec::new());
        for at in 0..even.len() * odd.len() {
            // The rows of the heavy colour's program change last, so that few programs serve all chains.
            let ((even_rank, even), (odd_rank, odd)) = match balance.heavy {
                BLACK => (even[at % even.len()], odd[at / even.len()]),
                _ => (even[at / odd.len()], odd[at % odd.len()]),
            };
            let black = grid.rows[EVEN].on_board(even) | grid.rows[ODD].on_board(odd);
            all.extend(chains.through(
                black,
                balance.heavy,
                self.rank_of_rows(grid, [even_rank, odd_rank]),
            ));
        }
        let [start, end] = [share, share + 1].map(|share| share * all.len() / balance.shares);
        let runs: Vec<_> = all.drain(start..end).flatten().collect();
        let least = runs.iter().map(|run| run.rank).min().unwrap_or(u16::MAX);
        let wanted =
            |cells: &Vec<Cell>| cells.iter().copied().filter(|cell| cell.rank >= least).collect();
        Work { cells: balance.cells.each_ref().map(wanted), runs, openings: [Opening::ANY; 2] }
    }

    /// Cheap figures that go with a unit's count and with its time.
    pub fn prospects(&self, grid: &Grid, unit: usize) -> [f64; 2] {
        let (balance, [even, odd], _) = self.locate(unit);
        let least = self.rank_of_rows(grid, [even[0].0, odd[0].0]);
        let [listed, programmed] = balance.ranks.each_ref().map(|ranks| {
            1.0 - ranks.partition_point(|&rank| rank < least) as f64 / ranks.len() as f64
        });
        let images = if balance.is_triangular && even[0].0 != odd[0].0 { 2 } else { 1 };
        let row_sets = (even.len() * odd.len() * images) as f64 / balance.shares as f64;
        let Effort { solutions, seconds, .. } = balance.effort;
        [
            row_sets * listed * programmed * solutions,
            row_sets * listed * (0.5 + programmed) * seconds,
        ]
    }

    pub fn extents(&self) -> impl Iterator<Item = Extent> {
        self.balances.iter().map(Balance::extent)
    }

    pub fn extent_of(&self, unit: usize) -> Extent {
        self.locate(unit).0.extent()
    }
}

impl Balance {
    fn extent(&self) -> Extent {
        let largest = |groups: &Vec<Vec<_>>| groups.iter().map(Vec::len).max().unwrap_or(0);
        Extent {
            row_sets: 2 * self.groups.iter().map(largest).product::<usize>(),
            row_set_seconds: self.effort.seconds,
            cells: self.cells.each_ref().map(Vec::len),
            queens: self.queens,
        }
    }

    fn tiles(&self) -> usize {
        let [even, odd] = self.groups.each_ref().map(Vec::len);
        if self.is_triangular { even * (even + 1) / 2 } else { even * odd }
    }

    fn tile_seconds(&self) -> f64 {
        self.effort.row_sets * self.effort.seconds / self.tiles() as f64
    }
}
