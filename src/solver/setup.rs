//! How units are run: on which kernel, in how much memory, and by which route.

use super::kernel::Kernel;
use super::pace::Pace;

/// Runs units. Their values never depend on how it is set up.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    pub(super) kernel: Kernel,
    /// Whether the user named the kernel, which then binds the second route too.
    pub(super) is_kernel_named: bool,
    pub(super) memory: usize,
    pub(super) is_second_route: bool,
}

impl Solver {
    /// For all threads together, in bytes.
    pub const DEFAULT_MEMORY: usize = 2 << 30;
    /// The least memory for a unit, in bytes.
    pub const MIN_MEMORY: usize = 64 << 10;

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    pub(super) fn within(&self, pace: &dyn Pace) -> Self {
        Self { memory: self.memory.min(pace.memory().max(Self::MIN_MEMORY)), ..*self }
    }
}
