//! How deeply a person must suppose and refute to solve a puzzle. docs/puzzles.md states the rules.
//!
//! Crossing a square out never keeps another rule from applying. So each level ends at the same board
//! in whatever order its rules are tried, and the order here is only a matter of speed.

use crate::board::{Matrix, lines};
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};

/// The least level whose rules lead from `puzzle` to its only `solution`. None if that is above `most`.
pub fn of(
    puzzle: &Matrix,
    solution: &Matrix,
    most: u32,
    pace: &dyn Pace,
) -> Result<Option<u32>, Stopped> {
    let all = puzzle.all_lines();
    let ticker = &Ticker::new(pace);
    let mut board = Board { open: [0; _], rows: all, columns: all };
    board.open[..puzzle.n()].copy_from_slice(puzzle.rows());
    // The solution's own queens can never be refuted.
    let mut spared = [0; _];
    spared[..puzzle.n()].copy_from_slice(solution.rows());
    for level in 0..=most {
        board.deduce(level, &spared, ticker)?;
        if board.rows == 0 {
            return Ok(Some(level));
        }
    }
    Ok(None)
}

type Squares = [u64; Matrix::MAX_N];

#[derive(Clone)]
struct Board {
    open: Squares,
    /// Those without a queen.
    rows: u64,
    columns: u64,
}

impl Board {
    /// Applies the rules of `level` for as long as they do anything. False if they reach a dead end.
    fn deduce(&mut self, level: u32, spared: &Squares, ticker: &Ticker) -> Result<bool, Stopped> {
        ticker.add(64)?;
        if level == 0 {
            return Ok(self.force());
        }
        if !self.deduce(level - 1, spared, ticker)? {
            return Ok(false);
        }
        let mut passed = *spared;
        let mut has_refuted = false;
        loop {
            let Some((row, column)) = self.untried(&passed) else {
                if !has_refuted {
                    return Ok(true);
                }
                (passed, has_refuted) = (*spared, false);
                continue;
            };
            let mut supposed = self.clone();
            supposed.place(row, column);
            if supposed.deduce(level - 1, &[0; _], ticker)? {
                // Supposing any queen that this one forces would lead no further.
                lines(self.rows ^ supposed.rows).for_each(|row| passed[row] |= supposed.open[row]);
                continue;
            }
            (self.open[row], has_refuted) = (self.open[row] ^ 1 << column, true);
            if !self.force() {
                return Ok(false);
            }
        }
    }

    /// A square of the row that is closest to having none.
    fn untried(&self, passed: &Squares) -> Option<(usize, usize)> {
        let rows = lines(self.rows).filter(|&row| self.open[row] & !passed[row] != 0);
        let row = rows.min_by_key(|&row| self.open[row].count_ones())?;
        Some((row, (self.open[row] & !passed[row]).trailing_zeros() as usize))
    }

    fn place(&mut self, row: usize, column: usize) {
        let queen = 1 << column;
        (self.open[row], self.rows, self.columns) =
            (queen, self.rows ^ 1 << row, self.columns ^ queen);
        for other in lines(self.rows) {
            let away = other.abs_diff(row);
            self.open[other] &= !(queen | queen << away | queen >> away);
        }
    }

    /// Places each queen that is the only choice of its row or column. False at a dead end.
    fn force(&mut self) -> bool {
        loop {
            let mut once = 0;
            let mut twice = 0;
            let mut is_dead_end = false;
            for open in lines(self.rows).map(|row| self.open[row]) {
                (twice, once, is_dead_end) =
                    (twice | once & open, once | open, is_dead_end || open == 0);
            }
            if is_dead_end || once != self.columns {
                return false;
            }
            let forced = lines(self.rows).find_map(|row| {
                let open = self.open[row];
                let only = if open & (open - 1) == 0 { open } else { open & !twice };
                Some((row, lines(only).next()?))
            });
            let Some((row, column)) = forced else { return true };
            self.place(row, column);
        }
    }
}
