//! Counts the solutions of shards with a queen on each square, in one pass of the join.
//!
//! A count only tallies the pairs of halves that fit. This pass visits each of them, and credits
//! it to its four placements in the quarters. Once a quarter's table has served its shards, each
//! placement hands its solutions to the squares of its queens.
//!
//! `counter` takes a tile through those steps: it lists a `table` for each quarter, multiplies two
//! tables into a `half`, and finds the `pairs` of halves, whose innermost loop is the `leaf`.

mod counter;
mod half;
mod leaf;
mod pairs;
mod table;

#[cfg(test)]
mod tests;

use self::counter::{SizeLimits, SquareCounter, Workspace};
use crate::solver::count::square_counts::SquareCounts;
use crate::solver::kernel::dispatch;
use crate::solver::plan::work::halves::{Halves, Shard};
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};
use crate::solver::setup::Solver;

/// The solutions of `shards`, on a board of `n` rows. A solution counts as often as its shard has
/// images, but only on its own squares. `halves` must spend no transposition.
pub fn count_by_square(
    solver: &Solver,
    halves: &Halves,
    n: usize,
    shards: &[Shard],
    pace: &dyn Pace,
) -> Result<SquareCounts, Stopped> {
    assert!(!halves.transposes, "a pass has no tie bits");
    let limits = SizeLimits::within(solver.memory);
    let ticker = &Ticker::new(pace);
    let mut counts = SquareCounts::new(n);
    halves.workspaces.lend(solver.memory, |room: &mut Workspace| {
        dispatch!(solver.kernel, |kernel| {
            SquareCounter { kernel, halves, limits, ticker, counts: &mut counts }
                .count(shards, room)
        })
    })?;
    Ok(counts)
}
