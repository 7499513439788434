//! The units of a search for one solution: which there are for a problem, and how each is run.

use super::learning::Learning;
use super::open_lines::OpenLines;
use super::repair::Repair;
use crate::board::{Problem, Square};
use crate::solver::count::search::{Path, Search};
use crate::solver::matching::{self, Graph};
use crate::solver::plan::descents::search_nodes;
use crate::solver::residue::Residue;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker, within_ticks};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;

/// The most tries of local search. Each draws from the seed's stream of its own number.
const TRIES: u32 = 4;
/// The seed's stream that orders the squares of the bit-parallel search.
const SEARCH_STREAM: u64 = TRIES as u64;
/// The seed's stream for clause learning.
const LEARNING_STREAM: u64 = TRIES as u64 + 1;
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

/// The plan of a search for one solution. Its units are `tries` tries of local search and then, if
/// it has `subtrees`, one unit of clause learning and one for each subtree.
pub struct Finder {
    problem: Problem,
    seed: u64,
    /// What the placed queens leave, or None if there is plainly no solution.
    lines: Option<OpenLines>,
    tries: u32,
    swaps_per_try: usize,
    /// How long the unit of clause learning may take. With 0, that unit does nothing.
    learning_ticks: u64,
    /// The bit-parallel search, where at most 64 rows are free.
    subtrees: Option<Subtrees>,
}

/// A complete search of the free rows, cut into subtrees.
struct Subtrees {
    residue: Residue,
    search: Search,
    /// The queens that lead to each subtree.
    paths: Vec<Path>,
}

impl Finder {
    /// How long clause learning goes on, unless it is told otherwise: about ten seconds.
    pub const DEFAULT_TICKS: u64 = 10 * Ticker::TICKS_PER_SECOND;

    /// Plans the search. A seed's board rests on the constants in this plan.
    pub fn new(problem: Problem, seed: u64) -> Self {
        let lines =
            OpenLines::new(&problem).filter(|lines| lines.closed_lines(&problem).is_empty());
        let mut finder = Self {
            problem,
            seed,
            lines,
            tries: 0,
            swaps_per_try: 0,
            learning_ticks: 0,
            subtrees: None,
        };
        let Some(lines) = &finder.lines else { return finder };
        let Some(residue) = lines.residue(&finder.problem) else {
            let free_rows = lines.rows.len();
            finder.plan_local_search(free_rows);
            return finder;
        };
        match matching::narrowed_residue(finder.problem.n(), residue) {
            Some(residue) => finder.plan_complete_search(residue),
            None => finder.lines = None,
        }
        finder
    }

    /// Plans for a board with too many free rows for the bit-parallel search.
    fn plan_local_search(&mut self, free_rows: usize) {
        let most_swaps = 20_000 + 4 * free_rows;
        // The tries may take about as long as one descent of clause learning would.
        let swaps = 256 + free_rows.saturating_mul(free_rows) / 128;
        self.swaps_per_try = swaps.min(most_swaps);
        self.tries = (swaps / most_swaps).clamp(1, TRIES as usize) as u32;
    }

    /// Plans the bit-parallel search of `residue`. If that is long, the quick ways go first.
    fn plan_complete_search(&mut self, residue: Residue) {
        let free_rows = residue.size();
        let mut search = Search::new(&residue);
        search.shuffle(&mut Random::new(self.seed, SEARCH_STREAM));
        let seconds = search_nodes(&search, &residue) * (12.0 + free_rows as f64) * 1e-9;
        if seconds > BRIEF_SEARCH {
            // The try may take about a hundredth of the search's time, and little if much is
            // blocked.
            let is_loose = 2 * residue.open.squares().count() > free_rows * free_rows;
            let most_swaps = if is_loose { 2000 } else { 100 };
            self.tries = 1;
            self.swaps_per_try = most_swaps.min((seconds * 500.0) as usize);
            let ticks = seconds * SHARE_OF_LEARNING * Ticker::TICKS_PER_SECOND as f64;
            self.learning_ticks = (ticks as u64).min(Self::DEFAULT_TICKS);
        }
        // It asks for a subtree for each millisecond, up to 1024.
        let paths = search.subtrees((seconds * 1e3).min(1024.0) as usize);
        self.subtrees = Some(Subtrees { residue, search, paths });
    }

    /// About the most bytes that a finder of size `n` takes, with one unit running.
    pub fn memory(n: u32) -> usize {
        40 * n as usize
    }

    /// About the most further bytes that `conclude` could take on any board of size `n`.
    pub fn most_memory_to_conclude(n: u32) -> usize {
        Learning::memory((n as usize).saturating_pow(2))
    }

    /// How many units it has, numbered from 0.
    pub fn units(&self) -> u32 {
        match &self.subtrees {
            Some(subtrees) => self.tries + 1 + subtrees.paths.len() as u32,
            None => self.tries,
        }
    }

    /// Whether the units cover everything, so that there is no solution if none of them finds one.
    pub fn is_complete(&self) -> bool {
        self.lines.is_none() || self.subtrees.is_some()
    }

    /// What `conclude` has to search. There is nothing if the units are complete.
    fn lines_to_conclude(&self) -> Option<&OpenLines> {
        if self.is_complete() { None } else { self.lines.as_ref() }
    }

    /// The further bytes that `conclude` takes, or None if that is more than `limit`.
    pub fn memory_to_conclude(
        &self,
        limit: usize,
        pace: &dyn Pace,
    ) -> Result<Option<usize>, Stopped> {
        let Some(lines) = self.lines_to_conclude() else { return Ok(Some(0)) };
        let most_squares = Learning::capacity(limit);
        let squares = lines.count_open_squares(&self.problem, most_squares, &Ticker::new(pace))?;
        Ok(squares.map(Learning::memory))
    }

    /// The outcome, where no unit had one. It is unknown if it needs more `bytes` or `ticks` than
    /// these.
    pub fn conclude(&self, bytes: usize, ticks: u64, pace: &dyn Pace) -> Result<Outcome, Stopped> {
        let Some(lines) = self.lines_to_conclude() else { return Ok(Outcome::Impossible) };
        match lines.graph(&self.problem, Learning::capacity(bytes), &Ticker::new(pace))? {
            Some(graph) => self.learn(&graph, ticks, pace),
            None => Ok(Outcome::Unknown),
        }
    }

    /// Makes try `number` of local search.
    fn repair(&self, lines: &OpenLines, number: u32, pace: &dyn Pace) -> Result<Outcome, Stopped> {
        let random = Random::new(self.seed, number.into());
        let Some(columns) = Repair::solve(&self.problem, lines, self.swaps_per_try, random, pace)?
        else {
            return Ok(Outcome::Unknown);
        };
        let queens = lines.rows.iter().zip(columns).map(|(&row, column)| Square::new(row, column));
        Ok(self.found(queens))
    }

    /// Searches `graph` by clause learning, for at most `ticks`.
    fn learn(&self, graph: &Graph, ticks: u64, pace: &dyn Pace) -> Result<Outcome, Stopped> {
        let random = Random::new(self.seed, LEARNING_STREAM);
        let ended =
            within_ticks(ticks, pace, |pace| Learning::solve(graph, random, &Ticker::new(pace)))?;
        Ok(match ended {
            Some(Some(queens)) => self.found(queens.into_iter()),
            Some(None) => Outcome::Impossible,
            None => Outcome::Unknown,
        })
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
        let Subtrees { residue, search, paths } = match &finder.subtrees {
            Some(subtrees) if unit >= finder.tries => subtrees,
            _ => return finder.repair(lines, unit, pace),
        };
        if unit == finder.tries {
            if finder.learning_ticks == 0 {
                return Ok(Outcome::Unknown);
            }
            let graph = Graph::of(finder.problem.n(), residue);
            return finder.learn(&graph, finder.learning_ticks, pace);
        }
        let path = &paths[(unit - finder.tries - 1) as usize];
        Ok(match search.nth(self.kernel, path, 0, pace)? {
            Some(queens) => finder.found(queens.into_iter().map(|queen| residue.locate(queen))),
            None => Outcome::Unknown,
        })
    }

    /// Runs the whole search on this thread, in `bytes` and for as long as `pace` allows.
    pub fn decide(
        &self,
        finder: &Finder,
        bytes: usize,
        pace: &dyn Pace,
    ) -> Result<Outcome, Stopped> {
        for unit in 0..finder.units() {
            let outcome = self.find(finder, unit, pace)?;
            if outcome != Outcome::Unknown {
                return Ok(outcome);
            }
        }
        finder.conclude(bytes, u64::MAX, pace)
    }
}
