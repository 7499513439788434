//! Counts the solutions with a queen on each square, for all squares at once.

use super::count::colours::{self, Tuning};
use super::plan::Plan;
use super::plan::term::{Choice, Method};
use super::plan::work::Tiling;
use super::runtime::pace::{Pace, Stopped};
use super::setup::Solver;
use crate::board::{Matrix, Square};

/// A count by colours, whose units each give a number for every square.
pub struct SquarePlan(Plan);

impl SquarePlan {
    /// About how many counts of the board it costs.
    pub const COUNTS: f64 = 8.0;

    /// Plans the heat map of `matrix`. It gives None unless a count by colours suits the board.
    pub fn new(matrix: &Matrix) -> Option<Self> {
        Self::by(Choice::Cheapest, matrix)
    }

    /// Like `new`, but `choice` can demand colours where another method would be cheaper.
    pub(super) fn by(choice: Choice, matrix: &Matrix) -> Option<Self> {
        Plan::by_colours(choice, matrix).filter(|plan| !plan.terms().is_empty()).map(Self)
    }

    pub fn plan(&self) -> &Plan {
        &self.0
    }

    fn tiling(&self) -> &dyn Tiling {
        match &self.0.terms()[0].method {
            Method::Colours(tiling) => &**tiling,
            _ => unreachable!("its one term is by colours"),
        }
    }

    /// The count of each square, row by row, from the sums of all units and the `total` of the
    /// board. It is None if no correct units have those sums.
    pub fn counts(&self, sums: &[u128], total: u128) -> Option<Vec<u128>> {
        let grid = self.tiling().grid();
        let n = grid.n();
        let symmetries = grid.matrix.symmetries();
        let count = |square: Square| {
            if grid.free_rows() >> square.row & 1 == 0 {
                // This row's queen is forced, so every solution has it.
                return Some(if grid.matrix.is_open(square) { total } else { 0 });
            }
            // A unit's solutions stand for their images too.
            let images = symmetries.iter().map(|symmetry| symmetry.square(n, square));
            let sum: u128 =
                images.map(|Square { row, column }| sums[(row * n + column) as usize]).sum();
            sum.is_multiple_of(symmetries.len() as u128).then_some(sum / symmetries.len() as u128)
        };
        (0..n * n).map(|at| count(Square::new(at / n, at % n))).collect()
    }
}

impl Solver {
    /// One unit's part of the sums, row by row.
    pub fn count_by_square(
        &self,
        plan: &SquarePlan,
        unit: u32,
        pace: &dyn Pace,
    ) -> Result<Vec<u128>, Stopped> {
        let tiling = plan.tiling();
        let grid = tiling.grid();
        let Some((_, unit)) = plan.0.unit(unit) else { return Ok(Vec::new()) };
        let tuning = Tuning::of(&self.within(pace), grid);
        colours::count_by_square(self.kernel, tuning, grid, &tiling.work(unit), pace)
    }
}
