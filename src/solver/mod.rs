//! Pure, synchronous maths: plans a problem as numbered units, and runs one unit.
//!
//! ```text
//! v1, v2  ──▶  term, work  ◀──  run  ──▶  colours, halves, search  ──▶  kernel
//! number units;  say what         gives it     count it, and are free
//! never change   to count         a method     to change
//! ```

mod bench;
mod clock;
mod colours;
mod cpu_time;
mod descents;
mod draws;
mod estimate;
mod find;
mod gpu_self_test;
mod gpu_use;
mod halves;
mod kernel;
mod lock;
mod matching;
mod pace;
mod plan;
mod population;
mod position;
mod puzzle;
mod random;
mod rehearsal;
mod residue;
mod run;
mod sample;
mod search;
mod self_test;
mod setup;
mod shards;
mod spot_check;
mod squares;
mod statistics;
mod stream;
mod subtrees;
mod term;
mod total_check;
mod v1;
mod v2;
mod version;
mod work;

#[cfg(test)]
pub mod oracle;
#[cfg(test)]
mod tests;

pub use self::cpu_time::thread_cpu_time;
pub use bench::{Timing, Workload};
pub use draws::{Block, Draws};
pub use estimate::{Estimate, Survey};
pub use find::{Finder, Outcome};
#[cfg(test)]
pub use kernel::CpuKernel;
pub use kernel::Kernel;
pub use kernel::cuda::leave_driver;
pub use pace::{Pace, Stopped};
pub use plan::{Plan, Tally};
pub use population::{Descent, Population};
pub use position::{Counted, Position, Resume};
pub use puzzle::{Clues, Puzzle, Recipe};
pub use sample::{Sampler, Weights};
pub use setup::Solver;
pub use spot_check::SpotCheck;
pub use squares::SquarePlan;
pub use statistics::{Interval, MIN_RUNS, Mean};
pub use stream::{Boards, Cursor, Listed, Piece};
pub use total_check::{BalanceCheck, Claim, TotalCheck};
pub use version::PlanVersion;
