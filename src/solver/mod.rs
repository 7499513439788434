//! Pure, synchronous maths: plans a problem as numbered units, and runs one unit.

mod bench;
mod clock;
mod colours;
mod cpu_time;
mod draws;
mod estimate;
mod find;
mod halves;
mod kernel;
mod matching;
mod plan;
mod random;
mod residue;
mod sample;
mod search;
mod self_test;
mod spot_check;
mod statistics;
mod stream;
mod term;
mod v1;
mod v2;
mod version;
mod work;

#[cfg(test)]
pub mod oracle;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use self::cpu_time::thread_cpu_time;
pub use bench::{Timing, Workload};
pub use draws::{Block, Draws};
pub use estimate::{Estimate, Survey};
pub use find::{Finder, Outcome};
pub use kernel::Kernel;
pub use plan::{Plan, Tally};
pub use sample::{Sampler, Weights};
pub use spot_check::SpotCheck;
pub use statistics::Interval;
pub use stream::{Boards, Cursor, Listed, Piece};
pub use version::PlanVersion;

/// A panic while a pool of memory is locked leaves the pool sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The solver's line to its caller while a unit runs.
pub trait Pace {
    /// Called at least every millisecond or so. It may block, to let other work run.
    fn tick(&self) -> Result<(), Stopped>;

    /// The bytes that this unit may use, if that is less than the solver's own limit.
    fn memory(&self) -> usize {
        usize::MAX
    }
}

/// Never waits and never stops.
impl Pace for () {
    fn tick(&self) -> Result<(), Stopped> {
        Ok(())
    }
}

/// The unit's result is no longer wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was stopped")]
pub struct Stopped;

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("this CPU cannot run the {0} kernel; leave the choice open to get the best that it has")]
pub struct UnsupportedKernel(Kernel);

/// Runs units. Their values never depend on how it is set up.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    kernel: Kernel,
    /// Whether the user named the kernel, which then binds the second route too.
    is_kernel_named: bool,
    memory: usize,
    is_second_route: bool,
}

impl Solver {
    /// For all threads together, in bytes.
    pub const DEFAULT_MEMORY: usize = 2 << 30;
    /// The least memory for a unit, in bytes.
    pub const MIN_MEMORY: usize = 64 << 10;

    /// Uses `kernel`, or else the best, unless that fails its self-test: then the next best.
    pub fn new(kernel: Option<Kernel>, memory_per_unit: usize) -> Result<Self, UnsupportedKernel> {
        if let Some(kernel) = kernel.filter(|kernel| !kernel.is_supported()) {
            return Err(UnsupportedKernel(kernel));
        }
        let mut candidates = Kernel::ALL
            .into_iter()
            .skip_while(|&other| kernel.is_some_and(|wanted| wanted != other));
        let (is_kernel_named, memory) = (kernel.is_some(), memory_per_unit.max(Self::MIN_MEMORY));
        let kernel = candidates.find(|kernel| kernel.is_available()).unwrap_or(Kernel::Portable);
        Ok(Self { kernel, is_kernel_named, memory, is_second_route: false })
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// Reaches the same values by another route, on another kernel if the CPU has one and none was
    /// named. Colours swap the roles of their classes, halves join each shard's half-turned image, and
    /// a search branches on other lines of the transposed board.
    pub fn second_route(&self) -> Self {
        let other = Kernel::available().into_iter().find(|&other| other != self.kernel);
        Self {
            kernel: other.filter(|_| !self.is_kernel_named).unwrap_or(self.kernel),
            is_second_route: !self.is_second_route,
            ..*self
        }
    }

    fn within(&self, pace: &dyn Pace) -> Self {
        Self { memory: self.memory.min(pace.memory().max(Self::MIN_MEMORY)), ..*self }
    }
}
