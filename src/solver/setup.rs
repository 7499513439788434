//! How units are run: on which kernel, in how much memory, and by which route.

use super::kernel::cuda::GpuUse;
use super::kernel::{CpuKernel, Kernel};
use super::runtime::pace::Pace;

/// Runs units. Their values never depend on how it is set up.
///
/// Its constructors are in `verify::self_test`, since they test the kernel first.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    pub(super) kernel: CpuKernel,
    /// When counts by colours go to a GPU.
    pub(super) gpu_use: GpuUse,
    /// The bytes that one unit may use.
    pub(super) memory: usize,
    pub(super) is_second_route: bool,
}

impl Solver {
    /// The default memory for all threads together, in bytes.
    pub const DEFAULT_MEMORY: usize = 2 << 30;
    /// The least memory for a unit, in bytes.
    pub const MIN_MEMORY: usize = 64 << 10;

    /// The kernel of all work but counts by colours.
    pub fn cpu_kernel(&self) -> CpuKernel {
        self.kernel
    }

    /// The kernel to name for this solver: the GPU's if all counts by colours go there, and
    /// otherwise the CPU's.
    pub fn kernel(&self) -> Kernel {
        match self.gpu_use {
            GpuUse::Always(_) => Kernel::Cuda,
            _ => Kernel::Cpu(self.kernel),
        }
    }

    /// A solver that counts by colours on `kernel` alone. That must be this solver's kernel, or one
    /// that has counted for it.
    pub fn only_on(&self, kernel: Kernel) -> Self {
        let gpu_use = match kernel {
            Kernel::Cuda => GpuUse::always_if_running(),
            Kernel::Cpu(_) => GpuUse::Never,
        };
        Self { gpu_use, ..*self }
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
