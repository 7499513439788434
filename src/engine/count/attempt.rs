//! Plans a count and, if it is tiny, does it on the spot, in the same task.

use std::time::Duration;

use super::CountQuery;
use crate::engine::activity::Counters;
use crate::engine::planned::PlannedCount;
use crate::engine::provenance::computed_now;
use crate::engine::sweep::Leash;
use crate::pool::Turn;
use crate::solver::{Pace, PlanVersion, Solver, Stopped, thread_cpu_time};
use crate::store::Entry;

/// Below this estimate, threads and checkpoints would cost more than they give.
const TINY_SECONDS: f64 = 0.002;
/// Estimates are rough, so an attempt that takes this long is given up.
const PATIENCE: Duration = Duration::from_millis(20);

pub enum Attempt {
    Done(Entry),
    NotTiny(PlannedCount),
}

pub fn attempt(
    solver: Solver,
    query: &CountQuery,
    version: PlanVersion,
    counters: &Counters,
    turn: &Turn,
) -> Result<Attempt, Stopped> {
    turn.tick()?;
    let (began, cpu_before) = (turn.time_run(), thread_cpu_time());
    let planned = PlannedCount::new(query.clone(), version);
    let plan = &planned.plan;
    if query.double_check || plan.is_heavy() || plan.rough_seconds() > TINY_SECONDS {
        return Ok(Attempt::NotTiny(planned));
    }
    let leash = Leash { turn, is_wanted: &|| turn.time_run() - began < PATIENCE };
    let Ok(Some(count)) = solver.count(plan, &leash) else { return Ok(Attempt::NotTiny(planned)) };
    counters.computations.add(1);
    counters.units.add(plan.units().into());
    let provenance = computed_now(plan.method(), solver.kernel(), thread_cpu_time() - cpu_before);
    Ok(Attempt::Done(Entry::of_count(count, provenance)))
}
