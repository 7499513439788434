//! How units are run: on which kernel, in how much memory, and by which route.

use super::kernel::Kernel;
use super::runtime::pace::Pace;

/// Runs units. Their values never depend on how it is set up.
///
/// Its constructor is in `verify::self_test`, since it tests the kernel first.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    pub(super) kernel: Kernel,
    /// The bytes that one unit may use.
    pub(super) memory: usize,
    pub(super) is_second_route: bool,
}

impl Solver {
    /// The default memory for all threads together, in bytes.
    pub const DEFAULT_MEMORY: usize = 2 << 30;
    /// The least memory for a unit, in bytes.
    pub const MIN_MEMORY: usize = 64 << 10;

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// A solver that reaches the same values by another route, at about the same speed. Colours
    /// swap the roles of their classes, halves join each shard's half-turned image, and a search
    /// branches on other lines of the transposed board.
    pub fn second_route(&self) -> Self {
        Self { is_second_route: !self.is_second_route, ..*self }
    }

    /// This solver, with no more memory than `pace` grants.
    pub(super) fn within(&self, pace: &dyn Pace) -> Self {
        Self { memory: self.memory.min(pace.memory().max(Self::MIN_MEMORY)), ..*self }
    }
}
