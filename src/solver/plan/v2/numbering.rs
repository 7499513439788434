//! Numbers the units of a count by colours.
//!
//! A *balance* is a number of black queens on even rows, which fixes the size of all four classes.
//! Within it, the sets of even rows fall into groups, and so do those of odd rows. A *tile* is a
//! group of each, and its row sets share their programs and lists. A unit is a tile, or on the
//! largest boards a share of its chains.
//!
//! No symmetry of the board and no step of a chain changes a set's rank, and groups are made of
//! whole ranks. So each of those maps tiles to tiles, and just one tile of each orbit is kept.

use super::chains::Chains;
use super::cost::{self, Effort};
use super::ranks::{Group, RankedSet, Ranking};
use crate::board::Symmetry;
use crate::solver::plan::work::{
    BLACK, Cell, EVEN, Extent, Grid, HEAVY, ODD, Tiling, WHITE, Work, least_total_moment,
};

/// A tile gets a share for each so many seconds that it takes. More shares would waste time, since
/// each writes the tile's programs again.
const UNIT_SECONDS: f64 = 120.0;
const MAX_SHARES: usize = 10;
/// Tiles are not split into more units than this in all.
const MAX_UNITS: usize = 1 << 20;

/// The numbered units of one grid.
pub struct Tiles {
    grid: Grid,
    /// The symmetries of the board that do not transpose.
    symmetries: Vec<Symmetry>,
    ranking: Ranking,
    /// The balances that have units, in the order of their numbers.
    balances: Vec<Balance>,
}

/// The tiles of one balance.
struct Balance {
    /// The colour that is heavy.
    heavy: usize,
    /// The heavy and the light queens, by the parity of their columns.
    queens: [[usize; 2]; 2],
    /// By parity, the groups of sets of black rows, in order of rank.
    groups: [Vec<Group>; 2],
    /// Whether a symmetry swaps the two groups, so that the odd one need never be the earlier.
    is_triangular: bool,
    /// The cells, by the parity of their columns.
    cells: [Vec<Cell>; 2],
    /// The ranks of `cells`, sorted.
    ranks: [Vec<u16>; 2],
    /// The units in each tile.
    shares: usize,
    effort: Effort,
}

/// What the number of a unit stands for: a share of one tile.
struct TileShare<'a> {
    balance: &'a Balance,
    /// The tile's group of sets of even rows.
    even: &'a [RankedSet],
    /// The tile's group of sets of odd rows.
    odd: &'a [RankedSet],
    /// The unit's number among the shares of the tile.
    share: usize,
}

/// The colour with more queens, or black.
fn heavy_colour(grid: &Grid, black: [usize; 2]) -> usize {
    let all = grid.rows[EVEN].len() + grid.rows[ODD].len();
    if 2 * (black[EVEN] + black[ODD]) >= all { BLACK } else { WHITE }
}

impl Tiles {
    pub fn new(grid: Grid) -> Self {
        let (transposing, symmetries): (Vec<_>, Vec<_>) =
            grid.matrix.symmetries().into_iter().partition(|symmetry| symmetry.transpose);
        let is_odd_board = grid.n() % 2 == 1;
        let mirrors = is_odd_board && symmetries.contains(&Symmetry::MIRROR);
        let ranking = Ranking { transposes: !transposing.is_empty(), is_odd_board, mirrors };
        let mut tiles = Self { grid, symmetries, ranking, balances: Vec::new() };
        tiles.balances = tiles.grid.balances().filter_map(|black| tiles.balance(black)).collect();
        // The dearest units go first, so that threads finish together.
        tiles.balances.sort_by(|a, b| b.tile_seconds().total_cmp(&a.tile_seconds()));
        let room = MAX_UNITS / tiles.balances.iter().map(Balance::tiles).sum::<usize>().max(1);
        for balance in &mut tiles.balances {
            let wanted = (balance.tile_seconds() / UNIT_SECONDS) as usize;
            balance.shares = wanted.min(room).clamp(1, MAX_SHARES);
        }
        tiles
    }

    /// The balance with so many `black` queens on even and on odd lines. Returns None if it has no
    /// solutions, or if another balance stands for it.
    fn balance(&self, black: [usize; 2]) -> Option<Balance> {
        let grid = &self.grid;
        // An even board's symmetries map balances to balances. The one with the most black queens
        // on even lines stands for its orbit.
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
        let groups = [EVEN, ODD].map(|parity| self.ranking.groups(grid, parity, black[parity]));
        let cells =
            [EVEN, ODD].map(|parity| self.ranking.cells(grid, parity, black[parity], heavy));

        // The greatest moment that the heavy colour's rows and columns can have together.
        let mut most = 0;
        for parity in [EVEN, ODD] {
            let rows = &grid.rows[parity];
            let moment = |black: &RankedSet| {
                let set = if heavy == BLACK { black.set } else { black.set ^ rows.all() };
                rows.moment(grid.n(), set)
            };
            let of_rows = groups[parity].iter().flatten().map(moment).max()?;
            most += of_rows + cells[parity].first()?.moment;
        }
        let ranks = cells.each_ref().map(|cells| {
            let mut ranks: Vec<_> = cells.iter().map(|cell| cell.rank).collect();
            ranks.sort_unstable();
            ranks
        });
        let white = [EVEN, ODD].map(|parity| grid.columns[parity].len() - black[parity]);
        let queens = if heavy == BLACK { [black, white] } else { [white, black] };
        let heavy_queens = queens[HEAVY][EVEN] + queens[HEAVY][ODD];
        if most < least_total_moment(heavy_queens as u32) {
            return None;
        }
        let effort = cost::of_balance(grid, black);
        Some(Balance { heavy, queens, groups, is_triangular, cells, ranks, shares: 1, effort })
    }

    fn locate(&self, mut unit: usize) -> TileShare<'_> {
        for balance in &self.balances {
            let tile = unit / balance.shares;
            if tile < balance.tiles() {
                let [even, odd] = balance.groups_of(tile);
                return TileShare { balance, even, odd, share: unit % balance.shares };
            }
            unit -= balance.tiles() * balance.shares;
        }
        panic!("there is no such unit")
    }
}

impl Tiling for Tiles {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn units(&self) -> usize {
        self.balances.iter().map(|balance| balance.tiles() * balance.shares).sum()
    }

    fn work(&self, unit: usize) -> Work {
        let grid = &self.grid;
        let TileShare { balance, even, odd, share } = self.locate(unit);
        let mut chains = Chains::new(grid, &self.symmetries);
        // The segments of each chain of the tile.
        let mut all = Vec::new();
        for at in 0..even.len() * odd.len() {
            // The rows of the heavy colour's program change last, so that few programs serve all
            // chains.
            let [even, odd] = match balance.heavy {
                BLACK => [even[at % even.len()], odd[at / even.len()]],
                _ => [even[at / odd.len()], odd[at % odd.len()]],
            };
            let black = grid.rows[EVEN].on_board(even.set) | grid.rows[ODD].on_board(odd.set);
            let rank = self.ranking.of_rows([even.rank, odd.rank]);
            all.extend(chains.through(black, balance.heavy, rank));
        }
        let start = share * all.len() / balance.shares;
        let end = (share + 1) * all.len() / balance.shares;
        let segments: Vec<_> = all.drain(start..end).flatten().collect();

        // A board whose columns rank below its rows is left to its transpose.
        let least = segments.iter().map(|segment| segment.rank).min().unwrap_or(u16::MAX);
        let wanted =
            |cells: &Vec<Cell>| cells.iter().copied().filter(|cell| cell.rank >= least).collect();
        Work { cells: balance.cells.each_ref().map(wanted), segments }
    }

    fn prospects(&self, unit: usize) -> [f64; 2] {
        let TileShare { balance, even, odd, .. } = self.locate(unit);
        let least = self.ranking.of_rows([even[0].rank, odd[0].rank]);
        // The shares of the even and of the odd cells that the unit keeps.
        let [listed, programmed] = balance.ranks.each_ref().map(|ranks| {
            1.0 - ranks.partition_point(|&rank| rank < least) as f64 / ranks.len() as f64
        });
        let images = if balance.is_triangular && even[0].rank != odd[0].rank { 2 } else { 1 };
        let row_sets = (even.len() * odd.len() * images) as f64 / balance.shares as f64;
        let Effort { solutions, seconds, .. } = balance.effort;
        [
            row_sets * listed * programmed * solutions,
            row_sets * listed * (0.5 + programmed) * seconds,
        ]
    }

    fn extents(&self) -> Vec<Extent> {
        self.balances.iter().map(Balance::extent).collect()
    }

    fn extent_of(&self, unit: usize) -> Extent {
        self.locate(unit).balance.extent()
    }
}

impl Balance {
    fn extent(&self) -> Extent {
        let largest = |groups: &Vec<Group>| groups.iter().map(Vec::len).max().unwrap_or(0);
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

    /// The even and the odd group of `tile`.
    fn groups_of(&self, tile: usize) -> [&[RankedSet]; 2] {
        let [even, odd] = &self.groups;
        if !self.is_triangular {
            return [&even[tile / odd.len()], &odd[tile % odd.len()]];
        }
        // Count from the end, where the rows of the triangle have 1, 2, 3 ... tiles.
        let from_end = self.tiles() - 1 - tile;
        let row = ((8 * from_end + 1).isqrt() - 1) / 2;
        let in_row = from_end - row * (row + 1) / 2;
        let last = odd.len() - 1;
        [&even[last - row], &odd[last - in_row]]
    }

    /// The mean time of a tile.
    fn tile_seconds(&self) -> f64 {
        self.effort.row_sets * self.effort.seconds / self.tiles() as f64
    }
}
