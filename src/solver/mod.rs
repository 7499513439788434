//! Pure, synchronous maths: plans a problem as numbered units, and runs one unit.
//!
//! ```text
//! v1, v2  ──▶  term, work  ◀──  run  ──▶  colours, halves, search  ──▶  kernel
//! number units;  say what         gives it     count it, and are free
//! never change   to count         a method     to change
//! ```

mod bench;
mod count;
mod estimate;
mod find;
mod heat_map;
mod kernel;
mod matching;
mod plan;
mod puzzle;
mod residue;
mod runtime;
mod sample;
mod setup;
mod stream;
mod verify;

#[cfg(test)]
pub mod oracle;
#[cfg(test)]
mod tests;

pub use bench::{Timing, Workload};
pub use count::position::{Counted, Position, Resume};
pub use estimate::population::{Descent, Population};
pub use estimate::statistics::{Interval, MIN_RUNS, Mean};
pub use estimate::{Estimate, Survey};
pub use find::{Finder, Outcome};
pub use heat_map::SquarePlan;
#[cfg(test)]
pub use kernel::CpuKernel;
pub use kernel::Kernel;
pub use kernel::cuda::leave_driver;
pub use plan::version::PlanVersion;
pub use plan::{Plan, Tally};
pub use puzzle::{Clues, Puzzle, Recipe};
pub use runtime::cpu_time::thread_cpu_time;
pub use runtime::pace::{Pace, Stopped};
pub use sample::draws::{Block, Draws};
pub use sample::{Sampler, Weights};
pub use setup::Solver;
pub use stream::{Boards, Cursor, Listed, Piece};
pub use verify::spot_check::SpotCheck;
pub use verify::total_check::{BalanceCheck, Claim, TotalCheck};
