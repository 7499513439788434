//! Draws one solution of a shard's orbit, uniformly: lists both halves with their queens, and tries
//! random pairs until one fits.

use super::layout::{BOTTOM, TOP};
use super::{Halves, Shard};
use crate::board::{Matrix, lines};
use crate::solver::random::Random;
use crate::solver::{Pace, Stopped};

const TICK_EVERY: usize = 1 << 12;

/// Queens on some rows, with a bit for each sum and each difference that they hold.
#[derive(Clone, Copy, Default)]
struct Placement {
    columns: [u8; 16],
    diagonals: [u128; 2],
}

impl Placement {
    fn fits(&self, diagonals: [u128; 2]) -> bool {
        self.diagonals[0] & diagonals[0] == 0 && self.diagonals[1] & diagonals[1] == 0
    }
}

struct Half<'a> {
    matrix: &'a Matrix,
    rows: Vec<usize>,
    placements: Vec<Placement>,
    pace: &'a dyn Pace,
}

impl Half<'_> {
    fn list(&mut self, placed: usize, used: u64, so_far: Placement) -> Result<(), Stopped> {
        let Some(&row) = self.rows.get(placed) else {
            self.placements.push(so_far);
            return if self.placements.len().is_multiple_of(TICK_EVERY) {
                self.pace.tick()
            } else {
                Ok(())
            };
        };
        for column in lines(self.matrix.rows()[row] & !used) {
            let diagonals = [1 << (row + column), 1 << (63 + row - column)];
            if so_far.fits(diagonals) {
                let mut next = so_far;
                next.columns[placed] = column as u8;
                next.diagonals = [0, 1].map(|kind| so_far.diagonals[kind] | diagonals[kind]);
                self.list(placed + 1, used | 1 << column, next)?;
            }
        }
        Ok(())
    }
}

impl Halves {
    /// `shard` has a solution, and this plan spends no transposition.
    pub fn draw(
        &self,
        shard: Shard,
        random: &mut Random,
        pace: &dyn Pace,
    ) -> Result<Vec<u8>, Stopped> {
        let matrix = self.matrix_of(shard);
        let mut halves = [TOP, BOTTOM].map(|half| {
            let rows =
                self.layout.rows[half].iter().map(|&row| self.layout.residue.rows[row] as usize);
            Half { matrix: &matrix, rows: rows.collect(), placements: Vec::new(), pace }
        });
        halves.iter_mut().try_for_each(|half| half.list(0, 0, Placement::default()))?;

        let pair = 'fitting: loop {
            for _ in 0..TICK_EVERY {
                let pair = halves
                    .each_ref()
                    .map(|half| &half.placements[random.below(half.placements.len())]);
                if pair[TOP].fits(pair[BOTTOM].diagonals) {
                    break 'fitting pair;
                }
            }
            pace.tick()?;
        };
        // A forced queen is the only open square of its row.
        let mut board = matrix.first_columns();
        for (half, placement) in halves.iter().zip(pair) {
            half.rows.iter().zip(placement.columns).for_each(|(&row, column)| board[row] = column);
        }
        let symmetries = self.shards.symmetries();
        let mut image = board.clone();
        symmetries[random.below(symmetries.len())].board(&board, &mut image);
        Ok(image)
    }
}
