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

/// About how many counts of a board it takes to count each of its squares by itself.
const COUNTS_BY_SINGLE_SQUARES: f64 = 40.0;
/// A search of so few seconds is not worth the estimate of a join.
const BRIEF_SEARCH: f64 = 200e-6;
/// No pass by colours beats another that takes so few seconds.
const QUICKER_THAN_COLOURS: f64 = 0.1;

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
        self.term().map_or(0.0, seconds_of_pass)
    }

    /// Whether the pass is quicker than single counts of this `share` of the squares.
    pub fn beats_counting(&self, share: f64) -> bool {
        self.term().is_none_or(|term| counts_per_pass(term) < share * COUNTS_BY_SINGLE_SQUARES)
    }

    /// Whether the pass tallies the solutions apart from their squares, so that the one checks the
    /// other. A pass by colours has no total but the sum of a row.
    pub fn has_own_total(&self) -> bool {
        self.term().is_none_or(|term| term.choice() != Choice::Colours)
    }

    fn term(&self) -> Option<&Term> {
        self.plan.terms().first()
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

/// About how many times as long as its count a pass over `term` takes.
fn counts_per_pass(term: &Term) -> f64 {
    match &term.method {
        Method::Colours(_) => 6.0,
        // The longer a shard takes, the more of a pass goes into visiting its solutions.
        Method::Halves(halves) => {
            let seconds_per_shard = term.rough_seconds / halves.shards.count().max(1) as f64;
            (seconds_per_shard / 6e-6).sqrt().max(1.0)
        }
        Method::Search(_) => 1.0,
    }
}

fn seconds_of_pass(term: &Term) -> f64 {
    counts_per_pass(term) * term.rough_seconds
}

/// The plan of the cheapest pass over a settled board, or of that by the method of `choice`.
fn cheapest_pass(choice: Choice, settled: &Matrix) -> Plan {
    let residue = Residue::of(settled);
    let search = Search::new(&residue);
    let search_seconds = cost::of_search(&search, &residue);
    let is_cheapest = choice == Choice::Cheapest;

    let mut join = None;
    if choice == Choice::Halves || (is_cheapest && search_seconds > BRIEF_SEARCH) {
        join = join_term(settled, &residue)
            .filter(|term| !is_cheapest || seconds_of_pass(term) < search_seconds);
    }
    let least = join.as_ref().map_or(search_seconds, seconds_of_pass);
    if (choice == Choice::Colours || (is_cheapest && least > QUICKER_THAN_COLOURS))
        && let Some(plan) = Plan::by_colours(Choice::Colours, settled)
        && (!is_cheapest || plan.terms().iter().all(|term| seconds_of_pass(term) < least))
    {
        return plan;
    }
    let term = join.unwrap_or_else(|| {
        let target = cost::subtrees_for(search_seconds);
        let subtrees = Subtrees::new(settled.clone(), residue, search, target, search_seconds);
        let method = Method::Search(Box::new(subtrees));
        Term { weight: 1, rough_seconds: search_seconds, method }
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
