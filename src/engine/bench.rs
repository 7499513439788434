//! Times the solver alone, with no cache and no other request in its way.

use super::{Error, Options};
use crate::solver::{Kernel, Timing, Workload};

/// Blocks until the standard workload is done.
pub fn bench(options: &Options) -> Result<(Kernel, Vec<Timing>), Error> {
    let solver = options.solver()?;
    let run = |workload: &Workload| workload.run(&solver, options.threads.get());
    Ok((solver.kernel(), Workload::STANDARD.iter().map(run).collect()))
}
