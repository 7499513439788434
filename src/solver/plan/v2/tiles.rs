//! Numbers the units of a count by colours.
//!
//! A *balance* is a number of black queens on even rows, which fixes the size of all four classes. Within
//! it, the sets of even rows fall into groups, and so do those of odd rows. A *tile* is a group of each,
//! and its row sets share their programs and lists. A unit is a tile, or on the largest boards a share
//! of its chains.
//!
//! No symmetry of the board and no step of a chain changes a set's rank, and groups are made of whole
//! ranks. So each of those maps tiles to tiles, and just one tile of each orbit is kept.

use super::chains::Chains;
use super::cost::{self, Effort};
use super::ranks::Ranking;
use crate::board::Symmetry;
use crate::solver::plan::work::{
    BLACK, Cell, EVEN, Extent, Grid, ODD, Tiling, WHITE, Work, least_total_moment,
};

/// A longer tile is split into shares, but each share writes the tile's programs again.
const UNIT_SECONDS: f64 = 120.0;
const MAX_SHARES: usize = 10;
const MAX_UNITS: usize = 1 << 20;

pub struct Tiles {
    grid: Grid,
    /// Those that do not transpose.
    symmetries: Vec<Symmetry>,
    ranking: Ranking,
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
        tiles.balances =
            tiles.grid.balances().filter_map(|black| tiles.balance(&tiles.grid, black)).collect();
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
        let groups = [EVEN, ODD].map(|parity| self.ranking.groups(grid, parity, black[parity]));
        let cells =
            [EVEN, ODD].map(|parity| self.ranking.cells(grid, parity, black[parity], heavy));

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

    /// The unit's balance, its two groups, and its number among the shares of that tile.
    fn locate(&self, mut unit: usize) -> (&Balance, [&[(u16, u16)]; 2], usize) {
        for balance in &self.balances {
            let mut tile = unit / balance.shares;
            let share = unit % balance.shares;
            if tile < balance.tiles() {
                let [even, odd] = &balance.groups;
                if !balance.is_triangular {
                    return (balance, [&even[tile / odd.len()], &odd[tile % odd.len()]], share);
                }
                // Count from the end, where the rows of the triangle have 1, 2, 3 ... tiles.
                tile = balance.tiles() - 1 - tile;
                let row = ((8 * tile + 1).isqrt() - 1) / 2;
                let last = odd.len() - 1;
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
        let (balance, [even, odd], share) = self.locate(unit);
        let mut chains = Chains::new(grid, &self.symmetries);
        let mut all = Vec::new();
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
                self.ranking.of_rows([even_rank, odd_rank]),
            ));
        }
        let [start, end] = [share, share + 1].map(|share| share * all.len() / balance.shares);
        let segments: Vec<_> = all.drain(start..end).flatten().collect();
        let least = segments.iter().map(|run| run.rank).min().unwrap_or(u16::MAX);
        let wanted =
            |cells: &Vec<Cell>| cells.iter().copied().filter(|cell| cell.rank >= least).collect();
        Work { cells: balance.cells.each_ref().map(wanted), segments }
    }

    fn prospects(&self, unit: usize) -> [f64; 2] {
        let (balance, [even, odd], _) = self.locate(unit);
        let least = self.ranking.of_rows([even[0].0, odd[0].0]);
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

    fn extents(&self) -> Vec<Extent> {
        self.balances.iter().map(Balance::extent).collect()
    }

    fn extent_of(&self, unit: usize) -> Extent {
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
