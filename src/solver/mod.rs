//! Pure, synchronous maths: plans a problem as numbered units, and runs one unit.
//!
//! ```text
//! plan::v1, v2  ──▶  plan::work  ◀──  count::colours, halves, search  ──▶  kernel
//! number units,      says what        count it, and are free
//! and never change   to count         to change
//! ```
//!
//! Imports point one way. No module here imports one from a later line:
//!
//! - `runtime`: pace, clocks and random numbers.
//! - `kernel`: the inner loops for each kind of processor.
//! - `residue`, `matching`, `setup`: what is left of a board, and how units are run.
//! - `plan`: a count as numbered units.
//! - `count`: the methods that count them.
//! - `stream`, `find`, `estimate`, `sample`, `heat_map`, `puzzle`: the other questions.
//! - `index`: all solutions of a small size, which answer its counts and heat maps.
//! - `verify`, `bench`: checks and timings.

mod bench;
mod count;
mod estimate;
mod find;
mod heat_map;
mod index;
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
pub use count::position::{Position, Resume};
pub use count::square_counts::SquareCounts;
pub use estimate::population::Population;
pub use estimate::statistics::{Interval, MIN_TRIALS, Mean};
pub use estimate::{Estimate, Survey};
pub use find::{Finder, Outcome};
pub use heat_map::SquarePlan;
pub use index::Index;
pub use kernel::Kernel;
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
