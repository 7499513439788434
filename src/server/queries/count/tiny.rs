//! Plans a count and, if it is tiny, does it on the spot, in the same task.

use std::time::Duration;

use crate::server::pool::Turn;
use crate::server::runs::{Compute, Interruptible};
use crate::server::values::provenance::computed_now;
use crate::server::values::{CountQuery, Entry, PlannedCount};
use crate::solver::{Kernel, Pace, PlanVersion, Stopped, thread_cpu_time};

/// Below this estimate, threads and checkpoints would cost more than they give.
const TINY_SECONDS: f64 = 0.002;
/// The most memory that a tiny count may want. It is what a board of 20 free rows wants, and in
/// `MAX_TIME` that touches little of it.
const TINY_BYTES: usize = 16 << 20;
/// Estimates are rough, so a count that takes this long turns out not to be tiny, and is given up.
const MAX_TIME: Duration = Duration::from_millis(20);

/// What came of trying to do a count on the spot.
pub enum QuickTry {
    Done(Entry),
    /// The count needs threads and a checkpoint. Its plan is kept, so that it is made only once.
    NotTiny(PlannedCount),
}

pub fn count_if_tiny(
    compute: &Compute,
    query: &CountQuery,
    version: PlanVersion,
    turn: &Turn,
) -> Result<QuickTry, Stopped> {
    let Compute { solver, computations, units, .. } = compute;
    turn.tick()?;
    let began = turn.time_run();
    let cpu_before = thread_cpu_time();
    let planned = PlannedCount::new(query.clone(), version);
    let plan = &planned.plan;
    if query.double_check
        || solver.kernel_for(plan) == Kernel::Cuda
        || plan.memory_wanted() > TINY_BYTES
        || plan.rough_seconds() > TINY_SECONDS
    {
        return Ok(QuickTry::NotTiny(planned));
    }
    let pace = Interruptible { turn, is_wanted: &|| turn.time_run() - began < MAX_TIME };
    let Ok(Some(count)) = solver.count(plan, &pace) else { return Ok(QuickTry::NotTiny(planned)) };
    computations.inc();
    units.inc_by(plan.units().into());
    let provenance =
        computed_now(plan.method(), solver.cpu_kernel(), thread_cpu_time() - cpu_before);
    Ok(QuickTry::Done(Entry::of_count(count, provenance)))
}
