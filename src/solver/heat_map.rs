//! Counts the solutions with a queen on each square, for all squares in one pass.
//!
//! Each method has such a pass. Nothing stored rests on its units, so their numbering may change.

use super::count::colours::{self, Tuning};
use super::count::square_counts::SquareCounts;
use super::count::{halves, search};
use super::plan::Plan;
use super::plan::term::{Choice, Method, Term};
use super::plan::v1::cost;
use super::plan::work::halves::{Halves, MAX_SIDE};
use super::plan::work::search::{Search, Subtrees};
use super::residue::{Residue, settle};
use super::runtime::pace::{Pace, Stopped};
use super::setup::Solver;
use crate::board::{Matrix, Square};

/// About how many counts by its own method a pass takes.
const COUNTS_BY_COLOURS: f64 = 8.0;
const COUNTS_BY_HALVES: f64 = 2.0;
const COUNTS_BY_SEARCH: f64 = 1.0;
/// About how many counts of a board it takes to count each of its squares by itself.
const COUNTS_BY_SINGLE_SQUARES: f64 = 40.0;
/// A search of so few seconds is not worth the estimate of a join.
const BRIEF_SEARCH: f64 = 200e-6;

/// A pass over a board, as units that each give a number for every square.
pub struct SquarePlan {
    /// The board as it lies, with its forced queens placed.
    settled: Matrix,
    /// It has one term, or none if the board is seen at once to have no solution.
    plan: Plan,
}

impl SquarePlan {
    /// Plans the heat map of `matrix`, by the method whose pass is cheapest.
    pub fn new(matrix: &Matrix) -> Self {
        Self::by(Choice::Cheapest, matrix)
    }

    /// Plans it by the method of `choice`, where the board allows that.
    pub(super) fn by(choice: Choice, matrix: &Matrix) -> Self {
        let Some(settled) = settle(matrix) else {
            return Self { settled: matrix.clone(), plan: Plan::of_term(matrix, None) };
        };
        let plan = cheapest_pass(choice, &settled);
        Self { settled, plan }
    }

    /// The count whose units the pass goes through.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The CPU time of the pass, to within a factor of ten or so.
    pub fn rough_seconds(&self) -> f64 {
        self.cost_in_counts() * self.plan.rough_seconds()
    }

    /// Whether the pass is quicker than single counts of this `share` of the squares.
    pub fn beats_counting(&self, share: f64) -> bool {
        self.cost_in_counts() < share * COUNTS_BY_SINGLE_SQUARES
    }

    /// Whether the pass tallies the solutions apart from their squares, so that the one checks the
    /// other. A pass by colours has no total but the sum of a row.
    pub fn has_own_total(&self) -> bool {
        self.choice() != Choice::Colours
    }

    fn choice(&self) -> Choice {
        self.plan.terms().first().map_or(Choice::Search, Term::choice)
    }

    fn cost_in_counts(&self) -> f64 {
        match self.choice() {
            Choice::Colours => COUNTS_BY_COLOURS,
            Choice::Halves => COUNTS_BY_HALVES,
            _ => COUNTS_BY_SEARCH,
        }
    }

    /// The heat map, from the `sum` of all units. It is None if no correct units have that sum.
    pub fn heat_map(&self, sum: &SquareCounts) -> Option<SquareCounts> {
        let n = self.settled.n();
        let symmetries = self.settled.symmetries();
        let mut map = SquareCounts::new(n);
        map.total = sum.total;
        for square in self.settled.squares() {
            if self.settled.rows()[square.row as usize].is_power_of_two() {
                // This row's queen is forced, so every solution has it.
                map.add(square, sum.total);
                continue;
            }
            // A unit's solutions stand for their images too.
            let images = symmetries.iter().map(|symmetry| symmetry.square(n as u32, square));
            let count: u128 = images.map(|image| sum.get(image)).sum();
            if !count.is_multiple_of(symmetries.len() as u128) {
                return None;
            }
            map.add(square, count / symmetries.len() as u128);
        }
        map.lines_sum_to_total().then_some(map)
    }
}

/// The plan of the cheapest pass over a settled board, or of that by the method of `choice`.
fn cheapest_pass(choice: Choice, settled: &Matrix) -> Plan {
    let residue = Residue::of(settled);
    let search = Search::new(&residue);
    let search_seconds = cost::of_search(&search, &residue);
    let mut least = COUNTS_BY_SEARCH * search_seconds;

    let mut join = None;
    if choice == Choice::Halves || (choice == Choice::Cheapest && least > BRIEF_SEARCH) {
        join = join_term(settled, &residue).filter(|term| {
            choice == Choice::Halves || COUNTS_BY_HALVES * term.rough_seconds < least
        });
    }
    if let Some(term) = &join {
        least = COUNTS_BY_HALVES * term.rough_seconds;
    }
    if let Some(plan) = Plan::by_colours(choice, settled)
        && (choice == Choice::Colours || COUNTS_BY_COLOURS * plan.rough_seconds() < least)
    {
        return plan;
    }
    let term = join.unwrap_or_else(|| {
        let target = cost::subtrees_for(search_seconds);
        let subtrees = Subtrees::new(settled.clone(), residue, search, target, search_seconds);
        Term {
            weight: 1,
            rough_seconds: search_seconds,
            method: Method::Search(Box::new(subtrees)),
        }
    });
    Plan::of_term(settled, Some(term))
}

/// The count of a settled board as one join that spends no transposition. Returns None if the join
/// cannot take the board.
fn join_term(settled: &Matrix, residue: &Residue) -> Option<Term> {
    if !(2..=2 * MAX_SIDE).contains(&residue.size()) {
        return None;
    }
    let mut symmetries = settled.symmetries();
    symmetries.retain(|symmetry| !symmetry.transpose);
    let halves = Halves::new(settled.clone(), &symmetries)?;
    let rough_seconds = cost::of_join(residue) / halves.shards.symmetries().len() as f64;
    Some(Term { weight: 1, rough_seconds, method: Method::Halves(Box::new(halves)) })
}

impl Solver {
    /// One unit's part of the sum that `SquarePlan::heat_map` takes. It leaves out forced queens,
    /// and the board's symmetries have not yet been applied to it.
    pub fn count_by_square(
        &self,
        plan: &SquarePlan,
        unit: u32,
        pace: &dyn Pace,
    ) -> Result<SquareCounts, Stopped> {
        let n = plan.settled.n();
        let solver = &self.within(pace);
        let Some((term, unit)) = plan.plan.unit(unit) else { return Ok(SquareCounts::new(n)) };
        match &term.method {
            Method::Colours(tiling) => {
                let grid = tiling.grid();
                let tuning = Tuning::of(solver, grid);
                let work = tiling.work(unit);
                let mut counts = SquareCounts::new(n);
                counts.by_square =
                    colours::count_by_square(solver.kernel, tuning, grid, &work, pace)?;
                let row = grid.free_rows().trailing_zeros();
                counts.total = (0..n as u32).map(|at| counts.get(Square::new(row, at))).sum();
                Ok(counts)
            }
            Method::Halves(halves) => {
                halves::count_by_square(solver, halves, n, &halves.shards.in_tile(unit), pace)
            }
            Method::Search(subtrees) => search::count_by_square(solver, subtrees, unit, pace),
        }
    }
}
