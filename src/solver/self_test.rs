//! Decides which kernels to trust: those that the CPU has, and that agree with the portable one.

use std::sync::OnceLock;

use super::kernel::Kernel;
use super::plan::Plan;
use super::stream::list_by_rows;
use super::term::Choice;
use super::{Solver, colours};
use crate::board::{Matrix, Square};

impl Kernel {
    /// The kernels that work here, best first. The portable one always does.
    pub fn available() -> Vec<Self> {
        Self::ALL.into_iter().filter(|kernel| kernel.is_available()).collect()
    }

    /// Tests a vector kernel the first time that it is asked for.
    pub(super) fn is_available(self) -> bool {
        static PASSED: [OnceLock<bool>; 3] = [const { OnceLock::new() }; 3];
        *PASSED[self as usize].get_or_init(|| self.is_supported() && passes(self, answers))
    }
}

fn passes<T: PartialEq>(kernel: Kernel, answers: impl Fn(Kernel) -> T) -> bool {
    let agrees = kernel == Kernel::Portable || answers(kernel) == answers(Kernel::Portable);
    if !agrees {
        tracing::warn!(%kernel, "this kernel failed its self-test, so the next best takes its place");
    }
    agrees
}

/// A few milliseconds of work that uses every part of a kernel: one shard that is long enough to be
/// cut at both widths, a search, a listing, and a little of a count by colours.
fn answers(kernel: Kernel) -> impl PartialEq {
    let solver =
        Solver { kernel, is_kernel_named: true, memory: usize::MAX, is_second_route: false };
    let mut shard = Matrix::full(18);
    (0..18).for_each(|row| shard.restrict(row, 0x1_5555 << (row / 9)));
    let searched = Matrix::full(9).with_queen(Square::new(2, 3));
    let counts = [(Choice::Join, shard), (Choice::Cheapest, searched)]
        .map(|(choice, matrix)| solver.count(&Plan::for_drawing(choice, &matrix), &()));
    (counts, list_by_rows(kernel, &Matrix::full(9), &()), colours::self_test(kernel))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_that_disagrees_with_the_portable_one_fails() {
        assert!(!passes(Kernel::Avx2, |kernel| kernel == Kernel::Portable));
    }

    #[test]
    fn every_kernel_that_the_cpu_has_passes() {
        let supported: Vec<_> =
            Kernel::ALL.into_iter().filter(|kernel| kernel.is_supported()).collect();
        assert_eq!(Kernel::available(), supported);
    }
}
