//! Times the solver alone, with no cache and no other request in its way.

use super::{Error, Options};
use crate::solver::{Kernel, PlanVersion, Timing, Workload};

/// Blocks until the standard workload of each plan version is done.
pub fn bench(options: &Options) -> Result<(Kernel, [Vec<Timing>; 2]), Error> {
    let solver = options.solver()?;
    let run = |workload: Workload| workload.run(&solver, options.threads.get());
    Ok((
        solver.kernel(),
        PlanVersion::ALL.map(|version| Workload::standard(version).map(run).collect()),
    ))
}
