//! Finds one solution of a board of any size, or shows that there is none.
//!
//! The quick ways are numbered units: tries of local search, and, where at most 64 rows are free, a
//! spell of clause learning and then the subtrees of the bit-parallel search. The answer is that of the
//! lowest unit that has one, so it depends on the seed alone. If a larger board is still open after its
//! units, clause learning concludes.

mod explain;
mod learning;
mod open_lines;
mod repair;

use self::learning::Learning;
use self::open_lines::OpenLines;
use self::repair::Repair;
use super::count::search::{Path, Search};
use super::matching::{self, Graph};
use super::plan::descents::search_nodes;
use super::residue::Residue;
use super::runtime::pace::{Pace, Stopped, Ticker, within_ticks};
use super::runtime::random::Random;
use super::setup::Solver;
use crate::board::{Problem, Square};

/// The most tries of local search.
const TRIES: u32 = 4;
/// A bit-parallel search that is shorter than this, in seconds, needs no other unit first.
const BRIEF_SEARCH: f64 = 0.01;
/// The fraction of that search's time that clause learning may take first.
const SHARE_OF_LEARNING: f64 = 0.01;

/// What came of looking for one solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The column of each row's queen, from the top row down.
    Found(Vec<u32>),
    /// There is no solution.
    Impossible,
    /// No solution was found, though there may be one.
    Unknown,
}

pub struct Finder {
    problem: Problem,
    seed: u64,
    /// None if there is plainly no solution.
    lines: Option<OpenLines>,
    tries: u32,
    swaps_per_try: usize,
    /// For the unit of clause learning. 0 if there is none.
    learning_ticks: u64,
    subtrees: Option<Subtrees>,
}

struct Subtrees {
    residue: Residue,
    search: Search,
    paths: Vec<Path>,
}

impl Finder {
    /// How long clause learning goes on, unless it is told otherwise: about ten seconds.
    pub const DEFAULT_TICKS: u64 = 10 * Ticker::TICKS_PER_SECOND;

    pub fn new(problem: Problem, seed: u64) -> Self {
        let lines = OpenLines::new(&problem).filter(|lines| !lines.has_closed_line(&problem));
        let (tries, swaps_per_try, learning_ticks, subtrees) = Default::default();
        let mut finder =
            Self { problem, seed, lines, tries, swaps_per_try, learning_ticks, subtrees };
        let Some(lines) = &finder.lines else { return finder };
        let rows = lines.rows.len();
        let most_swaps = 20_000 + 4 * lines.rows.len();
        let Some(residue) = lines.residue(&finder.problem) else {
            // The tries may take about as long as one descent of clause learning would.
            let swaps = 256 + rows.saturating_mul(rows) / 128;
            finder.swaps_per_try = swaps.min(most_swaps);
            finder.tries = (swaps / most_swaps).clamp(1, TRIES as usize) as u32;
            return finder;
        };
        let Some(residue) = matching::narrowed_residue(finder.problem.n(), residue) else {
            return Self { lines: None, ..finder };
        };
        let mut search = Search::new(&residue);
        search.shuffle(&mut Random::new(seed, TRIES.into()));
        // A seed's board rests on these constants.
        let seconds = search_nodes(&search, &residue) * (12.0 + residue.size() as f64) * 1e-9;
        if seconds > BRIEF_SEARCH {
            // The try may take about a hundredth of the search's time, and little if much is blocked.
            let is_loose = 2 * residue.open.squares().count() > rows * rows;
            let most_swaps = if is_loose { 2000 } else { 100 };
            (finder.tries, finder.swaps_per_try) = (1, most_swaps.min((seconds * 500.0) as usize));
            let ticks = seconds * SHARE_OF_LEARNING * Ticker::TICKS_PER_SECOND as f64;
            finder.learning_ticks = (ticks as u64).min(Self::DEFAULT_TICKS);
        }
        let paths = search.subtrees((seconds * 1e3).min(1024.0) as usize);
        Self { subtrees: Some(Subtrees { residue, search, paths }), ..finder }
    }

    /// About the most bytes that a finder of size `n` takes, with one unit running.
    pub fn memory(n: u32) -> usize {
        40 * n as usize
    }

    /// About the most further bytes that `conclude` could take on any board of size `n`.
    pub fn most_memory_to_conclude(n: u32) -> usize {
        Learning::memory((n as usize).saturating_pow(2))
    }

    pub fn units(&self) -> u32 {
        let subtrees = self.subtrees.as_ref().map_or(0, |it| 1 + it.paths.len() as u32);
        self.tries + subtrees
    }

    /// Whether there is no solution if no unit finds one.
    pub fn is_complete(&self) -> bool {
        self.lines.is_none() || self.subtrees.is_some()
    }

    /// The further bytes that `conclude` takes. None if that is more than `limit`.
    pub fn memory_to_conclude(
        &self,
        limit: usize,
        pace: &dyn Pace,
    ) -> Result<Option<usize>, Stopped> {
        let Some(lines) = self.lines.as_ref().filter(|_| !self.is_complete()) else {
            return Ok(Some(0));
        };
        let count = lines.count_open_squares(
            &self.problem,
            Learning::capacity(limit),
            &Ticker::new(pace),
        )?;
        Ok(count.map(Learning::memory))
    }

    /// The outcome, where no unit had one. It is unknown if it needs more `bytes` or `ticks` than these.
    pub fn conclude(&self, bytes: usize, ticks: u64, pace: &dyn Pace) -> Result<Outcome, Stopped> {
        let Some(lines) = self.lines.as_ref().filter(|_| !self.is_complete()) else {
            return Ok(Outcome::Impossible);
        };
        match lines.graph(&self.problem, Learning::capacity(bytes), &Ticker::new(pace))? {
            Some(graph) => self.learn(&graph, ticks, pace),
            None => Ok(Outcome::Unknown),
        }
    }

    fn learn(&self, graph: &Graph, ticks: u64, pace: &dyn Pace) -> Result<Outcome, Stopped> {
        let random = Random::new(self.seed, u64::from(TRIES) + 1);
        Ok(
            match within_ticks(ticks, pace, |pace| {
                Learning::run(graph, random, &Ticker::new(pace))
            })? {
                Some(Some(queens)) => self.found(queens.into_iter()),
                Some(None) => Outcome::Impossible,
                None => Outcome::Unknown,
            },
        )
    }

    /// The board with the placed queens and `others`.
    fn found(&self, others: impl Iterator<Item = Square>) -> Outcome {
        let mut board = vec![0; self.problem.n() as usize];
        let placed = self.problem.constraints().queens.iter().copied();
        placed.chain(others).for_each(|queen| board[queen.row as usize] = queen.column);
        Outcome::Found(board)
    }
}

impl Solver {
    /// What one unit shows. It is unknown if the unit settles nothing by itself.
    pub fn find(&self, finder: &Finder, unit: u32, pace: &dyn Pace) -> Result<Outcome, Stopped> {
        pace.tick()?;
        let Some(lines) = &finder.lines else { return Ok(Outcome::Impossible) };
        let (Some(later), Some(subtrees)) = (unit.checked_sub(finder.tries), &finder.subtrees)
        else {
            let random = Random::new(finder.seed, unit.into());
            let columns = Repair::run(&finder.problem, lines, finder.swaps_per_try, random, pace)?;
            let queen = |(&row, column)| Square::new(row, column);
            return Ok(columns.map_or(Outcome::Unknown, |it| {
                finder.found(lines.rows.iter().zip(it).map(queen))
            }));
        };
        let Subtrees { residue, search, paths } = subtrees;
        match later.checked_sub(1) {
            None if finder.learning_ticks == 0 => Ok(Outcome::Unknown),
            None => {
                finder.learn(&Graph::of(finder.problem.n(), residue), finder.learning_ticks, pace)
            }
            Some(subtree) => {
                let queens = search.nth(self.kernel, &paths[subtree as usize], 0, pace)?;
                let locate = |queen| residue.locate(queen);
                Ok(queens.map_or(Outcome::Unknown, |it| finder.found(it.into_iter().map(locate))))
            }
        }
    }

    /// The whole search, on this thread and for as long as `pace` allows.
    pub fn decide(
        &self,
        finder: &Finder,
        bytes: usize,
        pace: &dyn Pace,
    ) -> Result<Outcome, Stopped> {
        let mut outcomes = (0..finder.units()).map(|unit| self.find(finder, unit, pace));
        let decided = outcomes.find(|outcome| outcome != &Ok(Outcome::Unknown));
        decided.unwrap_or_else(|| finder.conclude(bytes, u64::MAX, pace))
    }
}
