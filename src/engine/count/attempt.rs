//! Plans a count and, if it is tiny, does it on the spot, in the same task.

use std::time::Duration;

use super::CountQuery;
use crate::engine::activity::Counters;
use crate::engine::provenance::computed_now;
use crate::engine::sweep::Leash;
use crate::pool::Turn;
use crate::solver::{Pace, Plan, Solver, Stopped};
use crate::store::Entry;

/// Below this estimate, threads and checkpoints would cost more than they give.
const TINY_SECONDS: f64 = 0.002;
/// Estimates are rough, so an attempt that takes this long is given up.
const PATIENCE: Duration = Duration::from_millis(20);

pub enum Attempt {
    Done(Entry),
    NotTiny(Plan),
}

pub fn attempt(
    solver: Solver,
    query: &CountQuery,
    counters: &Counters,
    turn: &Turn,
) -> Result<Attempt, Stopped> {
    turn.tick()?;
    let began = turn.time_run();
    let plan = Plan::new(&query.matrix, query.tally);
    if query.double_check || plan.is_heavy() || plan.rough_seconds() > TINY_SECONDS {
        return Ok(Attempt::NotTiny(plan));
    }
    let leash = Leash { turn, is_wanted: &|| turn.time_run() - began < PATIENCE };
    let Ok(Some(count)) = solver.count(&plan, &leash) else { return Ok(Attempt::NotTiny(plan)) };
    counters.computations.add(1);
    counters.units.add(plan.units().into());
    let provenance = computed_now(plan.method(), solver.kernel(), turn.time_run() - began);
    Ok(Attempt::Done(Entry::of_count(count, provenance)))
}
