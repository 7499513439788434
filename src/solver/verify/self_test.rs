//! Decides which kernels to trust: those that the machine has, and that agree with the portable
//! one.

use std::sync::OnceLock;

use crate::board::{Matrix, Square};
use crate::solver::count::colours::{self, Tuning};
use crate::solver::kernel::Kernel;
use crate::solver::plan::Plan;
use crate::solver::plan::term::Choice;
use crate::solver::plan::v2::Tiles;
use crate::solver::plan::work::{Grid, ODD, Tiling};
use crate::solver::runtime::clock::Clock;
use crate::solver::setup::Solver;
use crate::solver::stream::list_by_rows;

/// Why a kernel that was named cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnusableKernel {
    #[error(
        "this CPU cannot run the {0} kernel; leave the choice open to get the best that it has"
    )]
    Unsupported(Kernel),
    #[error(
        "the {0} kernel failed its self-test; leave the choice open to get the best that passes"
    )]
    Faulty(Kernel),
}

impl Solver {
    /// A solver that uses `kernel`, or else the best that passes its self-test.
    pub fn new(kernel: Option<Kernel>, memory_per_unit: usize) -> Result<Self, UnusableKernel> {
        if let Some(kernel) = kernel.filter(|kernel| !kernel.is_supported()) {
            return Err(UnusableKernel::Unsupported(kernel));
        }
        let kernel = choose(kernel, Kernel::is_available)?;
        let memory = memory_per_unit.max(Self::MIN_MEMORY);
        Ok(Self { kernel, memory, is_second_route: false })
    }
}

/// The kernel that was `named`, or else the best that `works`.
fn choose(named: Option<Kernel>, works: fn(Kernel) -> bool) -> Result<Kernel, UnusableKernel> {
    match named {
        Some(kernel) if works(kernel) => Ok(kernel),
        Some(kernel) => Err(UnusableKernel::Faulty(kernel)),
        None => Ok(Kernel::ALL.into_iter().find(|&it| works(it)).unwrap_or(Kernel::Portable)),
    }
}

impl Kernel {
    /// The kernels that work here, best first. The portable one always does.
    #[cfg(test)]
    pub fn available() -> Vec<Self> {
        Self::ALL.into_iter().filter(|kernel| kernel.is_available()).collect()
    }

    /// Whether this CPU has the kernel, and it passes its self-test. That runs once in a process.
    pub(super) fn is_available(self) -> bool {
        static PASSED: [OnceLock<bool>; 3] = [const { OnceLock::new() }; 3];
        *PASSED[self as usize].get_or_init(|| self.is_supported() && passes(self, answers))
    }
}

/// Whether `kernel` gives the same `answers` as the portable one. It warns if not.
fn passes<T: PartialEq>(kernel: Kernel, answers: impl Fn(Kernel) -> T) -> bool {
    let agrees = kernel == Kernel::Portable || answers(kernel) == answers(Kernel::Portable);
    if !agrees {
        tracing::warn!(%kernel, "this kernel failed its self-test, and will not be used");
    }
    agrees
}

/// A few milliseconds of work that uses every part of a kernel: one shard that is long enough to be
/// cut at both widths, a search, a listing, and a little of a count by colours.
fn answers(kernel: Kernel) -> impl PartialEq {
    let solver = Solver { kernel, memory: usize::MAX, is_second_route: false };
    // The top half has the even columns, and the bottom half the odd ones.
    let mut shard = Matrix::full(18);
    (0..18).for_each(|row| shard.restrict(row, 0x1_5555 << (row / 9)));
    let searched = Matrix::full(9).with_queen(Square::new(2, 3));
    let by_halves = solver.count(&Plan::for_drawing(Choice::Halves, &shard), &());
    let by_search = solver.count(&Plan::for_drawing(Choice::Cheapest, &searched), &());
    let listing = list_by_rows(kernel, &Matrix::full(9), &());
    (by_halves, by_search, listing, by_colours(kernel))
}

/// A fraction of a millisecond of work that uses every part of a kernel's masks.
fn by_colours(kernel: Kernel) -> Option<Vec<u128>> {
    // A board with one row set: each row has open squares in even columns, or in odd ones.
    let mut matrix = Matrix::full(17);
    (0..17).for_each(|row| matrix.restrict(row, 0x1_5555 << (0b0_0101_1011_0010_0110 >> row & 1)));
    let tiles = Tiles::new(Grid::new(matrix));
    let mut work = tiles.work(0);
    work.cells[ODD].truncate(12);
    // Repeating the light colour makes the weights large enough to need two bytes.
    for segment in &mut work.segments {
        segment.lights = segment.lights.repeat(32);
    }
    let tuning = Tuning { ending_rows: Some(3), ..Tuning::USUAL };
    colours::count(kernel, tuning, tiles.grid(), &work, &(), &Clock::default()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_that_disagrees_with_the_portable_one_fails() {
        assert!(!passes(Kernel::Avx2, |kernel| kernel == Kernel::Portable));
    }

    #[test]
    fn a_kernel_that_fails_is_passed_over_unless_it_was_named() {
        let works = |kernel| kernel == Kernel::Portable;
        assert_eq!(choose(None, works), Ok(Kernel::Portable));
        assert_eq!(choose(Some(Kernel::Avx2), works), Err(UnusableKernel::Faulty(Kernel::Avx2)));
    }

    #[test]
    fn every_kernel_that_the_cpu_has_passes() {
        let supported: Vec<_> =
            Kernel::ALL.into_iter().filter(|kernel| kernel.is_supported()).collect();
        assert_eq!(Kernel::available(), supported);
    }
}
