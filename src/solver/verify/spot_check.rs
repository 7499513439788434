//! Checks the fast code against plain backtracking, on a small random board from a unit.

use crate::board::{Matrix, Square, lines};
use crate::solver::plan::term::{Method, Term};
use crate::solver::plan::work::{EVEN, ODD, Tiling};
use crate::solver::plan::{Plan, Tally};
use crate::solver::residue::{Residue, settle};
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;

/// Plain backtracking takes milliseconds on boards with so few free rows.
const FREE_ROWS: usize = 14;
/// Many such boards have no solution, which shows little. A check tries this many for one that has.
const TRIES: usize = 16;

/// Two counts of one small board, which must be equal.
pub struct SpotCheck {
    /// The board.
    pub board: Matrix,
    /// Its count by the method of the unit.
    pub solver: u128,
    /// Its count by plain backtracking.
    pub backtracking: u128,
}

impl Solver {
    /// Counts small seeded boards from `unit` both ways, until a count is not 0.
    pub fn spot_check(
        &self,
        plan: &Plan,
        unit: u32,
        seed: u64,
        pace: &dyn Pace,
    ) -> Result<SpotCheck, Stopped> {
        let mut check = SpotCheck { board: Matrix::full(2), solver: 0, backtracking: 0 };
        let Some((term, unit_in_term)) = plan.unit(unit) else { return Ok(check) };
        let mut random = Random::new(seed, unit.into());
        for _ in 0..TRIES {
            let board = shrink(term.random_board(unit_in_term, &mut random), &mut random);
            let small_plan = Plan::by(term.choice(), &board, Tally::All, plan.version());
            // An impossible sum stands as a count that no board has.
            let solver = self.count(&small_plan, pace)?.unwrap_or(u128::MAX);
            let backtracking = backtrack(&board, pace)?;
            check = SpotCheck { board, solver, backtracking };
            if check.solver != 0 || check.backtracking != 0 {
                break;
            }
        }
        Ok(check)
    }
}

impl Term {
    /// A board whose solutions are like some of those of `unit`.
    pub fn random_board(&self, unit: usize, random: &mut Random) -> Matrix {
        match &self.method {
            Method::Colours(tiling) => board_of_random_row_set(&**tiling, unit, random),
            Method::Halves(halves) => {
                let shards = halves.shards.in_tile(unit);
                halves.matrix_of(shards[random.below(shards.len())])
            }
            Method::Search(subtrees) => subtrees.matrix_of(unit),
        }
    }
}

/// The board of a random row set of `unit`, but with `FREE_ROWS` rows at the edges left to either
/// colour.
fn board_of_random_row_set(tiling: &dyn Tiling, unit: usize, random: &mut Random) -> Matrix {
    let mut matrix = tiling.grid().matrix.clone();
    let n = matrix.n();
    let segments = tiling.work(unit).segments;
    let Some(segment) = segments.get(random.below(segments.len().max(1))) else { return matrix };
    let inner = FREE_ROWS / 2..n.saturating_sub(FREE_ROWS / 2);
    for parity in [EVEN, ODD] {
        let rows = lines((segment.heavy[parity] | segment.lights[0][parity]).into());
        for row in rows.filter(|row| inner.contains(row)) {
            matrix.restrict(row, 0x5555_5555 << parity);
        }
    }
    matrix
}

/// Places random queens until few rows are free. They go to the central rows, so that both
/// halves keep some.
fn shrink(mut board: Matrix, random: &mut Random) -> Matrix {
    while let Some(settled) = settle(&board) {
        let free = Residue::of(&settled).rows;
        board = settled;
        if free.len() <= FREE_ROWS {
            break;
        }
        let row = free[free.len() / 2 - random.below(2)];
        let column = random.line(board.rows()[row as usize]).expect("a free row has open squares");
        board.place(Square::new(row, column as u32));
    }
    board
}

/// Counts by plain backtracking, which takes the rows with the fewest open squares first.
fn backtrack(matrix: &Matrix, pace: &dyn Pace) -> Result<u128, Stopped> {
    let mut rows = Vec::from_iter(matrix.rows().iter().copied().enumerate());
    rows.sort_by_key(|(_, open)| open.count_ones());
    extend(&rows, [0; 3], &Ticker::new(pace)).map(u128::from)
}

/// The ways to put a queen on each of `rows`, clear of the columns, sums and differences that are
/// `taken`.
fn extend(rows: &[(usize, u64)], taken: [u128; 3], ticker: &Ticker) -> Result<u64, Stopped> {
    let Some((&(row, open), rest)) = rows.split_first() else { return Ok(1) };
    // How far to shift a square of this row to get the bit of its column, its sum and its
    // difference.
    let shifts = [0, row, 63 - row];
    let attacked = (0..3).fold(0, |all, at| all | (taken[at] >> shifts[at]) as u64);
    ticker.add(2)?;
    let mut count = 0;
    for column in lines(open & !attacked) {
        let with_queen = std::array::from_fn(|at| taken[at] | 1 << (column + shifts[at]));
        count += extend(rest, with_queen, ticker)?;
    }
    Ok(count)
}
