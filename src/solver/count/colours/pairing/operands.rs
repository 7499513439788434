//! What a pairing takes, what it works with, and where it puts its counts.

use super::layers::Lanes;
use crate::solver::count::colours::classes::{List, Program};
use crate::solver::count::colours::tables::{Counts, SquareCounts, Weights};
use crate::solver::kernel::Slots;
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::Ticker;

/// The kernel that pairs a colour's classes, and where it reports its work and its time.
#[derive(Clone, Copy)]
pub struct Pairing<'a, M> {
    pub kernel: M,
    pub ticker: &'a Ticker<'a>,
    pub clock: &'a Clock,
}

/// A list, and the programs to pair it with.
pub struct Operands<'a, L = List> {
    pub list: &'a L,
    /// There is at least one, and all have the same prefixes.
    pub partners: &'a [Partner<'a>],
}

/// A program that is paired with a list.
pub struct Partner<'a> {
    pub program: &'a Program,
    /// A diagonal's bit in the list is its bit in the program plus this, modulo 64.
    pub shift: u32,
    /// The number of the output that takes its pairs.
    pub output: usize,
}

/// Where a pairing puts the pairs that fit.
pub enum Output<'a> {
    /// Each pair adds 1 to the counter of its two cells, which may fill up.
    Counts(&'a mut Counts),
    /// Each pair adds 1 to a counter, and the counters are spilled before they can reach `limit`.
    Wide {
        table: &'a mut Counts,
        /// No counter is above this.
        most: usize,
        limit: u16,
    },
    /// Each pair adds the weight of its two cells to `total`.
    Weighted { weights: &'a Weights, total: &'a mut u128 },
    /// Each pair adds the weight of its two cells to the squares of its programmed queens.
    BySquare { weights: &'a Weights, squares: SquareCounts<'a> },
}

impl Output<'_> {
    pub fn is_weighted(&self) -> bool {
        matches!(self, Self::Weighted { .. } | Self::BySquare { .. })
    }
}

/// The memory that pairings work in, which is kept from one to the next.
#[derive(Default)]
pub struct Room<O> {
    /// What is left of the list after each queen of the prefix.
    pub sieved: Vec<List>,
    pub lanes: Lanes,
    pub slots: Vec<Slots>,
    /// The memory for a kernel's own form of lists.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only AVX-512 has one"))]
    pub own: O,
}
