//! Does a count on the spot, in one task, if an index answers it or its plan is tiny.

use std::time::Duration;

use super::indexes::Indexes;
use crate::server::pool::Turn;
use crate::server::runs::{Compute, Interruptible};
use crate::server::values::provenance::computed_now;
use crate::server::values::{CountQuery, Entry, PlannedCount};
use crate::solver::{Index, Pace, PlanVersion, Stopped, Tally, thread_cpu_time};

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

/// All that a task needs to do counts on the spot.
pub struct TinyCounter {
    pub compute: Compute,
    pub indexes: Indexes,
}

impl TinyCounter {
    pub fn try_count(
        &self,
        query: &CountQuery,
        version: PlanVersion,
        turn: &Turn,
    ) -> Result<QuickTry, Stopped> {
        turn.tick()?;
        match self.by_index(&[query], turn)?.and_then(|mut counts| counts.pop()) {
            Some(count) => Ok(QuickTry::Done(count)),
            None => Ok(self.by_plan(query, version, turn)),
        }
    }

    /// The counts of `queries`, which all take the same index or none. None unless it is at hand.
    pub fn by_index(
        &self,
        queries: &[&CountQuery],
        turn: &Turn,
    ) -> Result<Option<Vec<Entry>>, Stopped> {
        let Some(index) = self.indexes.at_hand(queries[0]) else { return Ok(None) };
        let Compute { solver, computations, .. } = &self.compute;
        let cpu_before = thread_cpu_time();
        let problems = Vec::from_iter(queries.iter().map(|query| &query.matrix));
        let mut counts = index.count_each(&problems, turn)?;
        for (query, count) in queries.iter().zip(&mut counts) {
            if query.tally == Tally::Unique {
                *count = index.count_unique(&query.matrix, *count, turn)?;
            }
        }
        computations.inc_by(queries.len() as u64);
        let cpu_each = (thread_cpu_time() - cpu_before) / queries.len() as u32;
        let provenance = computed_now(Index::METHOD, solver.kernel(), cpu_each);
        let entry = |count| Entry::of_count(count, provenance.clone());
        Ok(Some(counts.into_iter().map(entry).collect()))
    }

    fn by_plan(&self, query: &CountQuery, version: PlanVersion, turn: &Turn) -> QuickTry {
        let Compute { solver, computations, units, .. } = &self.compute;
        let began = turn.time_run();
        let cpu_before = thread_cpu_time();
        let planned = PlannedCount::new(query.clone(), version);
        let plan = &planned.plan;
        if query.double_check
            || plan.memory_wanted() > TINY_BYTES
            || plan.rough_seconds() > TINY_SECONDS
        {
            return QuickTry::NotTiny(planned);
        }
        let pace = Interruptible { turn, is_wanted: &|| turn.time_run() - began < MAX_TIME };
        let Ok(Some(count)) = solver.count(plan, &pace) else { return QuickTry::NotTiny(planned) };
        computations.inc();
        units.inc_by(plan.units().into());
        let cpu = thread_cpu_time() - cpu_before;
        self.indexes.note_planned_count(query, cpu);
        QuickTry::Done(Entry::of_count(count, computed_now(plan.method(), solver.kernel(), cpu)))
    }
}
