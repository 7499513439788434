//! Answers any problem of one small size from a list of all its solutions.
//!
//! The solutions are numbered once, and each square keeps the set of those that have a queen on it.
//! A problem's solutions are then what a few of those sets leave:
//!
//! ```text
//! solution           0 1 2 3 4 5 6 7
//! on square (2, 5)   . x . . x . . .     blocked
//! on square (6, 1)   . . . . x . x .     blocked
//! fit the problem    x . x x . x . x     the count is 5
//! ```
//!
//! Nearly every solution has eight distinct images, and the index keeps only the least of them. An
//! image of a solution fits a problem just if the solution fits the opposite image of the problem,
//! so the index is asked for all eight images of the problem.

mod block;
mod classes;
mod filter;
mod table;

use self::filter::Filter;
use self::table::Table;
use super::count::square_counts::SquareCounts;
use super::kernel::Kernel;
use super::plan::version::PlanVersion;
use super::plan::{Plan, Tally};
use super::runtime::pace::{Pace, Stopped};
use super::setup::Solver;
use crate::board::{Matrix, Square, Symmetry};

/// Up to this size, the index answers any problem about as soon as a plan for it is made.
const ALWAYS_SUITED_N: usize = 14;
/// On a larger board, a plan is quicker if the rows have no more open squares than this on average.
const TIGHT_ROW: usize = 6;
/// The rough CPU time of a build: a part for any size, and a part for each solution.
const SECONDS_TO_BEGIN: f64 = 0.001;
const SECONDS_PER_SOLUTION: f64 = 25e-9;

/// All solutions of the empty board of one size.
pub struct Index {
    n: usize,
    kernel: Kernel,
    /// The least solution of each class that has eight.
    asymmetric: Table,
    /// Every solution that a half turn fixes. From n = 2 on, no other has a symmetry.
    fixed_by_half_turn: Table,
    /// Those of them that a quarter turn fixes too.
    fixed_by_quarter_turn: Table,
}

impl Solver {
    /// Builds the index of size `n`, which is at most `Index::MAX_N`. It gives None unless the
    /// index agrees with a plan's count of the empty board.
    pub fn index(&self, n: usize, pace: &dyn Pace) -> Result<Option<Index>, Stopped> {
        assert!(n <= Index::MAX_N, "a board of {n} rows has no index");
        // The plan goes first, so that it can use the memory which the index will take.
        let solver = Self { memory: self.memory.min(Index::most_bytes(n)), ..*self };
        let plan = Plan::new(&Matrix::full(n), Tally::All, PlanVersion::NEWEST);
        let Some(total) = solver.count(&plan, pace)? else { return Ok(None) };
        let index = Index::unchecked(self.kernel, n, pace)?;
        Ok(index.agrees_with(total, pace)?.then_some(index))
    }
}

impl Index {
    /// The largest size that has an index. The next would take half a gigabyte.
    pub const MAX_N: usize = 16;
    /// The name of this method in a provenance.
    pub const METHOD: &str = "index";

    /// Whether an index would answer the problem sooner than a plan.
    pub fn suits(matrix: &Matrix) -> bool {
        let n = matrix.n();
        let open_squares =
            || matrix.rows().iter().map(|row| row.count_ones() as usize).sum::<usize>();
        n <= ALWAYS_SUITED_N || (n <= Self::MAX_N && open_squares() > TIGHT_ROW * n)
    }

    /// The most memory that the index of size `n` takes, even while it is built.
    pub fn most_bytes(n: usize) -> usize {
        let classes = rough_solutions(n) as usize / Symmetry::ALL.len();
        Table::bytes_for(n, classes) + 2 * Table::bytes_for(n, classes.isqrt())
    }

    /// The CPU time of building the index of size `n`, to within a factor of three or so.
    pub fn rough_seconds(n: usize) -> f64 {
        SECONDS_TO_BEGIN + SECONDS_PER_SOLUTION * rough_solutions(n)
    }

    pub(super) fn unchecked(kernel: Kernel, n: usize, pace: &dyn Pace) -> Result<Self, Stopped> {
        let mut asymmetric = Table::builder(n);
        let mut fixed_by_half_turn = Table::builder(n);
        let mut fixed_by_quarter_turn = Table::builder(n);
        classes::for_each(kernel, n, pace, |class| {
            if class.len() == Symmetry::ALL.len() {
                return asymmetric.add(class[0]);
            }
            for &board in class {
                fixed_by_half_turn.add(board);
                if class.len() <= 2 {
                    fixed_by_quarter_turn.add(board);
                }
            }
        })?;
        Ok(Self {
            n,
            kernel,
            asymmetric: asymmetric.finish(),
            fixed_by_half_turn: fixed_by_half_turn.finish(),
            fixed_by_quarter_turn: fixed_by_quarter_turn.finish(),
        })
    }

    /// Whether it has `total` solutions, and so many queens in each row and in each column. The
    /// second test reads the sets of the squares, which a count of the empty board does not.
    pub(super) fn agrees_with(&self, total: u128, pace: &dyn Pace) -> Result<bool, Stopped> {
        let map = self.heat_map(&Matrix::full(self.n), pace)?;
        Ok(map.total == total && map.lines_sum_to_total())
    }

    /// The number of solutions of each of `problems`, which have the index's size. Some dozens at
    /// once take far less time each than one alone.
    pub fn count_each(&self, problems: &[&Matrix], pace: &dyn Pace) -> Result<Vec<u128>, Stopped> {
        let filters = Vec::from_iter(problems.iter().map(|matrix| self.filters(matrix)));
        let as_they_lie = Vec::from_iter(filters.iter().map(|filters| filters[0]));
        let of_images = self.asymmetric.count(self.kernel, filters.as_flattened(), pace)?;
        let symmetric = self.fixed_by_half_turn.count(self.kernel, &as_they_lie, pace)?;
        let asymmetric = of_images.chunks(Symmetry::ALL.len()).map(|it| it.iter().sum::<u64>());
        Ok(asymmetric.zip(symmetric).map(|(some, others)| (some + others).into()).collect())
    }

    /// The unique count of `matrix`, from the number of `all` its solutions.
    pub fn count_unique(
        &self,
        matrix: &Matrix,
        all: u128,
        pace: &dyn Pace,
    ) -> Result<u128, Stopped> {
        if self.n < 2 {
            return Ok(all);
        }
        // Burnside's lemma. No reflection fixes a solution, and both quarter turns fix the same.
        let symmetries = matrix.symmetries();
        let filter = [Filter::new(matrix.rows().iter().copied())];
        let mut fixed = all;
        if symmetries.contains(&Symmetry::HALF_TURN) {
            fixed += u128::from(self.fixed_by_half_turn.count(self.kernel, &filter, pace)?[0]);
        }
        if symmetries.contains(&Symmetry::QUARTER_TURN) {
            let by_each = self.fixed_by_quarter_turn.count(self.kernel, &filter, pace)?[0];
            fixed += 2 * u128::from(by_each);
        }
        Ok(fixed / symmetries.len() as u128)
    }

    /// How many solutions of `matrix` there are, in all and with a queen on each square.
    pub fn heat_map(&self, matrix: &Matrix, pace: &dyn Pace) -> Result<SquareCounts, Stopped> {
        let n = self.n as u32;
        let filters = self.filters(matrix);
        let as_it_lies = &filters[..1];
        let of_images = self.asymmetric.count_by_square(self.kernel, &filters, pace)?;
        let symmetric = self.fixed_by_half_turn.count_by_square(self.kernel, as_it_lies, pace)?;
        let at = |Square { row, column }| (row * n + column) as usize;
        let mut map = SquareCounts::new(self.n);
        map.total = self.count_each(&[matrix], pace)?[0];
        for square in matrix.squares() {
            map.add(square, symmetric[0][at(square)].into());
            for (symmetry, counts) in Symmetry::ALL.iter().zip(&of_images) {
                map.add(square, counts[at(symmetry.square(n, square))].into());
            }
        }
        Ok(map)
    }

    /// The filter of the image of `matrix` under each of `Symmetry::ALL`, so its own is the first.
    fn filters(&self, matrix: &Matrix) -> [Filter; 8] {
        assert_eq!(matrix.n(), self.n, "an index answers for one size");
        let images = matrix.images();
        Symmetry::ALL.map(|symmetry| Filter::new(images.rows(symmetry)))
    }

    /// The memory that it holds.
    #[cfg(test)]
    pub(super) fn bytes(&self) -> usize {
        let tables = [&self.asymmetric, &self.fixed_by_half_turn, &self.fixed_by_quarter_turn];
        tables.iter().map(|table| table.bytes()).sum()
    }
}

/// About how many solutions the empty board has: n! / 2.4ⁿ. From n = 14 that is a little too many.
fn rough_solutions(n: usize) -> f64 {
    (1..=n).map(|row| row as f64 / 2.4).product()
}
