//! How deeply a person must suppose and refute to solve a puzzle. docs/puzzles.md states the rules.
//!
//! Crossing a square out never keeps another rule from applying. So each level ends at the same
//! board in whatever order its rules are tried, and the order here is only a matter of speed.

use crate::board::{Matrix, lines};
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};

/// The least level whose rules lead from `puzzle` to its only `solution`, or None if that is above
/// `most`.
pub fn of(
    puzzle: &Matrix,
    solution: &Matrix,
    most: u32,
    pace: &dyn Pace,
) -> Result<Option<u32>, Stopped> {
    let all = puzzle.all_lines();
    let ticker = &Ticker::new(pace);
    let mut sheet = Worksheet { open: [0; _], rows: all, columns: all };
    sheet.open[..puzzle.n()].copy_from_slice(puzzle.rows());
    // The solution's own queens can never be refuted.
    let mut spared = [0; _];
    spared[..puzzle.n()].copy_from_slice(solution.rows());
    for level in 0..=most {
        sheet.deduce(level, &spared, ticker)?;
        if sheet.rows == 0 {
            return Ok(Some(level));
        }
    }
    Ok(None)
}

/// A set of squares, as the columns of each row.
type Squares = [u64; Matrix::MAX_N];

/// A puzzle in the middle of being solved.
#[derive(Clone)]
struct Worksheet {
    /// The squares that have not been crossed out.
    open: Squares,
    /// The rows without a queen.
    rows: u64,
    /// The columns without a queen.
    columns: u64,
}

impl Worksheet {
    /// Applies the rules of `level` for as long as they do anything, and returns false if they
    /// reach a dead end. It supposes no queen on the `spared` squares.
    fn deduce(&mut self, level: u32, spared: &Squares, ticker: &Ticker) -> Result<bool, Stopped> {
        ticker.add(64)?;
        if level == 0 {
            return Ok(self.force());
        }
        if !self.deduce(level - 1, spared, ticker)? {
            return Ok(false);
        }
        // These squares need no supposing in this pass. A pass that refutes any is followed by
        // another.
        let mut passed = *spared;
        let mut has_refuted = false;
        loop {
            let Some((row, column)) = self.untried(&passed) else {
                if !has_refuted {
                    return Ok(true);
                }
                passed = *spared;
                has_refuted = false;
                continue;
            };
            let mut supposed = self.clone();
            supposed.place(row, column);
            if supposed.deduce(level - 1, &[0; _], ticker)? {
                // Supposing any queen that this one forces would lead no further.
                lines(self.rows ^ supposed.rows).for_each(|row| passed[row] |= supposed.open[row]);
                continue;
            }
            self.open[row] ^= 1 << column;
            has_refuted = true;
            if !self.force() {
                return Ok(false);
            }
        }
    }

    /// The row and column of an open square outside `passed`, in the row with the fewest open
    /// squares.
    fn untried(&self, passed: &Squares) -> Option<(usize, usize)> {
        let rows = lines(self.rows).filter(|&row| self.open[row] & !passed[row] != 0);
        let row = rows.min_by_key(|&row| self.open[row].count_ones())?;
        Some((row, (self.open[row] & !passed[row]).trailing_zeros() as usize))
    }

    fn place(&mut self, row: usize, column: usize) {
        let queen = 1 << column;
        self.open[row] = queen;
        self.rows ^= 1 << row;
        self.columns ^= queen;
        for other in lines(self.rows) {
            let away = other.abs_diff(row);
            self.open[other] &= !(queen | queen << away | queen >> away);
        }
    }

    /// Places each queen that is the only choice of its row or column, and returns false at a dead
    /// end.
    fn force(&mut self) -> bool {
        loop {
            // These are the columns that are open in at least one row, and in at least two.
            let mut once = 0;
            let mut twice = 0;
            let mut is_dead_end = false;
            for open in lines(self.rows).map(|row| self.open[row]) {
                twice |= once & open;
                once |= open;
                is_dead_end |= open == 0;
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
