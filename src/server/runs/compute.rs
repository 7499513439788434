//! The solver, the threads that it runs on, and a tally of their work.

use std::sync::Arc;

use prometheus_client::metrics::counter::Counter;

use crate::server::options::Options;
use crate::server::pool::{Load, Pool, Task};
use crate::server::values::{Caller, Error};
use crate::solver::Solver;

/// What a server computes with. Its clones share the pool and the counters.
#[derive(Clone)]
pub struct Compute {
    pub solver: Solver,
    pub pool: Arc<Pool>,
    /// Counts, finds and samples that were begun.
    pub computations: Counter,
    /// Units of counts that were finished, here or by workers.
    pub units: Counter,
    /// Units that counts took from their checkpoints.
    pub resumed_units: Counter,
}

impl Compute {
    pub fn new(options: &Options) -> Result<Self, Error> {
        Ok(Self {
            solver: options.solver()?,
            pool: Arc::new(options.pool()),
            computations: Counter::default(),
            units: Counter::default(),
            resumed_units: Counter::default(),
        })
    }

    /// Runs work of some milliseconds, such as planning, in `caller`'s time.
    pub fn briefly<T: Send + 'static>(
        &self,
        caller: &Caller,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Task<T> {
        self.pool.share(caller).spawn(Load::Small, |_| work())
    }
}
