//! Checks the fast code against plain backtracking, on a small random piece of a unit.

use super::plan::{Plan, Tally};
use super::planner::Choice;
use super::random::Random;
use super::residue::{Residue, settle};
use super::{Pace, Solver, Stopped};
use crate::board::{Matrix, Square, lines};

/// Pieces this small take well under a millisecond, and about half of them have a solution.
const FREE_ROWS: usize = 12;

pub struct SpotCheck {
    pub piece: Matrix,
    pub solver: u128,
    pub backtracking: u128,
}

impl Solver {
    pub fn spot_check(
        &self,
        plan: &Plan,
        unit: u32,
        seed: u64,
        pace: &dyn Pace,
    ) -> Result<SpotCheck, Stopped> {
        let mut random = Random::new(seed, unit.into());
        let mut piece = match plan.unit(unit) {
            Some((term, unit)) => term.random_piece(unit, &mut random),
            None => Matrix::full(0),
        };
        while let Some(settled) = settle(&piece) {
            let residue = Residue::of(&settled);
            piece = settled;
            if residue.size() <= FREE_ROWS {
                break;
            }
            // Central queens go first: they leave the corners, where solutions are likeliest.
            let row = residue.rows[residue.size() / 2 - random.below(2)];
            let column =
                random.line(piece.rows()[row as usize]).expect("a free row has open squares");
            piece.place(Square::new(row, column as u32));
        }
        let choice = if plan.method() == "join" { Choice::Join } else { Choice::Cheapest };
        let solver = self.count(&Plan::by(choice, &piece, Tally::All), pace)?;
        Ok(SpotCheck { solver, backtracking: backtrack(&piece, 0), piece })
    }

    /// Runs every unit on this thread. An impossible sum gives a count that no board has.
    pub(super) fn count(&self, plan: &Plan, pace: &dyn Pace) -> Result<u128, Stopped> {
        let sum =
            (0..plan.units()).map(|unit| self.run(plan, unit, pace)).sum::<Result<i128, _>>()?;
        Ok(plan.total(sum).unwrap_or(u128::MAX))
    }
}

fn backtrack(matrix: &Matrix, row: usize) -> u128 {
    let Some(&open) = matrix.rows().get(row) else { return 1 };
    if matrix.rows().contains(&0) {
        return 0;
    }
    let with_queen = |column: usize| matrix.with_queen(Square::new(row as u32, column as u32));
    lines(open).map(|column| backtrack(&with_queen(column), row + 1)).sum()
}
