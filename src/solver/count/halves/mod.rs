//! Counting by joining halves. `docs/algorithm.md` has the whole story.
//!
//! A shard fixes the columns that the top half uses, so a top and a bottom placement can clash only
//! on a diagonal. Each placement shrinks to a signature with a bit for each such diagonal, and the
//! shard's count is the number of pairs whose signatures share no bit.
//!
//! `counter` takes a shard through its steps: `quarter` lists the placements in its quarters, those
//! are multiplied into halves, and `join` counts the pairs of halves. `squares` takes the same
//! steps for a heat map.

mod counter;
mod join;
mod quarter;
mod sieve;
mod squares;
mod ties;
mod workspace;

#[cfg(test)]
mod tests;

pub use self::squares::count_by_square;

use self::counter::ShardCounter;
use self::workspace::{SizeLimits, Workspace};
use crate::solver::kernel::dispatch;
use crate::solver::plan::work::halves::{Halves, Shard};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::setup::Solver;

/// For each of `shards`, the number of solutions that it stands for, by the solver's route.
pub fn count(
    solver: &Solver,
    halves: &Halves,
    shards: &[Shard],
    pace: &dyn Pace,
    clock: &Clock,
) -> Result<Vec<u128>, Stopped> {
    // The shards in the order of counting, each with its position in `shards`.
    let mut order: Vec<(usize, Shard)> = shards.iter().copied().enumerate().collect();
    let mut layout = &halves.layout;
    if solver.is_second_route {
        layout = halves.half_turned_layout();
        for (_, shard) in &mut order {
            *shard = shard.half_turned();
        }
        // Shards share the tables of a left set only if they come together.
        order.sort_by_key(|(_, shard)| shard.top_left);
    }
    let ordered: Vec<Shard> = order.iter().map(|&(_, shard)| shard).collect();

    let transposes = halves.transposes;
    let limits = SizeLimits::within(solver.memory);
    let counts = halves.workspaces.lend(solver.memory, |room: &mut Workspace| {
        dispatch!(solver.kernel, |kernel| {
            ShardCounter { kernel, layout, transposes, limits, pace, clock }.count(&ordered, room)
        })
    });
    clock.leave();

    let mut weighted = vec![0; shards.len()];
    for ((at, _), count) in order.into_iter().zip(counts?) {
        weighted[at] = count * halves.weight(shards[at]);
    }
    Ok(weighted)
}
