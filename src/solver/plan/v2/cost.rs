//! Rough CPU times of counts by colours, by which version 2 chooses a method and sizes its units.
//!
//! Plans rest on these, so they use only arithmetic that IEEE 754 fixes to the last bit, and a
//! change to a constant is a new plan version.

use crate::board::lines;
use crate::solver::plan::work::{BLACK, EVEN, Grid, Lines, ODD, WHITE};

/// Estimates for the row sets of one balance.
#[derive(Clone, Copy)]
pub struct Effort {
    /// How many row sets there are.
    pub row_sets: f64,
    /// The time to count one row set.
    pub seconds: f64,
    /// The solutions of one row set.
    pub solutions: f64,
}

/// The seconds to count `grid` by colours, after the gain from its symmetries.
pub fn of_colours(grid: &Grid) -> f64 {
    let efforts = grid.balances().map(|black| of_balance(grid, black));
    let symmetries = grid.matrix.symmetries().len() as f64;
    50e-6 + efforts.map(|effort| effort.row_sets * effort.seconds).sum::<f64>() / symmetries
}

/// The effort of the balance with so many `black` queens on even and on odd lines.
pub fn of_balance(grid: &Grid, black: [usize; 2]) -> Effort {
    let sets =
        |lines: &[Lines; 2]| [EVEN, ODD].map(|parity| black_sets(&lines[parity], black[parity]));
    let row_sets = sets(&grid.rows);
    let cells = sets(&grid.columns);
    let blocks = (cells[EVEN] / 64.0).ceil();
    let mut nanoseconds = 0.0;
    let mut solutions = cells[EVEN] * cells[ODD];
    for colour in [BLACK, WHITE] {
        let queens = [EVEN, ODD].map(|parity| match colour {
            BLACK => black[parity],
            _ => grid.columns[parity].len() - black[parity],
        });
        let per_cell = [EVEN, ODD].map(|parity| placements(grid, colour, parity, queens[parity]));
        let listed = per_cell[EVEN] * cells[EVEN];
        let programmed = per_cell[ODD] * cells[ODD];
        // Longer cells need a deeper sieve, which costs more for each placement of the program.
        let per_placement = 1.0 + 0.7 * per_cell[EVEN].sqrt().sqrt();
        let pairing =
            blocks * (500.0 + 6.0 * cells[ODD] + per_placement * programmed) + 2.0 * listed;
        let preparing = 10.0 * programmed / row_sets[(colour + ODD + 1) % 2].clamp(1.0, 16.0)
            + (5.0 * listed + 100.0 * cells[EVEN])
                / row_sets[(colour + EVEN + 1) % 2].clamp(1.0, 16.0);
        nanoseconds += pairing + preparing;
        solutions *= per_cell[EVEN] * per_cell[ODD] * chance_to_fit(grid, queens);
    }
    Effort { row_sets: row_sets[EVEN] * row_sets[ODD], seconds: nanoseconds * 1e-9, solutions }
}

/// How many sets `Lines::black_sets` gives.
fn black_sets(lines: &Lines, size: usize) -> f64 {
    let either = (lines.may_be[BLACK] & lines.may_be[WHITE]).count_ones() as usize;
    match size.checked_sub(lines.may_be[BLACK].count_ones() as usize - either) {
        Some(chosen) if chosen <= either => {
            (0..chosen).fold(1.0, |ways, taken| ways * (either - taken) as f64 / (taken + 1) as f64)
        }
        _ => 0.0,
    }
}

/// About how many placements a class has, on one set of its rows and one of its columns. The class
/// is that of `colour` on the columns of `parity`, and has so many `queens`.
fn placements(grid: &Grid, colour: usize, parity: usize, queens: usize) -> f64 {
    let rows = &grid.rows[(colour + parity) % 2];
    let columns = &grid.columns[parity];
    let usable = u64::from(columns.on_board(columns.may_be[colour]));
    let in_row =
        |at: usize| (grid.matrix.rows()[rows.positions[at] as usize] & usable).count_ones();
    let open: u32 = lines(rows.may_be[colour].into()).map(in_row).sum();
    let squares = rows.may_be[colour].count_ones() * usable.count_ones();
    let apart = (1.0 - 2.8 / f64::from(grid.n())).max(0.1);
    let mut ways = 1.0;
    let mut chance = f64::from(open) / f64::from(squares.max(1));
    for placed in 0..queens {
        ways *= (placed + 1) as f64 * chance;
        chance *= apart;
    }
    ways
}

/// The chance that placements of a colour's two classes share no diagonal.
fn chance_to_fit(grid: &Grid, queens: [usize; 2]) -> f64 {
    (0..queens[ODD]).fold(1.0, |chance, placed| {
        let diagonals = (0.7 * f64::from(grid.n()) - placed as f64).max(1.0);
        let free = (1.0 - queens[EVEN] as f64 / diagonals).max(0.05);
        chance * free * free
    })
}
